// Choosing devices, and the calls that concern the whole runtime.
#ifndef BROOK_DEVICE_H
#define BROOK_DEVICE_H

#include "CallSite.h"

namespace brook {

namespace detail {
class Backend;
struct DeviceEntry;
} // namespace detail

/// An OpenCL device, or the reference back end.
class Device {
public:
  explicit Device(detail::DeviceEntry &entry) : entry_(&entry) {}

  /// "opencl" or "cpu".
  const char *getType() const;
  const char *getName() const;
  /// The graphics interfaces that it can share streams with, which are none.
  const char *getBindings() const { return ""; }
  detail::DeviceEntry &entry() const { return *entry_; }

private:
  detail::DeviceEntry *entry_;
};

/// Lists the devices of one type: "opencl", "cpu", an old name for GPUs such as "cal", or null for
/// all. The list of GPUs is never empty: without any, it holds the default device.
Device *getDevices(const char *type, unsigned *count);
/// Puts the calling thread's new streams on one device, and returns the one it used before.
Device *useDevices(Device *devices, unsigned count, unsigned *oldCount = nullptr);

/// Waits for all work on the calling thread's device.
void finish(detail::CallSite site = detail::CallSite::here());
/// For a program that takes a pointer to the function.
template <int = 0> void finish() { finish(detail::CallSite{}); }

using int64 = long long;
/// A steady clock.
int64 microseconds();

// Stanford's names for the same things.
using Runtime = Device;
/// The values of BRT_RUNTIME that work on this machine, ending with null.
const char **runtimeTargets();
/// Sets the default device of all threads, as BRT_RUNTIME does. A graphics context is refused.
Runtime *initialize(const char *type, void *graphicsContext = nullptr);
/// The form of later Stanford runtimes. It also gives the device's name, and 0 for the least number
/// of threads that a launch should have.
Runtime *initialize(const char *type, void *graphicsContext, char **description, int *leastThreads);
Runtime *runtime();
void setRuntime(Runtime *runtime);
inline Runtime *createRuntime(bool /*addressTranslation*/) { return runtime(); }
inline void finalize() { finish(detail::CallSite{}); }
inline void unbind() { finish(detail::CallSite{}); }
inline void bind() {}

} // namespace brook

#endif
