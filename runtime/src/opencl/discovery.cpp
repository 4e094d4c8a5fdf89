#include "opencl/discovery.h"

#include "base/error.h"

#include <algorithm>

namespace brook::detail {
namespace {

template <class T> T property(cl_device_id device, cl_device_info key) {
  return CL_INFO(T, clGetDeviceInfo, device, key);
}

std::array<size_t, 3> groupLimitsOf(cl_device_id device) {
  std::vector<size_t> limits(
      std::max<cl_uint>(property<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), 3), 1);
  CL_CALL(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES, limits.size() * sizeof(size_t),
          limits.data(), nullptr);
  return {limits[0], limits[1], limits[2]};
}

DeviceInfo describe(cl_platform_id platform, cl_device_id id) {
  return {
      .platform = platform,
      .id = id,
      .type = property<cl_device_type>(id, CL_DEVICE_TYPE),
      .name = property<std::string>(id, CL_DEVICE_NAME),
      .platformName = CL_INFO(std::string, clGetPlatformInfo, platform, CL_PLATFORM_NAME),
      .platformVersion = CL_INFO(std::string, clGetPlatformInfo, platform, CL_PLATFORM_VERSION),
      .driverVersion = property<std::string>(id, CL_DRIVER_VERSION),
      .computeUnits = property<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS),
      .memory = property<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
      .largestBuffer = property<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .localMemory = property<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE),
      .groupLimits = groupLimitsOf(id),
      .sharesHostMemory = property<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
      .hasDouble =
          property<std::string>(id, CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos,
      .roundsCorrectly = (property<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG) &
                          CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
  };
}

void addDevices(cl_platform_id platform, std::vector<DeviceInfo> &devices) {
  cl_uint count = 0;
  const cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND)
    return;
  require(status, "clGetDeviceIDs");
  std::vector<cl_device_id> ids(count);
  CL_CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
  for (cl_device_id id : ids)
    if (property<cl_bool>(id, CL_DEVICE_AVAILABLE) &&
        property<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE))
      devices.push_back(describe(platform, id));
}

} // namespace

std::vector<DeviceInfo> discoverDevices() {
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status != CL_PLATFORM_NOT_FOUND_KHR)
    require(status, "clGetPlatformIDs");
  if (status != CL_SUCCESS || count == 0)
    return {};
  std::vector<cl_platform_id> platforms(count);
  CL_CALL(clGetPlatformIDs, count, platforms.data(), nullptr);

  std::vector<DeviceInfo> devices;
  for (cl_platform_id platform : platforms) {
    try {
      addDevices(platform, devices);
    } catch (const Error &error) {
      say(text("warning: an OpenCL platform cannot be used: ", error.what()));
    }
  }
  return devices;
}

} // namespace brook::detail
