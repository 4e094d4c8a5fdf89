// An OpenCL layer that makes a good driver behave like a bad or a different one. The ICD loader
// loads it from OPENCL_LAYERS, and these variables steer it:
//
//   LAYER_MISCOMPILE=optimised|always|tuned  two vendors' bugs, unless the optimiser is off; or
//                                            always; or only in brcc's tuned entry points
//   LAYER_MISCOMPILE=additions|payloads      an atomic sum is a little off; a NaN is another
//   LAYER_MISCOMPILE=fused                   a value between fused calls has its sign flipped
//   LAYER_FAIL_CALL=n|name:n                 the nth call fails; or the nth of that function
//   LAYER_LOSE_DEVICE=name                   every call fails from the first of that function
//   LAYER_STATUS=n                           what those calls return
//   LAYER_FULL=n                             the first n launches find no room for their buffers
//   LAYER_DEVICE=old|embedded|loose          it reports OpenCL 1.1; or no long; or that it flushes
//                                            denormals and divides approximately
//   LAYER_MISROUND=1                         sqrt, and brcc's estimates of quotients, are up to
//                                            2 ulp off
//   LAYER_LACKS=name                         it lacks this extension, and builds nothing with it
//   LAYER_OPTIONS=text                       added to every build
//   LAYER_BREAK_BUILD=1|tuned                a syntax error in every source; or in the tuned ones
//   LAYER_BREAK_BUILD=first                  the same in the first source alone
//   LAYER_REFUSE=n                           no dispatch of the nth program that is built fits
//   LAYER_TIMES=a,b,...                      each dispatch of the first program that is built
//                                            takes a microseconds, of the second b, and so on
//   LAYER_GROUP=n                            each built kernel takes groups of at most n
//   LAYER_GPUS=1                             each device appears twice, as a GPU
//   LAYER_REPORT=1                           prints the calls, the live handles and the dispatches
//                                            on queues with profiling, at exit
#include <CL/cl_layer.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <regex>
#include <sstream>
#include <string>
#include <tuple>

namespace {

cl_icd_dispatch driver;
cl_icd_dispatch altered;
cl_icd_dispatch layer;

std::atomic<long> calls;
std::atomic<long> handles;
std::atomic<long> profiled;
std::atomic<bool> lost;

std::mutex numbering;
std::atomic<int> programsBuilt;
/// For programs, and for the events of their dispatches: which build made the program, from 1.
auto &numbers = *new std::map<const void *, int>;

std::string setting(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

int numberOf(const void *handle) {
  const std::lock_guard lock(numbering);
  return numbers[handle];
}

void setNumber(const void *handle, int number) {
  const std::lock_guard lock(numbering);
  numbers[handle] = number;
}

void report() {
  if (!setting("LAYER_REPORT").empty())
    std::fprintf(stderr, "layer: calls=%ld handles=%ld profiled=%ld\n", calls.load(),
                 handles.load(), profiled.load());
}

/// One vendor lost the abs() in (p << 1) + abs(1 - p). Another turned ~c & a into c | a.
std::string miscompiled(std::string source) {
  source = std::regex_replace(source, std::regex(R"(\w*abs_int\((?!int ))"), "(");
  return std::regex_replace(source, std::regex(R"(~(\w+) & (\w+))"), "$1 | $2");
}

std::string misrounded(const std::string &source) {
  return R"(
static float layer_off(float x) {
  uint bits = as_uint(x);
  return fabs(x) > 0x1p-120f && fabs(x) < 0x1p120f ? as_float(bits + bits % 5 - 2) : x;
}
)" + std::regex_replace(source, std::regex(R"(dividend / divisor|\bsqrt\(\w+\))"), "layer_off($&)");
}

cl_program createProgram(cl_context context, cl_uint count, const char **strings,
                         const size_t *lengths, cl_int *status) {
  std::string source;
  for (cl_uint i = 0; i < count; ++i)
    source.append(strings[i], lengths && lengths[i] ? lengths[i] : std::strlen(strings[i]));
  const std::regex tunedEntry(R"(_(same|lanes)\()");
  const std::string when = setting("LAYER_MISCOMPILE");
  if (when == "optimised")
    source = "#ifdef LAYER_OPTIMISED\n" + miscompiled(source) + "\n#else\n" + source + "\n#endif\n";
  else if (when == "always" || (when == "tuned" && std::regex_search(source, tunedEntry)))
    source = miscompiled(source);
  else if (when == "additions")
    source = std::regex_replace(source, std::regex(R"(old \+ value)"), "$& * 1.000001f");
  else if (when == "payloads")
    source = std::regex_replace(source, std::regex("2143294004"), "2143294005");
  else if (when == "fused")
    source = std::regex_replace(source, std::regex(R"( \^ (args\.)?zero\b)"), " ^ 0x80000000u");
  if (!setting("LAYER_MISROUND").empty())
    source = misrounded(source);
  static std::atomic<int> sources;
  if (const std::string broken = setting("LAYER_BREAK_BUILD");
      broken == "1" || (broken == "first" && sources++ == 0) ||
      (broken == "tuned" && std::regex_search(source, tunedEntry)))
    source += "\n#error broken on purpose\n";
  if (const std::string lacks = setting("LAYER_LACKS");
      !lacks.empty() && source.find(lacks) != std::string::npos)
    source += "\n#error no such extension\n";
  const char *text = source.c_str();
  return driver.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_int buildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data) {
  std::string all = setting("LAYER_OPTIONS") + ' ' + (options ? options : "");
  if (setting("LAYER_MISCOMPILE") == "optimised" &&
      all.find("-cl-opt-disable") == std::string::npos)
    all += " -DLAYER_OPTIMISED";
  setNumber(program, ++programsBuilt);
  return driver.clBuildProgram(program, count, devices, all.c_str(), notify, data);
}

cl_int getTwoDevices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
                     cl_uint *count) {
  cl_device_id first = nullptr;
  const cl_int status = driver.clGetDeviceIDs(platform, type, 1, &first, nullptr);
  for (cl_uint i = 0; i < room && i < 2; ++i)
    ids[i] = first;
  if (count)
    *count = 2;
  return status;
}

cl_int describeDevice(cl_device_id device, cl_device_info key, size_t room, void *value,
                      size_t *size) {
  const std::string kind = setting("LAYER_DEVICE");
  const std::string text = kind == "old" && key == CL_DEVICE_VERSION        ? "OpenCL 1.1 "
                           : kind == "embedded" && key == CL_DEVICE_PROFILE ? "EMBEDDED_PROFILE"
                                                                            : "";
  if (!text.empty()) {
    if (value)
      std::snprintf(static_cast<char *>(value), room, "%s", text.c_str());
    if (size)
      *size = text.size() + 1;
    return CL_SUCCESS;
  }
  const cl_int status = driver.clGetDeviceInfo(device, key, room, value, size);
  if (status != CL_SUCCESS || !value)
    return status;
  if (key == CL_DEVICE_TYPE && !setting("LAYER_GPUS").empty())
    *static_cast<cl_device_type *>(value) = CL_DEVICE_TYPE_GPU;
  if (const std::string lacks = setting("LAYER_LACKS"); key == CL_DEVICE_EXTENSIONS)
    if (char *name = std::strstr(static_cast<char *>(value), lacks.c_str()))
      std::memset(name, ' ', lacks.size());
  if (key == CL_DEVICE_SINGLE_FP_CONFIG && kind == "loose")
    *static_cast<cl_device_fp_config *>(value) = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
  return status;
}

cl_int launchIfRoom(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                    const size_t *items, const size_t *group, cl_uint waits, const cl_event *after,
                    cl_event *event) {
  static std::atomic<int> refusals = std::stoi('0' + setting("LAYER_FULL"));
  if (refusals-- > 0)
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  void *program = nullptr;
  driver.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, static_cast<void *>(&program),
                         nullptr);
  const int number = numberOf(program);
  if (std::to_string(number) == setting("LAYER_REFUSE"))
    return CL_OUT_OF_RESOURCES;
  cl_command_queue_properties properties = 0;
  driver.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr);
  profiled += (properties & CL_QUEUE_PROFILING_ENABLE) != 0 ? 1 : 0;
  const cl_int status =
      driver.clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, waits, after, event);
  if (status == CL_SUCCESS && event)
    setNumber(*event, number);
  return status;
}

cl_int makeUpTimes(cl_event event, cl_profiling_info key, size_t room, void *value, size_t *size) {
  const cl_int status = driver.clGetEventProfilingInfo(event, key, room, value, size);
  std::istringstream times(setting("LAYER_TIMES"));
  std::string time = "0";
  for (int i = numberOf(event); i > 0 && !times.eof(); --i)
    std::getline(times, time, ',');
  if (status == CL_SUCCESS && value)
    *static_cast<cl_ulong *>(value) = key == CL_PROFILING_COMMAND_END ? 1000 * std::stoul(time) : 0;
  return status;
}

/// Counts, and perhaps fails, the calls of one function.
template <auto member, class Function> struct Hook;
template <auto member, class Result, class... Arguments>
struct Hook<member, Result (*)(Arguments...)> {
  static inline const char *name;
  static inline std::atomic<long> ownCalls;

  static Result call(Arguments... arguments) {
    if (setting("LAYER_LOSE_DEVICE") == name)
      lost = true;
    const std::string doomed = setting("LAYER_FAIL_CALL");
    const std::string ownNumber = name + (':' + std::to_string(++ownCalls));
    const bool fails = std::to_string(++calls) == doomed || ownNumber == doomed || lost;
    cl_int failure = lost ? CL_DEVICE_NOT_AVAILABLE : CL_OUT_OF_RESOURCES;
    if (const std::string chosen = setting("LAYER_STATUS"); !chosen.empty())
      failure = std::stoi(chosen);
    const auto last = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
    if constexpr (std::is_pointer_v<Result>) {
      if (fails && last)
        *last = failure;
      Result made = fails ? nullptr : (altered.*member)(arguments...);
      handles += made && !std::is_same_v<Result, void *> ? 1 : 0;
      return made;
    } else {
      const cl_int status = fails ? failure : (altered.*member)(arguments...);
      if constexpr (std::is_same_v<decltype(last), cl_event *const>)
        handles += status == CL_SUCCESS && last ? 1 : 0;
      return status;
    }
  }
};

template <auto member> void hook(const char *name) {
  using This = Hook<member, std::remove_reference_t<decltype(layer.*member)>>;
  This::name = name;
  layer.*member = This::call;
}

template <auto member> void countReleases() {
  layer.*member = [](auto handle) {
    --handles;
    return (driver.*member)(handle);
  };
}

cl_int limitGroups(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info key,
                   size_t room, void *value, size_t *size) {
  const cl_int status = driver.clGetKernelWorkGroupInfo(kernel, device, key, room, value, size);
  if (status == CL_SUCCESS && value && key == CL_KERNEL_WORK_GROUP_SIZE)
    *static_cast<size_t *>(value) = std::stoul(setting("LAYER_GROUP"));
  return status;
}

void install() {
  altered = driver;
  altered.clCreateProgramWithSource = createProgram;
  altered.clBuildProgram = buildProgram;
  altered.clGetDeviceInfo = describeDevice;
  altered.clEnqueueNDRangeKernel = launchIfRoom;
  if (!setting("LAYER_GPUS").empty())
    altered.clGetDeviceIDs = getTwoDevices;
  if (!setting("LAYER_GROUP").empty())
    altered.clGetKernelWorkGroupInfo = limitGroups;
  if (!setting("LAYER_TIMES").empty())
    altered.clGetEventProfilingInfo = makeUpTimes;
  layer = altered;

#define HOOK(function) hook<&cl_icd_dispatch::function>(#function)
  HOOK(clGetPlatformIDs);
  HOOK(clGetPlatformInfo);
  HOOK(clGetDeviceIDs);
  HOOK(clGetDeviceInfo);
  HOOK(clCreateContext);
  HOOK(clCreateCommandQueue);
  HOOK(clCreateBuffer);
  HOOK(clSetMemObjectDestructorCallback);
  HOOK(clCreateProgramWithSource);
  HOOK(clCreateProgramWithBinary);
  HOOK(clBuildProgram);
  HOOK(clGetProgramInfo);
  HOOK(clGetProgramBuildInfo);
  HOOK(clCreateKernel);
  HOOK(clSetKernelArg);
  HOOK(clGetKernelWorkGroupInfo);
  HOOK(clEnqueueNDRangeKernel);
  HOOK(clEnqueueReadBuffer);
  HOOK(clEnqueueReadBufferRect);
  HOOK(clEnqueueWriteBuffer);
  HOOK(clEnqueueWriteBufferRect);
  HOOK(clEnqueueCopyBuffer);
  HOOK(clEnqueueCopyBufferRect);
  HOOK(clEnqueueFillBuffer);
  HOOK(clEnqueueMapBuffer);
  HOOK(clEnqueueUnmapMemObject);
  HOOK(clEnqueueMarkerWithWaitList);
  HOOK(clEnqueueBarrierWithWaitList);
  HOOK(clWaitForEvents);
  HOOK(clGetEventInfo);
  HOOK(clGetEventProfilingInfo);
  HOOK(clFlush);
  HOOK(clFinish);

  countReleases<&cl_icd_dispatch::clReleaseContext>();
  countReleases<&cl_icd_dispatch::clReleaseCommandQueue>();
  countReleases<&cl_icd_dispatch::clReleaseMemObject>();
  countReleases<&cl_icd_dispatch::clReleaseProgram>();
  countReleases<&cl_icd_dispatch::clReleaseKernel>();
  countReleases<&cl_icd_dispatch::clReleaseEvent>();
}

} // namespace

cl_int clGetLayerInfo(cl_layer_info key, size_t room, void *value, size_t *size) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (key != CL_LAYER_API_VERSION || (value && room < sizeof version))
    return CL_INVALID_VALUE;
  if (value)
    std::memcpy(value, &version, sizeof version);
  if (size)
    *size = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *next, cl_uint *ownEntries,
                   const cl_icd_dispatch **own) {
  constexpr cl_uint known = sizeof(cl_icd_dispatch) / sizeof(void *);
  std::memcpy(&driver, next, std::min(entries, known) * sizeof(void *));
  install();
  std::atexit(report);
  *ownEntries = known;
  *own = &layer;
  return CL_SUCCESS;
}
