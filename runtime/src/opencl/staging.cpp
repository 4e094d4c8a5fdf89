#include "opencl/staging.h"

#include "opencl/tuning/memory.h"

#include <algorithm>
#include <future>
#include <thread>

namespace brook::detail {
namespace {

constexpr size_t chunk = tuning::stagingChunkBytes;

unsigned threadsFor(size_t bytes) {
  // Asking for the number of cores reads a file.
  static const size_t most =
      std::min(std::thread::hardware_concurrency(), tuning::mostTransferThreads);
  return std::max<size_t>(std::min(most, bytes / chunk), 1);
}

/// Gives each thread its number and its share of `bytes`: where that starts, and its size.
template <class Work> void inParallel(size_t bytes, Work work) {
  const size_t share = roundUp(divideUp(bytes, threadsFor(bytes)), 4096);
  std::vector<std::future<void>> others;
  for (size_t start = share; start < bytes; start += share)
    others.push_back(
        std::async(std::launch::async, work, start / share, start, std::min(share, bytes - start)));
  work(0, 0, std::min(share, bytes));
  for (auto &other : others)
    other.get();
}

} // namespace

void enqueueBytes(cl_command_queue queue, Direction direction, cl_mem memory, size_t offset,
                  size_t size, std::byte *host, cl_event *event) {
  if (direction == Direction::ToDevice)
    CL_CALL(clEnqueueWriteBuffer, queue, memory, CL_FALSE, offset, size, host, 0, nullptr, event);
  else
    CL_CALL(clEnqueueReadBuffer, queue, memory, CL_FALSE, offset, size, host, 0, nullptr, event);
}

void Staging::transfer(Direction direction, cl_mem memory, size_t offset,
                       std::span<std::byte> host) {
  if (queue_.device.isCpu())
    return mapAndCopy(direction, memory, offset, host);
  const std::lock_guard lock(mutex_);
  while (lanes_.size() < threadsFor(host.size()))
    lanes_.push_back({makeSlot(), makeSlot()});
  inParallel(host.size(), [&](size_t thread, size_t start, size_t size) {
    pipeline(lanes_[thread], direction, memory, offset + start, host.subspan(start, size));
  });
}

bool Staging::fetch(cl_mem memory, size_t offset, std::span<std::byte> host, bool mayStop) {
  const std::lock_guard lock(mutex_);
  if (lanes_.empty()) {
    if (mayStop && !queue_.finishUnlessInterrupted())
      return false;
    lanes_.push_back({makeSlot(), makeSlot()});
  }
  Slot &slot = lanes_[0][0];
  send(slot, Direction::ToHost, memory, offset, host.size());
  if (!mayStop)
    waitFor(slot.busy);
  else if (!waitUnlessInterrupted(slot.busy, false))
    return false;
  std::memcpy(host.data(), slot.data, host.size());
  return true;
}

void Staging::send(Slot &slot, Direction direction, cl_mem memory, size_t offset, size_t size) {
  cl_event event = nullptr;
  queue_.withRoom(
      [&] { enqueueBytes(queue_.get(), direction, memory, offset, size, slot.data, &event); });
  slot.busy.reset(event);
  queue_.flush();
}

void Staging::mapAndCopy(Direction direction, cl_mem memory, size_t offset,
                         std::span<std::byte> host) {
  const bool toDevice = direction == Direction::ToDevice;
  std::byte *mapped = nullptr;
  queue_.withRoom([&] {
    mapped =
        static_cast<std::byte *>(CL_MAKE(clEnqueueMapBuffer, queue_.get(), memory, CL_TRUE,
                                         toDevice ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ,
                                         offset, host.size(), 0, nullptr, nullptr));
  });
  std::byte *to = toDevice ? mapped : host.data();
  const std::byte *from = toDevice ? host.data() : mapped;
  // They are one if the buffer is borrowed.
  if (to != from)
    inParallel(host.size(), [=](size_t, size_t start, size_t size) {
      std::memcpy(to + start, from + start, size);
    });
  CL_CALL(clEnqueueUnmapMemObject, queue_.get(), memory, mapped, 0, nullptr, nullptr);
  queue_.finish();
}

void Staging::pipeline(Lane &lane, Direction direction, cl_mem memory, size_t offset,
                       std::span<std::byte> host) {
  const size_t chunks = divideUp(host.size(), chunk);
  const auto sizeOf = [&](size_t i) { return std::min(chunk, host.size() - i * chunk); };
  const auto sendChunk = [&](size_t i) {
    send(lane[i % 2], direction, memory, offset + i * chunk, sizeOf(i));
  };
  if (direction == Direction::ToHost)
    sendChunk(0);
  for (size_t i = 0; i < chunks; ++i) {
    const Slot &slot = lane[i % 2];
    if (direction == Direction::ToDevice) {
      waitFor(slot.busy);
      std::memcpy(slot.data, &host[i * chunk], sizeOf(i));
      sendChunk(i);
    } else {
      if (i + 1 < chunks)
        sendChunk(i + 1);
      waitFor(slot.busy);
      std::memcpy(&host[i * chunk], slot.data, sizeOf(i));
    }
  }
}

Staging::Slot Staging::makeSlot() {
  Slot slot;
  slot.memory.reset(CL_MAKE(clCreateBuffer, queue_.context(),
                            CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, chunk, nullptr));
  slot.data =
      static_cast<std::byte *>(CL_MAKE(clEnqueueMapBuffer, queue_.get(), slot.memory.get(), CL_TRUE,
                                       CL_MAP_READ | CL_MAP_WRITE, 0, chunk, 0, nullptr, nullptr));
  return slot;
}

} // namespace brook::detail
