#include "capi/boundary.h"

#include "debug/print.h"
#include "ir/module/Module.h"

#include <array>
#include <cstring>
#include <utility>
#include <vector>

namespace brook::detail::capi {
namespace {

struct Release {
  void (*release)(const void *);
  const void *object;
};

/// It has no destructor, so that it still serves at exit.
struct ThreadState {
  Interruptible::Hook hook;
  void *context;
  bool isOpen;
  std::vector<Release> *postponed;
  /// A longer message is cut.
  std::array<char, 4096> error;
};

thread_local ThreadState state;

} // namespace

Entry::Entry() : waits_(state.hook, state.context) {
  state.isOpen = true;
  if (!throwsErrors())
    throwErrors(true);
}

Entry::~Entry() {
  state.isOpen = false;
  if (const std::unique_ptr<std::vector<Release>> due(std::exchange(state.postponed, nullptr)); due)
    for (const auto [release, object] : *due)
      release(object);
}

bool Entry::isOpen() { return state.isOpen; }

brook_status Entry::failure() noexcept {
  try {
    throw;
  } catch (const NeedsReference &error) {
    return report(BROOK_NEEDS_REFERENCE, error.what());
  } catch (const std::bad_alloc &) {
    return report(BROOK_ERROR, "the host is out of memory");
  } catch (const std::exception &error) {
    return report(BROOK_ERROR, error.what());
  } catch (...) {
    return report(BROOK_ERROR, "a driver threw an exception");
  }
}

brook_status report(brook_status status, const char *message) noexcept {
  std::strncpy(state.error.data(), message, state.error.size() - 1);
  return status;
}

void releaseSafely(void (*release)(const void *), const void *object) noexcept {
  if (!object)
    return;
  if (!state.isOpen)
    return release(object);
  try {
    if (!state.postponed)
      state.postponed = new std::vector<Release>;
    state.postponed->push_back({release, object});
  } catch (const std::bad_alloc &) {
    report(BROOK_ERROR, "the host is out of memory, so something was not released");
  }
}

} // namespace brook::detail::capi

using namespace brook::detail;

const char *brook_error() { return capi::state.error.data(); }
const char *brook_version() { return ir::moduleVersion(); }

void brook_set_interrupt(int (*hook)(void *), void *context) {
  capi::state.hook = hook;
  capi::state.context = context;
}

void brook_capture_output(int captures) { capturePrinting(captures != 0); }

const char *brook_take_output(size_t *size) {
  thread_local std::string taken;
  taken = takePrinted();
  if (size)
    *size = taken.size();
  return taken.c_str();
}
