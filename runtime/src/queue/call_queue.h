// The calls that wait for one device, in the order in which all threads made them.
#pragma once

#include "queue/fuser.h"
#include "queue/idle_watch.h"

namespace brook::detail {

class CallQueue final : public WaitingCalls {
public:
  explicit CallQueue(Backend &backend);

  /// Takes the call from `checked`, unless that had better run at once. Throws if its kernel cannot
  /// run on the device, and throws Unhandled.
  bool take(CheckedCall &checked);
  void flush(FlushCause cause, const Storage *subject) override;
  /// As in queue/submit.h.
  std::optional<Pairs> narrowFlags(StreamState &flags, const StreamState &values);

private:
  using Clock = std::chrono::steady_clock;

  /// When a brook::Error may come out. A call that throws one must not have joined the queue.
  enum class Throws { Never, BeforeAction, Always };

  /// Runs an action with the mutex, and then is `fatal` if a call has failed for good.
  template <class Action> void locked(Throws throws, Action action);
  /// Runs an action that may run calls. Returns the failure that was held meanwhile.
  template <class Action> std::optional<std::string> guarded(Action action);
  void flushFromWatch(FlushCause cause);

  // The caller of each of these holds the mutex.
  /// A clause for users; null if the call should wait.
  const char *reasonToRunAtOnce(const CheckedCall &checked, KernelHistory &history) const;
  void noteArrival(Habit &habit);
  KernelHistory &historyOf(const Kernel &kernel);
  void push(WaitingCall waiting);
  void watchOver(const WaitingCall &waiting);
  bool uses(const Storage *storage) const;
  void run(FlushCause cause);
  bool hasNewCalls() const { return window_.calls.size() > window_.kept; }

  Backend &backend_;
  const bool queuesFirstCalls_;
  /// False only if a flush would do nothing.
  std::atomic<bool> isBusy_ = false;
  std::timed_mutex mutex_;
  std::unordered_map<const Kernel *, KernelHistory> histories_;
  Fuser fuser_;
  Window window_;
  std::thread::id caller_;
  /// Of the calls in the window: their elements, and whether one needs a build.
  Word elements_ = 0;
  bool needsBuild_ = false;
  /// The last two kernels of windows whose kept calls had to run after all, and those of the window
  /// that kept some last.
  using Ending = std::pair<const Kernel *, const Kernel *>;
  std::set<Ending> keptInVain_;
  Ending keeper_;
  /// The last call, if it ran at once because the program is expected to turn to other work.
  Habit *hurried_ = nullptr;
  Clock::time_point hurriedAt_;
  /// That of the last call, unless the program has flushed since.
  std::atomic<Habit *> previous_ = nullptr;
  /// An error that no stream keeps. The program's next call or flush ends it.
  std::optional<std::string> unhandled_;
  IdleWatch watch_;
};

/// The back end must have a target for fusion. Its queue is made when it is first needed.
CallQueue &queueOf(Backend &backend);

} // namespace brook::detail
