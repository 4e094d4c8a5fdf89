#include "opencl/transfers.h"

#include "base/interrupt.h"
#include "base/settings.h"
#include "opencl/tuning/memory.h"

namespace brook::detail {
namespace {

/// The x, y and z of a view at one w, in bytes, as OpenCL's rectangular commands take them.
struct Slab {
  Slab(const View &view, Word elementSize, Word w)
      : size{view.extent[0] * elementSize, view.extent[1], view.extent[2]},
        row(view.stride[0] * elementSize), plane(view.stride[1] * elementSize) {
    const size_t start = elementAt(view, {0, 0, 0, w}) * elementSize;
    origin = {start % row, start % plane / row, start / plane};
  }

  Size3 size;
  size_t row;
  size_t plane;
  Size3 origin{};
};

size_t startOf(const Region &region) { return region.view.offset * region.elementSize; }

profile::Subject subjectOf(Direction direction) {
  return direction == Direction::ToDevice ? profile::uploads : profile::downloads;
}

void countTransfer(profile::Subject subject, Word bytes) {
  if (settings().profile)
    profile::count(subject, bytes);
}

} // namespace

void Transfers::zero(Buffer &buffer, Word bytes) {
  countTransfer(profile::fills, bytes);
  constexpr std::array<cl_uchar, 16> zeros{};
  cl_mem memory = static_cast<DeviceBuffer &>(buffer).memory.get();
  const auto fill = [&](size_t pattern, size_t start, size_t end) {
    if (start != end)
      queue_.submit(profile::fills, [&](cl_event *event) {
        CL_CALL(clEnqueueFillBuffer, queue_.get(), memory, zeros.data(), pattern, start,
                end - start, 0, nullptr, event);
      });
  };
  const size_t bulk = bytes <= tuning::exactBufferBytes ? 0 : bytes - bytes % zeros.size();
  fill(zeros.size(), 0, bulk);
  fill(1, bulk, bytes);
}

void Transfers::enqueueTransfer(Direction direction, const Region &region, std::byte *host) {
  cl_command_queue queue = queue_.get();
  cl_mem memory = memoryOf(region);
  if (isContiguous(region.view))
    return queue_.submit(subjectOf(direction), [&](cl_event *event) {
      enqueueBytes(queue, direction, memory, startOf(region), region.bytes(), host, event);
    });
  for (Word w = 0; w < region.view.extent[3]; ++w) {
    const Slab slab(region.view, region.elementSize, w);
    std::byte *dense = host + region.bytes() / region.view.extent[3] * w;
    constexpr Size3 start{};
    queue_.submit(subjectOf(direction), [&](cl_event *event) {
      if (direction == Direction::ToDevice)
        CL_CALL(clEnqueueWriteBufferRect, queue, memory, CL_FALSE, slab.origin.data(), start.data(),
                slab.size.data(), slab.row, slab.plane, 0, 0, dense, 0, nullptr, event);
      else
        CL_CALL(clEnqueueReadBufferRect, queue, memory, CL_FALSE, slab.origin.data(), start.data(),
                slab.size.data(), slab.row, slab.plane, 0, 0, dense, 0, nullptr, event);
    });
  }
}

void Transfers::transferNow(Direction direction, const Region &region, std::byte *host,
                            bool mayStop) {
  // Only an ordinary command has the event that a profile times.
  if (direction == Direction::ToHost && region.bytes() <= tuning::pinnedDownloadBytes &&
      isContiguous(region.view) && !queue_.device.isCpu() && !settings().profile)
    return staging_.fetch(memoryOf(region), startOf(region), {host, region.bytes()}, mayStop)
               ? queue_.finish()
               : abandonIfInterrupted();
  // Once a command has the host's memory, there is no leaving it.
  if (mayStop && !queue_.finishUnlessInterrupted())
    return abandonIfInterrupted();
  const SettleOnFailure settle(queue_);
  const bool isInPlace = deviceBuffer(region).borrowed == host;
  if ((region.bytes() < tuning::parallelTransferBytes && !isInPlace) ||
      !isContiguous(region.view)) {
    enqueueTransfer(direction, region, host);
    return queue_.finish();
  }
  // The kernels that come before get their own wait, and so stay out of the span.
  if (settings().profile || direction == Direction::ToHost)
    queue_.finish();
  const profile::Span span(subjectOf(direction));
  staging_.transfer(direction, memoryOf(region), startOf(region), {host, region.bytes()});
}

void Transfers::uploadLater(const Region &destination, const void *source) {
  const std::lock_guard lock(mutex_);
  while (!deferred_.empty()) {
    if (deferredBytes_ > tuning::deferredTotalBytes) {
      const profile::Waiting waiting("the device to catch up");
      if (!waitUnlessInterrupted(deferred_.front().sent, queue_.device.isCpu()))
        break;
    } else if (!isComplete(deferred_.front().sent.get())) {
      break;
    }
    deferredBytes_ -= deferred_.front().bytes.size();
    deferred_.pop_front();
  }
  const auto *first = static_cast<const std::byte *>(source);
  Bytes bytes(first, first + destination.bytes());
  const SettleOnFailure settle(queue_);
  enqueueTransfer(Direction::ToDevice, destination, bytes.data());
  OwnedEvent sent = queue_.marker();
  deferredBytes_ += bytes.size();
  deferred_.push_back({std::move(bytes), std::move(sent)});
}

void Transfers::upload(const Region &destination, const void *source) {
  countTransfer(profile::uploads, destination.bytes());
  if (destination.bytes() <= tuning::deferredUploadBytes)
    uploadLater(destination, source);
  else
    transferNow(Direction::ToDevice, destination,
                static_cast<std::byte *>(const_cast<void *>(source)), mayBeAbandoned());
}

void Transfers::download(const Region &source, void *destination, Wait wait) {
  countTransfer(profile::downloads, source.bytes());
  if (wait != Wait::No)
    return transferNow(Direction::ToHost, source, static_cast<std::byte *>(destination),
                       wait == Wait::Yes ? mayBeAbandoned() : mayBeInterrupted());
  const SettleOnFailure settle(queue_);
  enqueueTransfer(Direction::ToHost, source, static_cast<std::byte *>(destination));
  queue_.flush();
}

void Transfers::copy(const Region &destination, const Region &source) {
  countTransfer(profile::copies, source.bytes());
  if (isContiguous(destination.view) && isContiguous(source.view))
    return queue_.submit(profile::copies, [&](cl_event *event) {
      CL_CALL(clEnqueueCopyBuffer, queue_.get(), memoryOf(source), memoryOf(destination),
              startOf(source), startOf(destination), source.bytes(), 0, nullptr, event);
    });
  for (Word w = 0; w < source.view.extent[3]; ++w) {
    const Slab from(source.view, source.elementSize, w);
    const Slab to(destination.view, destination.elementSize, w);
    queue_.submit(profile::copies, [&](cl_event *event) {
      CL_CALL(clEnqueueCopyBufferRect, queue_.get(), memoryOf(source), memoryOf(destination),
              from.origin.data(), to.origin.data(), from.size.data(), from.row, from.plane, to.row,
              to.plane, 0, nullptr, event);
    });
  }
}

} // namespace brook::detail
