// Lets a caller stop waiting for a device, which goes on with its work.
#pragma once

#include <chrono>

namespace brook::detail {

/// While it lives, the thread's long waits ask a hook whether to stop. Once it has said so, no wait
/// that may be cut short starts.
class Interruptible {
public:
  using Hook = int (*)(void *context);
  static constexpr std::chrono::milliseconds tick{20};

  Interruptible(Hook hook, void *context);
  Interruptible(const Interruptible &) = delete;
  Interruptible &operator=(const Interruptible &) = delete;
  ~Interruptible();

  bool hasStopped() const { return hasStopped_; }
  /// Asks the hook, if a tick has passed since this was first called or last did so.
  bool poll();

private:
  Hook hook_;
  void *context_;
  std::chrono::steady_clock::time_point due_;
  bool hasStopped_ = false;
};

/// While one lives, `abandonIfInterrupted` does nothing. It guards work for earlier calls, whose
/// callers believe that it is done.
class Committed {
public:
  Committed();
  Committed(const Committed &) = delete;
  Committed &operator=(const Committed &) = delete;
  ~Committed();
};

bool mayBeInterrupted();
bool isInterrupted();
/// Whether `abandonIfInterrupted` could throw.
bool mayBeAbandoned();
/// Throws a brook::Error.
void abandonIfInterrupted();

} // namespace brook::detail
