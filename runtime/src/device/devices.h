// Which device a thread's new streams go to.
#pragma once

#include "base/backend.h"
#include "opencl/discovery.h"

#include <brook/Device.h>

#include <mutex>
#include <optional>

namespace brook::detail {

/// A device, opened on first use and never closed.
struct DeviceEntry {
  /// Empty for the reference back end.
  std::optional<DeviceInfo> info;
  std::mutex mutex;
  Backend *backend = nullptr;
  Device handle{*this};

  Backend &open();
};

/// The OpenCL devices, in the order that BRT_DEVICE numbers them.
std::vector<Device> &openclDevices();
DeviceEntry &referenceDevice();
/// The one that the environment chooses. Throws if that is impossible.
DeviceEntry &defaultDevice();
/// The OpenCL devices, and then the reference back end.
std::vector<Device> &allDevices();

DeviceEntry &currentDevice();
/// Other threads that have chosen their own keep it.
void useInAllThreads(DeviceEntry &device);
Backend &currentBackend();
Device *deviceOf(const Backend &backend);

} // namespace brook::detail
