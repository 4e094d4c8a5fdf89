// The OpenCL devices of every platform.
#pragma once

#include "base/backend.h"
#include "opencl/api.h"

#include <array>
#include <tuple>
#include <vector>

namespace brook::detail {

/// What the self-test looks for. Mesa 22's llvmpipe has them all.
struct DriverFaults {
  /// It ends a work-item's loops after about 65,535 turns in all.
  bool limitsTurns = false;
  /// It copies structs as words, and rounds their addresses down to fit.
  bool damagesNarrowStructs = false;
  /// It misplaces a struct with gaps that is nested, is an argument, or lies beside an array.
  bool losesPaddedStructs = false;
  /// It is wrong about whether a widened int is less than a constant.
  bool misordersLongs = false;
};

struct DeviceInfo {
  cl_platform_id platform;
  cl_device_id id;
  cl_device_type type;
  std::string name;
  std::string platformName;
  std::string platformVersion;
  std::string driverVersion;
  cl_uint computeUnits;
  cl_ulong memory;
  cl_ulong largestBuffer;
  cl_ulong localMemory;
  cl_ulong constantMemory;
  cl_uint constantArguments;
  size_t argumentBytes;
  /// The most work-items of a group in x, y and z.
  std::array<size_t, 3> groupLimits;
  bool sharesHostMemory;
  bool hasDouble;
  /// Its driver has passed all the tests, so it may run lanes and is spared the self-test.
  bool isTested;
  Arithmetic arithmetic;
  /// Why no kernel can run on it; empty if they can.
  std::string shortcoming;
  /// Known once it is opened.
  DriverFaults faults{};

  /// Simulators claim every type, and count as GPUs.
  bool isGpu() const { return (type & CL_DEVICE_TYPE_GPU) != 0; }
  bool isCpu() const { return (type & CL_DEVICE_TYPE_CPU) != 0 && !isGpu(); }
  const char *kind() const { return isGpu() ? "GPU" : isCpu() ? "CPU" : "accelerator"; }
  /// The default device is the first with the greatest of these.
  auto strength() const {
    return std::tuple(shortcoming.empty(), isGpu(), !isCpu(), !sharesHostMemory, computeUnits);
  }
};

/// Leaves out devices that cannot compile kernels, and warns of a platform that fails to answer.
std::vector<DeviceInfo> discoverDevices();

} // namespace brook::detail
