// The OpenCL devices of every platform.
#pragma once

#include "base/backend.h"
#include "opencl/api.h"

#include <array>
#include <tuple>
#include <vector>

namespace brook::detail {

struct DeviceInfo {
  cl_platform_id platform;
  cl_device_id id;
  cl_device_type type;
  std::string name;
  std::string platformName;
  std::string platformVersion;
  std::string driverVersion;
  cl_ulong memory;
  cl_ulong largestBuffer;
  cl_ulong localMemory;
  cl_ulong constantMemory;
  cl_uint constantArguments;
  size_t argumentBytes;
  bool sharesHostMemory;
  bool hasDouble;
  /// Its driver has passed all the tests, so it may run lanes and is spared the self-test.
  bool isTested;
  bool keepsDenormals = true;
  /// Why no kernel can run on it; empty if they can.
  std::string shortcoming;
  /// Its faults, and whether it prefers lanes, are known once it is opened.
  brcc::Target target;

  /// Simulators claim every type, and count as GPUs.
  bool isGpu() const { return (type & CL_DEVICE_TYPE_GPU) != 0; }
  bool isCpu() const { return (type & CL_DEVICE_TYPE_CPU) != 0 && !isGpu(); }
  const char *kind() const { return isGpu() ? "GPU" : isCpu() ? "CPU" : "accelerator"; }
  /// The default device is the first with the greatest of these.
  auto strength() const {
    return std::tuple(shortcoming.empty(), isGpu(), !isCpu(), !sharesHostMemory,
                      target.computeUnits);
  }
};

/// Leaves out devices that cannot compile kernels, and warns of a platform that fails to answer.
std::vector<DeviceInfo> discoverDevices();

} // namespace brook::detail
