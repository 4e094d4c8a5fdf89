#include "base/interrupt.h"

#include <brook/Error.h>

namespace brook::detail {
namespace {

thread_local Interruptible *innermost;
thread_local unsigned commitments;

} // namespace

Interruptible::Interruptible(Hook hook, void *context) : hook_(hook), context_(context) {
  innermost = hook ? this : nullptr;
}

Interruptible::~Interruptible() { innermost = nullptr; }

bool Interruptible::poll() {
  const auto now = std::chrono::steady_clock::now();
  if (hasStopped_ || now < due_)
    return hasStopped_;
  const bool isFirst = due_ == decltype(due_){};
  due_ = now + tick;
  return hasStopped_ = !isFirst && hook_(context_) != 0;
}

Committed::Committed() { ++commitments; }
Committed::~Committed() { --commitments; }

bool mayBeInterrupted() { return innermost != nullptr; }
bool isInterrupted() { return innermost && innermost->poll(); }
bool mayBeAbandoned() { return innermost && commitments == 0; }

void abandonIfInterrupted() {
  if (mayBeAbandoned() && isInterrupted())
    throw brook::Error("the wait was interrupted");
}

} // namespace brook::detail
