#include "opencl/discovery.h"

#include "base/shutdown.h"

#include "base/error.h"

#include <algorithm>
#include <cstdlib>

namespace brook::detail {
namespace {

// PoCL 7.0 and 7.1 read memory again after a barrier, in place of keeping the value, unless this is
// set. It is set before main(), while no other thread reads the environment.
[[gnu::constructor]] void keepValuesAcrossBarriers() { setenv("POCL_PREGION_VALUE_REMAT", "0", 0); }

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

bool hasExtension(cl_device_id device, const char *name) {
  return text(' ', property<std::string>(device, CL_DEVICE_EXTENSIONS), ' ')
             .find(text(' ', name, ' ')) != std::string::npos;
}

constexpr std::string_view pocl = "Portable Computing Language", intel = "Intel(R) OpenCL";

/// Few programs use vectors of 16 or pass data between groups, and drivers get those wrong in ways
/// that no short test finds.
bool isTested(const std::string &platform) {
  return platform == pocl || platform == intel || platform == "Oclgrind" ||
         platform == "NVIDIA CUDA";
}

std::string shortcomingOf(cl_device_id device) {
  // OpenCL fixes how both texts start, so they sort as their versions do.
  for (const auto &[key, least] : {std::pair(CL_DEVICE_VERSION, "OpenCL 1.2"),
                                   std::pair(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2")})
    if (const auto version = property<std::string>(device, key); version < least)
      return text("it has ", version, ", and kernels need ", least);
  if (property<std::string>(device, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE" &&
      !hasExtension(device, "cles_khr_int64"))
    return "it has no 64-bit integers";
  return "";
}

brcc::WideAtomics wideAtomicsOf(cl_device_id device) {
  if (!hasExtension(device, "cl_khr_int64_base_atomics"))
    return brcc::WideAtomics::None;
  return hasExtension(device, "cl_khr_int64_extended_atomics") ? brcc::WideAtomics::Extended
                                                               : brcc::WideAtomics::Base;
}

DeviceInfo describe(cl_platform_id platform, cl_device_id id) {
  const auto floats = property<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  DeviceInfo info{
      .platform = platform,
      .id = id,
      .type = property<cl_device_type>(id, CL_DEVICE_TYPE),
      .name = property<std::string>(id, CL_DEVICE_NAME),
      .platformName = CL_INFO(std::string, clGetPlatformInfo, platform, CL_PLATFORM_NAME),
      .platformVersion = CL_INFO(std::string, clGetPlatformInfo, platform, CL_PLATFORM_VERSION),
      .driverVersion = property<std::string>(id, CL_DRIVER_VERSION),
      .memory = property<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
      .largestBuffer = property<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .localMemory = property<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE),
      .constantMemory = property<cl_ulong>(id, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
      .constantArguments = property<cl_uint>(id, CL_DEVICE_MAX_CONSTANT_ARGS),
      .argumentBytes = property<size_t>(id, CL_DEVICE_MAX_PARAMETER_SIZE),
      .sharesHostMemory = property<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
      .hasDouble = hasExtension(id, "cl_khr_fp64"),
      .isTested = isTested(CL_INFO(std::string, clGetPlatformInfo, platform, CL_PLATFORM_NAME)),
      .keepsDenormals = (floats & CL_FP_DENORM) != 0,
      .shortcoming = shortcomingOf(id),
  };
  info.target = {.isCpu = info.isCpu(),
                 .computeUnits = std::max(property<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS), 1U),
                 .largestGroup = property<size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                 .groupLimits = groupLimitsOf(id),
                 .faults = {.followsFirstItem = info.platformName == pocl,
                            .misvectorises = info.platformName == intel},
                 .localBytes = info.localMemory,
                 .nativeLanes = property<cl_uint>(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
                 .isTested = info.isTested,
                 .wideAtomics = wideAtomicsOf(id),
                 .roundsCorrectly = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
                 .needsVendorMath = (floats & (CL_FP_DENORM | CL_FP_FMA)) == 0};
  return info;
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
  watchForForks();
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
