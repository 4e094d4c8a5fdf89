// A device's context and its one order of commands, which all threads share.
#pragma once

#include "base/backend.h"
#include "base/profile.h"
#include "opencl/courier.h"
#include "opencl/discovery.h"
#include "opencl/stopwatch.h"
#include "opencl/waits.h"

#include <atomic>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>

namespace brook::detail {

class Queue {
public:
  explicit Queue(DeviceInfo info);

  cl_context context() const { return context_.get(); }
  /// For a command that follows all so far.
  cl_command_queue get() const {
    courier_->giveWay();
    return queue_.get();
  }

  /// Where a dispatch that is submitted with this stopwatch must go, after `awaitPosted`.
  cl_command_queue get(const Stopwatch *stopwatch) const {
    return stopwatch && timed_ ? timed_.get() : queue_.get();
  }

  /// Whether `post` should take a small launch that needs no event.
  bool prefersPosting() const;
  template <class Pack> void post(Pack pack) {
    courier_->post(pack);
    limitBacklog();
  }
  /// Comes before any other dispatch, and before a kernel or a buffer is changed or released.
  void awaitPosted() const { courier_->catchUp(); }

  /// Enqueues one command that the host does not wait for. `enqueue` takes the place for its event,
  /// which may be null.
  template <class Enqueue>
  void submit(profile::Subject subject, Enqueue enqueue, Stopwatch *stopwatch = nullptr) {
    cl_event event = nullptr;
    if (profiling_) {
      const auto now = profile::Clock::now();
      withRoom([&] { enqueue(&event); });
      keepTiming({profile::rowFor(subject), now, OwnedEvent(event)}, stopwatch);
    } else if (stopwatch) {
      leaveMainQueue();
      withRoom([&] { enqueue(&event); });
      stopwatch->add(rejoinMainQueue(OwnedEvent(event)));
    } else {
      withRoom([&] { enqueue(nullptr); });
    }
    limitBacklog();
  }

  /// A driver may find room for a buffer only when a command first uses it. If it finds none, this
  /// lets the queue's work and the idle buffers go, and tries once more.
  template <class Enqueue> void withRoom(Enqueue enqueue) {
    try {
      enqueue();
    } catch (const OutOfMemory &) {
      onShortage();
      finish();
      enqueue();
    }
  }

  /// An event that completes after all work so far, which is on its way to the device.
  OwnedEvent marker();
  void flush();
  void finish();
  /// The same, but returns false if the thread is interrupted first.
  bool finishUnlessInterrupted();

  DeviceInfo device;
  std::function<void()> onShortage;

private:
  struct Timing {
    profile::Row &row;
    profile::Clock::time_point queued;
    OwnedEvent event;
  };

  void leaveMainQueue();
  OwnedEvent rejoinMainQueue(OwnedEvent timed);
  void keepTiming(Timing timing, Stopwatch *stopwatch);
  void collectTimings();
  void limitBacklog();

  const bool profiling_;
  OwnedContext context_;
  OwnedQueue queue_;
  /// OpenCL's profiling slows every command of its queue, so timed ones go here. Null if the main
  /// queue has profiling anyway.
  OwnedQueue timed_;
  std::unique_ptr<Courier> courier_;
  std::atomic<unsigned> submitted_ = 0;
  std::mutex mutex_;
  OwnedEvent milestone_;
  std::deque<Timing> timings_;
};

/// Keeps an exception from freeing host memory that enqueued commands still use.
class SettleOnFailure {
public:
  explicit SettleOnFailure(const Queue &queue) : queue_(queue.get()) {}
  SettleOnFailure(const SettleOnFailure &) = delete;
  SettleOnFailure &operator=(const SettleOnFailure &) = delete;
  ~SettleOnFailure() {
    // The first failure is the one to report.
    if (std::uncaught_exceptions() > exceptions_)
      clFinish(queue_);
  }

private:
  cl_command_queue queue_;
  int exceptions_ = std::uncaught_exceptions();
};

} // namespace brook::detail
