#include "queue/call_queue.h"

#include "base/settings.h"
#include "base/shutdown.h"
#include "launch/execute.h"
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
/// After the program has turned away from a kernel so often, its calls no longer wait.
constexpr unsigned idleTimesToHurry = 2;

/// This thread is running a queue's calls, whose use of their streams must not flush again.
thread_local bool isFlushing;

struct InsideFlush {
  InsideFlush() { isFlushing = true; }
  InsideFlush(const InsideFlush &) = delete;
  InsideFlush &operator=(const InsideFlush &) = delete;
  ~InsideFlush() { isFlushing = false; }
};

} // namespace

CallQueue::CallQueue(Backend &backend)
    : backend_(backend), queuesFirstCalls_(configuredMode().specialising == Specialising::AtOnce),
      fuser_(backend), watch_([this](FlushCause cause) { flushFromWatch(cause); }) {}

template <class Action> void CallQueue::locked(Action action) {
  std::unique_lock lock(mutex_);
  try {
    const InsideFlush inside;
    if (!unhandled_)
      action();
  } catch (Unhandled &unhandled) {
    unhandled_ = std::move(unhandled.message);
  }
  const std::optional<std::string> message = std::exchange(unhandled_, std::nullopt);
  if (message) {
    window_.calls.clear();
    window_.kept = 0;
  }
  isBusy_.store(!window_.calls.empty(), std::memory_order_release);
  lock.unlock();
  if (message)
    fatal(*message);
}

// Only one of the program's own threads may end it.
void CallQueue::flushFromWatch(FlushCause cause) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock)
    return;
  try {
    const InsideFlush inside;
    if (hasNewCalls() && !unhandled_) {
      KernelHistory &last = *window_.calls.back().history;
      run(cause);
      last.idleAfter += cause == FlushCause::Idle && !fuser_.endedFused();
      backend_.start();
    }
  } catch (Unhandled &unhandled) {
    unhandled_ = std::move(unhandled.message);
  }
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

// A first call builds its kernel. A program that warms up before it starts a clock expects that.
bool CallQueue::isWorthQueueing(const CheckedCall &checked, const KernelHistory &history) const {
  const Kernel &kernel = history.kernel;
  if (checked.isAwaited() || kernel.code.hasGroups() || history.idleAfter >= idleTimesToHurry) {
    // BRT_VERIFY could not compare the pushes of a fused launch.
    if (!hasNewCalls() || (settings().verify && findParameter(kernel, Role::Vout)))
      return false;
  }
  return history.hasRun || queuesFirstCalls_ || (hasNewCalls() && needsBuild_) ||
         (!kernel.effects.loops && bytesMovedBy(checked) >= largeCallBytes);
}

bool CallQueue::take(CheckedCall &checked) {
  bool isTaken = false;
  std::optional<CheckedCall> awaited;
  locked([&] {
    using Clock = std::chrono::steady_clock;
    if (hurried_ && Clock::now() - hurriedAt_ < IdleWatch::tick)
      hurried_->idleAfter = 0;
    hurried_ = nullptr;
    const std::thread::id caller = std::this_thread::get_id();
    if (std::exchange(caller_, caller) != caller && hasNewCalls())
      run(FlushCause::OtherThread);
    KernelHistory &history = historyOf(checked.call.kernel);
    const bool isHurried = history.idleAfter >= idleTimesToHurry;
    isTaken = isWorthQueueing(checked, history);
    if (isTaken) {
      push({std::move(checked), &history});
      if (isHurried && hasNewCalls())
        run(FlushCause::Idle);
      if (window_.handedBack)
        awaited.emplace(std::move(*window_.handedBack));
      window_.handedBack.reset();
    } else {
      fuser_.countDirect(history.kernel, !history.hasRun ? "a kernel's first call runs at once"
                                         : isHurried ? "the program turns to other work after it"
                                                     : nullptr);
      history.hasRun = history.hasRunAlone = true;
    }
    if (isHurried) {
      hurried_ = &history;
      hurriedAt_ = Clock::now();
    }
  });
  if (awaited)
    runAlone(*awaited);
  return isTaken;
}

void CallQueue::push(WaitingCall waiting) {
  WaitingCall &last = window_.calls.emplace_back(std::move(waiting));
  last.call.keepArguments();
  if (last.isAwaited() || last.isOptional)
    return run(FlushCause::Result);
  if (window_.calls.size() >= longestWindow)
    run(FlushCause::Full);
  if (hasNewCalls())
    watchOver(window_.calls.back());
}

void CallQueue::watchOver(const WaitingCall &waiting) {
  elements_ +=
      waiting.call.kernel.effects.loops ? fewestWorthStarting : countOf(waiting.domain.extent);
  needsBuild_ |= !waiting.history->hasRun;
  try {
    if (elements_ >= fewestWorthStarting)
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
  // A forked child lacks the thread that may hold the mutex, and cannot use the device anyway.
  if (!isBusy_.load(std::memory_order_acquire) || isFlushing || isForkedChild())
    return;
  locked([&] {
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
  locked([&] {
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
