#include "opencl/queue.h"

#include "base/interrupt.h"
#include "base/settings.h"
#include "base/shutdown.h"
#include "opencl/tuning/memory.h"

namespace brook::detail {

Queue::Queue(DeviceInfo info) : device(std::move(info)), profiling_(settings().profile) {
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device.platform), 0};
  context_.reset(CL_MAKE(clCreateContext, properties, 1, &device.id, nullptr, nullptr));
  queue_.reset(CL_MAKE(clCreateCommandQueue, context(), device.id, CL_QUEUE_PROFILING_ENABLE));
  if (!profiling_) {
    timed_ = std::move(queue_);
    queue_.reset(CL_MAKE(clCreateCommandQueue, context(), device.id, 0));
  }
  courier_ = std::make_unique<Courier>(queue_.get());
}

bool Queue::prefersPosting() const {
  return device.isGpu() && !profiling_ && !threadIsExiting() && courier_->takesNext();
}

OwnedEvent Queue::marker() {
  cl_event event = nullptr;
  CL_CALL(clEnqueueMarkerWithWaitList, get(), 0, nullptr, &event);
  OwnedEvent owned(event);
  courier_->requireSuccess();
  flush();
  return owned;
}

void Queue::flush() { CL_CALL(clFlush, get()); }

void Queue::finish() {
  profile::Waiting waiting("the device");
  CL_CALL(clFinish, get());
  courier_->requireSuccess();
  waiting.end();
  if (profiling_)
    collectTimings();
}

bool Queue::finishUnlessInterrupted() {
  if (!mayBeInterrupted()) {
    finish();
    return true;
  }
  profile::Waiting waiting("the device");
  const bool hasFinished = waitUnlessInterrupted(marker(), device.isCpu());
  waiting.end();
  if (profiling_)
    collectTimings();
  return hasFinished;
}

// A queue may wait for another's event only once that other has been flushed.
void Queue::leaveMainQueue() {
  const OwnedEvent earlier = marker();
  cl_event handle = earlier.get();
  CL_CALL(clEnqueueBarrierWithWaitList, timed_.get(), 1, &handle, nullptr);
}

OwnedEvent Queue::rejoinMainQueue(OwnedEvent timed) {
  cl_event handle = timed.get();
  // The command will run whatever fails here, and nothing may overtake it.
  if (clFlush(timed_.get()) != CL_SUCCESS ||
      clEnqueueBarrierWithWaitList(get(), 1, &handle, nullptr) != CL_SUCCESS)
    waitFor(timed);
  return timed;
}

void Queue::keepTiming(Timing timing, Stopwatch *stopwatch) {
  if (stopwatch && clRetainEvent(timing.event.get()) == CL_SUCCESS)
    stopwatch->add(OwnedEvent(timing.event.get()));
  const std::lock_guard lock(mutex_);
  timings_.push_back(std::move(timing));
}

void Queue::collectTimings() {
  const std::lock_guard lock(mutex_);
  while (!timings_.empty() && isComplete(timings_.front().event.get())) {
    const Timing timing = std::move(timings_.front());
    timings_.pop_front();
    const auto stamp = [&](cl_profiling_info key) {
      return std::chrono::nanoseconds(
          CL_INFO(cl_ulong, clGetEventProfilingInfo, timing.event.get(), key));
    };
    const auto start = stamp(CL_PROFILING_COMMAND_START);
    profile::addTime(timing.row, timing.queued + (start - stamp(CL_PROFILING_COMMAND_QUEUED)),
                     stamp(CL_PROFILING_COMMAND_END) - start);
  }
}

// A host that never waits would otherwise fill memory with commands.
void Queue::limitBacklog() {
  if (threadIsExiting())
    return finish();
  if ((submitted_.fetch_add(1, std::memory_order_relaxed) + 1) % tuning::backlogCommands != 0)
    return;
  OwnedEvent previous = marker();
  {
    const std::lock_guard lock(mutex_);
    milestone_.swap(previous);
  }
  profile::Waiting waiting("the device to catch up");
  waitUnlessInterrupted(previous, device.isCpu());
  waiting.end();
  if (profiling_)
    collectTimings();
}

} // namespace brook::detail
