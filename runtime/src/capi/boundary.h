// What stands between a C caller and the runtime: errors become statuses, and waits can be ended.
#pragma once

#include "base/error.h"
#include "base/interrupt.h"

#include <brook/capi.h>

#include <memory>

namespace brook::detail::capi {

class NeedsReference : public Error {
public:
  using Error::Error;
};

/// One call of the API.
class Entry {
public:
  Entry();
  Entry(const Entry &) = delete;
  Entry &operator=(const Entry &) = delete;
  ~Entry();

  /// The thread is in a call already, so this one comes from its hook.
  static bool isOpen();
  /// Keeps the message of the exception that is being handled.
  static brook_status failure() noexcept;

  bool wasInterrupted() const { return waits_.hasStopped(); }

private:
  Interruptible waits_;
};

brook_status report(brook_status status, const char *message) noexcept;

template <class Action> brook_status guarded(Action action) noexcept {
  if (Entry::isOpen())
    return report(BROOK_ERROR, "Brook cannot be used by code that runs while its thread waits for "
                               "a device, such as a signal's handler");
  const Entry entry;
  brook_status status = BROOK_OK;
  try {
    action();
  } catch (...) {
    status = Entry::failure();
  }
  return entry.wasInterrupted() ? report(BROOK_INTERRUPTED, "the wait was interrupted") : status;
}

/// The same for a function that makes something, which the caller gets only on success.
template <class T, class Make> brook_status making(T **place, Make make) noexcept {
  decltype(make()) made;
  const brook_status status = guarded([&] {
    if (!place)
      fail("the place for the result is null");
    made = make();
  });
  if (place)
    *place = status == BROOK_OK ? made.release() : nullptr;
  return status;
}

/// Runs now, or else when the thread's call ends, since that may hold the locks that it needs.
void releaseSafely(void (*release)(const void *), const void *object) noexcept;

template <class T> T &required(T *pointer, const char *name) {
  if (!pointer)
    fail(name, " is null");
  return *pointer;
}

} // namespace brook::detail::capi
