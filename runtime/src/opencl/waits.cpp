#include "opencl/waits.h"

#include "base/interrupt.h"

#include <future>
#include <thread>

namespace brook::detail {
namespace {

/// A CPU device needs the core, so the thread sleeps until the driver calls.
bool sleepUntilComplete(cl_event event) {
  using Promise = std::promise<void>;
  auto promise = std::make_unique<Promise>();
  const std::future<void> ended = promise->get_future();
  const auto end = [](cl_event, cl_int, void *owned) {
    std::unique_ptr<Promise>(static_cast<Promise *>(owned))->set_value();
  };
  CL_CALL(clSetEventCallback, event, CL_COMPLETE, end, promise.get());
  std::ignore = promise.release();
  while (!isComplete(event) && !isInterrupted())
    ended.wait_for(Interruptible::tick);
  return isComplete(event);
}

/// A GPU's driver may call milliseconds late, and even a yield may take microseconds. The driver's
/// own wait spins too.
bool spinUntilComplete(cl_event event) {
  constexpr std::chrono::microseconds nap{100};
  const auto restless = std::chrono::steady_clock::now() + Interruptible::tick;
  while (!isComplete(event)) {
    if (isInterrupted())
      return false;
    if (std::chrono::steady_clock::now() > restless)
      std::this_thread::sleep_for(nap);
  }
  return true;
}

} // namespace

void waitFor(const OwnedEvent &event) {
  cl_event handle = event.get();
  if (handle)
    CL_CALL(clWaitForEvents, 1, &handle);
}

bool waitUnlessInterrupted(const OwnedEvent &event, bool isCpu) {
  if (event && mayBeInterrupted() && !(isCpu ? sleepUntilComplete : spinUntilComplete)(event.get()))
    return false;
  waitFor(event);
  return true;
}

} // namespace brook::detail
