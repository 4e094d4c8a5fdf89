#include "queue/call_queue.h"

#include "base/interrupt.h"
#include "base/settings.h"
#include "base/shutdown.h"
#include "launch/execute.h"
#include "launch/recovery.h"
#include "launch/run.h"
#include "queue/flags.h"

#include <algorithm>
#include <utility>

namespace brook::detail {
namespace {

/// A full window runs all but its last calls, which may yet join those to come.
constexpr size_t longestWindow = 4 * fusion::largestGroup;
/// A device would gain less from starting on fewer elements than it takes to see that it could.
constexpr Word fewestWorthStarting = 1 << 14;
/// A kernel's first call that moves so much may be fused at once, which spares the kernel's build.
constexpr Word largeCallBytes = 16 << 20;

/// This thread is running a queue's calls, whose use of their streams must not flush again.
thread_local bool isFlushing;

struct InsideFlush {
  InsideFlush() { isFlushing = true; }
  InsideFlush(const InsideFlush &) = delete;
  InsideFlush &operator=(const InsideFlush &) = delete;
  ~InsideFlush() { isFlushing = false; }

  Committed committed;
};

} // namespace

CallQueue::CallQueue(Backend &backend)
    : backend_(backend), queuesFirstCalls_(configuredMode().specialising == Specialising::AtOnce),
      fuser_(backend),
      watch_([this](FlushCause cause) { flushFromWatch(cause); }, backend.fusionTarget()->isCpu) {}

template <class Action> std::optional<std::string> CallQueue::guarded(Action action) {
  const InsideFlush inside;
  HeldFailure held;
  try {
    if (!unhandled_)
      action();
    // Only now is it known which calls depend on the one that failed.
    if (held.message && hasNewCalls())
      run(FlushCause::Error);
  } catch (Unhandled &unhandled) {
    unhandled_ = std::move(unhandled.message);
  } catch (const brook::Error &error) {
    unhandled_ = error.what();
  } catch (const std::bad_alloc &) {
    unhandled_ = currentCause();
  }
  return std::move(held.message);
}

template <class Action> void CallQueue::locked(Throws throws, Action action) {
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) {
    const profile::Waiting waiting("another thread to hand calls to the device");
    // GCC 12's ThreadSanitizer does not see a lock that is timed by the steady clock.
    while (!lock.try_lock_until(std::chrono::system_clock::now() + Interruptible::tick))
      abandonIfInterrupted();
  }
  if (throws != Throws::Never)
    throwKeptFailure();
  std::optional<std::string> message = guarded(action);
  if (unhandled_) {
    message = std::exchange(unhandled_, std::nullopt);
    window_.calls.clear();
    window_.kept = 0;
  }
  if (message && throws != Throws::Always && throwsErrors())
    keepForNextCall(*std::exchange(message, std::nullopt));
  isBusy_.store(!window_.calls.empty(), std::memory_order_release);
  lock.unlock();
  if (message)
    fatal(*message);
  if (throws == Throws::Always)
    throwKeptFailure();
}

// Only one of the program's own threads may end it.
void CallQueue::flushFromWatch(FlushCause cause) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock)
    return;
  profile::ignoreWaitsOfThread();
  const std::optional<std::string> message = guarded([&] {
    if (!hasNewCalls())
      return;
    KernelHistory &last = *window_.calls.back().history;
    run(cause);
    if (cause == FlushCause::Idle && !fuser_.endedFused())
      last.habit.noteIdle();
    backend_.start();
  });
  if (message)
    keepForNextCall(*message);
  watch_.noteFlush(!hasNewCalls() || unhandled_);
  isBusy_ = !window_.calls.empty() || unhandled_;
}

KernelHistory &CallQueue::historyOf(const Kernel &kernel) {
  auto known = histories_.find(&kernel);
  if (known == histories_.end()) {
    backend_.checkSupport(kernel);
    known = histories_.try_emplace(&kernel, kernel).first;
  }
  return known->second;
}

const char *CallQueue::reasonToRunAtOnce(const CheckedCall &checked, KernelHistory &history) const {
  const Kernel &kernel = history.kernel;
  if (hasNewCalls()) {
    if (settings().verify && findParameter(kernel, Role::Vout))
      return "BRT_VERIFY cannot compare the pushes of a fused launch";
  } else if (checked.isAwaited()) {
    return "the host needed its result, and no call came before it";
  } else if (kernel.code.hasGroups()) {
    return "it sets its own groups";
  } else if (history.habit.isHurried()) {
    return "the program turns to other work after it";
  } else if (history.habit.skipsQueue(bytesMovedBy(checked))) {
    return "its last calls were not fused either";
  }
  // A first call builds its kernel. A program that warms up before it starts a clock expects that.
  const bool mayWait = history.hasRun || queuesFirstCalls_ || (hasNewCalls() && needsBuild_) ||
                       (!kernel.effects.loops && bytesMovedBy(checked) >= largeCallBytes);
  return mayWait ? nullptr : "a kernel's first call runs at once";
}

void CallQueue::noteArrival(Habit &habit) {
  if (hurried_ && Clock::now() - hurriedAt_ < IdleWatch::tick)
    hurried_->noteBusy();
  hurried_ = nullptr;
  if (Habit *previous = previous_.load(std::memory_order_relaxed))
    previous->noteSuccessor(habit);
  previous_.store(&habit, std::memory_order_relaxed);
  const std::thread::id caller = std::this_thread::get_id();
  if (std::exchange(caller_, caller) != caller && hasNewCalls())
    run(FlushCause::OtherThread);
}

bool CallQueue::take(CheckedCall &checked) {
  const char *reason = nullptr;
  std::optional<CheckedCall> awaited;
  locked(throwsErrors() && checked.isAwaited() ? Throws::Always : Throws::BeforeAction, [&] {
    KernelHistory &history = historyOf(checked.call.kernel);
    noteArrival(history.habit);
    reason = reasonToRunAtOnce(checked, history);
    if (reason) {
      fuser_.countDirect(history.kernel, reason);
      history.hasRun = history.hasRunAlone = true;
    } else {
      push({std::move(checked), &history});
    }
    if (history.habit.isHurried()) {
      if (hasNewCalls())
        run(FlushCause::Idle);
      hurried_ = &history.habit;
      hurriedAt_ = Clock::now();
    }
    if (window_.handedBack)
      awaited.emplace(std::move(*window_.handedBack));
    window_.handedBack.reset();
  });
  if (awaited)
    runAlone(*awaited);
  return !reason;
}

void CallQueue::push(WaitingCall waiting) {
  WaitingCall &last = window_.calls.emplace_back(std::move(waiting));
  last.call.keepArguments();
  if (last.isAwaited() || last.isOptional)
    return run(FlushCause::Result);
  if (window_.calls.size() >= longestWindow) {
    run(FlushCause::Full);
    // Only an empty queue can be passed by.
    if (std::ranges::all_of(window_.calls,
                            [](const WaitingCall &each) { return each.history->habit.maySkip(); }))
      run(FlushCause::DirectCall);
  }
  if (hasNewCalls())
    watchOver(window_.calls.back());
}

void CallQueue::watchOver(const WaitingCall &waiting) {
  elements_ +=
      waiting.call.kernel.effects.loops ? fewestWorthStarting : countOf(waiting.domain.extent);
  needsBuild_ |= !waiting.history->hasRun;
  try {
    if (elements_ >= fewestWorthStarting && !backend_.isDistributed())
      watch_.noteCall(needsBuild_);
  } catch (const std::system_error &) {
    run(FlushCause::Idle);
  }
}

bool CallQueue::uses(const Storage *storage) const {
  return std::ranges::any_of(window_.calls, [&](const WaitingCall &waiting) {
    for (unsigned i = 0; i < waiting.call.size(); ++i)
      if (waiting.call.stream(i) && waiting.call.stream(i)->storage.get() == storage)
        return true;
    return false;
  });
}

void CallQueue::run(FlushCause cause) {
  if (window_.kept > 0 && !fuser_.dropKept(window_))
    keptInVain_.insert(keeper_);
  std::deque<WaitingCall> &calls = window_.calls;
  window_.mayKeepProducers = cause == FlushCause::Result && calls.size() > 1 && !settings().verify;
  if (window_.mayKeepProducers) {
    keeper_ = {&calls[calls.size() - 2].call.kernel, &calls.back().call.kernel};
    window_.mayKeepProducers = !keptInVain_.contains(keeper_);
  }
  const bool isPartial = cause == FlushCause::Full || cause == FlushCause::Old;
  if (!calls.empty())
    fuser_.run(window_, isPartial ? fusion::largestGroup : 0, cause);
  window_.mayKeepProducers = false;
  if (!hasNewCalls()) {
    elements_ = 0;
    needsBuild_ = false;
  }
  watch_.noteFlush(!hasNewCalls());
}

void CallQueue::flush(FlushCause cause, const Storage *subject) {
  if (cause != FlushCause::DirectCall && cause != FlushCause::SmallUpload && !isFlushing)
    previous_.store(nullptr, std::memory_order_relaxed);
  // A forked child lacks the thread that may hold the mutex, and cannot use the device anyway.
  if (isFlushing || isForkedChild())
    return;
  const Throws throws = cause == FlushCause::Exit ? Throws::Never : Throws::Always;
  if (!isBusy_.load(std::memory_order_acquire))
    return throws == Throws::Always ? throwKeptFailure() : void();
  locked(throws, [&] {
    // Kept calls have had their time on the device, so only a use of their streams needs them.
    const bool needsOnlyItsStream = cause == FlushCause::SmallUpload || !hasNewCalls();
    if (!needsOnlyItsStream || uses(subject))
      run(cause);
    else if (!hasNewCalls())
      fuser_.dropKept(window_);
  });
}

std::optional<Pairs> CallQueue::narrowFlags(StreamState &flags, const StreamState &values) {
  std::optional<Pairs> pairs;
  locked(Throws::Always, [&] {
    if (!hasNewCalls() || settings().verify || !values.storage || values.storage == flags.storage ||
        &values.storage->backend() != &backend_ || values.shape() != flags.shape())
      return;
    const Kernel *kernel = flagNarrowerFor(window_.calls.back().call, flags);
    if (!kernel)
      return;
    // What fails here is tried again, and reported, when the flags are read as they are.
    try {
      const stream bytes = bytesLike(flags);
      Call call(*kernel);
      call.pass(0, &flags);
      call.pass(1, &stateOf(bytes));
      const Shape shape = flags.shape();
      window_.wanted = values.storage.get();
      push({{std::move(call), {shape, {}, shape}}, &historyOf(*kernel), true});
      if (fuser_.endedFused() && !stateOf(bytes).hasPendingError())
        pairs = {stateOf(bytes).contents(), values.contents()};
    } catch (const std::exception &) {
      pairs.reset();
    }
    window_.wanted = nullptr;
  });
  return pairs;
}

CallQueue &queueOf(Backend &backend) {
  static auto &mutex = *new std::mutex;
  if (!backend.waiting) {
    const std::lock_guard lock(mutex);
    if (!backend.waiting)
      backend.waiting = new CallQueue(backend);
  }
  return static_cast<CallQueue &>(*backend.waiting);
}

} // namespace brook::detail
