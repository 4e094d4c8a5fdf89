#include "opencl/pool.h"

#include "base/mapping.h"
#include "base/shutdown.h"
#include "opencl/tuning/memory.h"

#include <algorithm>
#include <bit>

namespace brook::detail {
namespace {

Word sizeClass(Word bytes) {
  return bytes <= tuning::exactBufferBytes ? bytes : roundUp(bytes, std::bit_floor(bytes) / 32);
}

/// Gives a CPU device memory in huge pages, which spares it most page faults and TLB misses.
OwnedMemory createInHugePages(const Queue &queue, Word bytes, Word serial) {
  const size_t stagger = serial % tuning::staggerSteps * tuning::staggerBytes;
  auto mapping = std::make_unique<Mapping>(bytes + stagger + tuning::hugePageBytes);
  const auto address = reinterpret_cast<uintptr_t>(mapping->data());
  std::byte *start = mapping->data() + (roundUp(address, tuning::hugePageBytes) - address);
  // Only advice: without it the pages are small. A last, partial huge page would waste memory.
  madvise(start, (bytes + stagger) / tuning::hugePageBytes * tuning::hugePageBytes, MADV_HUGEPAGE);

  OwnedMemory memory(CL_MAKE(clCreateBuffer, queue.context(),
                             CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, start + stagger));
  const auto unmap = [](cl_mem, void *owned) { delete static_cast<Mapping *>(owned); };
  CL_CALL(clSetMemObjectDestructorCallback, memory.get(), unmap, mapping.get());
  std::ignore = mapping.release();
  return memory;
}

} // namespace

void BufferPool::checkSize(Word bytes) const {
  const DeviceInfo &device = queue_.device;
  if (bytes > device.largestBuffer)
    fail("it needs ", formatBytes(bytes), ", but the largest buffer on ", device.name, " is ",
         formatBytes(device.largestBuffer));
}

std::shared_ptr<Buffer> BufferPool::allocate(Word bytes) {
  checkSize(bytes);
  bytes = std::min<Word>(sizeClass(bytes), queue_.device.largestBuffer);

  std::unique_lock lock(mutex_);
  std::unique_ptr<DeviceBuffer> buffer = reuse(bytes);
  if (!buffer)
    buffer = create(bytes);
  lock.unlock();
  return {buffer.release(), [this](DeviceBuffer *dropped) { recycle(dropped); }};
}

std::shared_ptr<Buffer> BufferPool::borrow(void *host, Word bytes) {
  checkSize(bytes);
  auto buffer = std::make_unique<DeviceBuffer>(backend_, bytes);
  buffer->memory.reset(CL_MAKE(clCreateBuffer, queue_.context(),
                               CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, host));
  buffer->borrowed = host;
  const std::lock_guard lock(mutex_);
  buffer->serial = ++made_;
  return {buffer.release(), [](DeviceBuffer *dropped) {
            if (!isForkedChild())
              delete dropped;
          }};
}

std::shared_ptr<Buffer> BufferPool::slice(const std::shared_ptr<Buffer> &whole, Word offset) {
  const Word bits =
      CL_INFO(cl_uint, clGetDeviceInfo, queue_.device.id, CL_DEVICE_MEM_BASE_ADDR_ALIGN);
  if (!queue_.device.isTested || offset % std::max<Word>(bits / 8, sizeof(cl_double16)) != 0)
    return nullptr;
  const cl_buffer_region rest{offset, whole->bytes - offset};
  auto buffer = std::make_unique<DeviceBuffer>(backend_, rest.size);
  buffer->memory.reset(CL_MAKE(clCreateSubBuffer, static_cast<DeviceBuffer &>(*whole).memory.get(),
                               0, CL_BUFFER_CREATE_TYPE_REGION, &rest));
  const std::lock_guard lock(mutex_);
  buffer->serial = ++made_;
  // It keeps the whole out of the pool. The driver may be gone by the time that static streams die.
  return {buffer.release(), [this, whole](DeviceBuffer *dropped) {
            if (isForkedChild() || threadIsExiting())
              return;
            queue_.awaitPosted();
            delete dropped;
          }};
}

std::unique_ptr<DeviceBuffer> BufferPool::reuse(Word bytes) {
  const auto found = std::ranges::find(idle_, bytes, &DeviceBuffer::bytes);
  if (found == idle_.end())
    return nullptr;
  std::unique_ptr<DeviceBuffer> buffer = std::move(*found);
  idle_.erase(found);
  idleBytes_ -= bytes;
  buffer->startedZeroed = false;
  return buffer;
}

std::unique_ptr<DeviceBuffer> BufferPool::create(Word bytes) {
  // Trading idle memory for new keeps the total near the most that was ever in use. The driver
  // frees a buffer only when its commands are done.
  const Word keep =
      std::max<Word>(idleBytes_ - std::min(idleBytes_, bytes), tuning::idleAllowanceBytes);
  if (shrinkTo(keep) >= tuning::hugePageBytes)
    queue_.finishUnlessInterrupted();

  auto buffer = std::make_unique<DeviceBuffer>(backend_, bytes);
  buffer->serial = ++made_;
  buffer->startedZeroed = queue_.device.isCpu() && bytes >= tuning::hugePageBytes;
  const auto make = [&] {
    if (buffer->startedZeroed)
      return createInHugePages(queue_, bytes, buffer->serial);
    return OwnedMemory(
        CL_MAKE(clCreateBuffer, queue_.context(), CL_MEM_READ_WRITE, bytes, nullptr));
  };
  try {
    buffer->memory = make();
  } catch (const Error &) {
    if (shrinkTo(0) == 0)
      throw;
    queue_.finish();
    buffer->memory = make();
  }
  return buffer;
}

void BufferPool::releaseIdle() {
  const std::lock_guard lock(mutex_);
  shrinkTo(0);
}

void BufferPool::recycle(DeviceBuffer *buffer) {
  if (isForkedChild())
    return;
  const std::lock_guard lock(mutex_);
  idle_.emplace_front(buffer);
  idleBytes_ += buffer->bytes;
  // The driver may be gone by the time that static streams die.
  if (!threadIsExiting())
    shrinkTo(queue_.device.memory / tuning::idleMemoryDivisor);
}

Word BufferPool::shrinkTo(Word bytes) {
  const Word before = idleBytes_;
  while (idleBytes_ > bytes || idle_.size() > tuning::mostIdleBuffers) {
    queue_.awaitPosted();
    idleBytes_ -= idle_.back()->bytes;
    idle_.pop_back();
  }
  return before - idleBytes_;
}

} // namespace brook::detail
