#include "device/devices.h"

#include "base/error.h"
#include "base/profile.h"
#include "base/settings.h"
#include "debug/check.h"
#include "debug/verify.h"
#include "opencl/backend.h"
#include "ranks/backend.h"
#include "ranks/membership.h"
#include "reference/backend.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>

namespace brook {
namespace detail {
namespace {

constexpr const char *installAdvice =
    "install your GPU's OpenCL driver, or PoCL for the CPU (apt install pocl-opencl-icd)";

std::atomic<DeviceEntry *> initializedDevice;
thread_local DeviceEntry *threadDevice;

bool meansReference(const std::string &type) {
  constexpr std::array openclNames{"opencl", "gpu",  "ogl",   "dx9",    "cal",
                                   "ctm",    "gles", "gles2", "nv30gl", "arb"};
  const auto is = [&](const char *name) { return strcasecmp(type.c_str(), name) == 0; };
  if (!is("cpu") && std::ranges::none_of(openclNames, is))
    fail("BRT_RUNTIME is '", type, "', but must be 'opencl' or 'cpu'");
  return is("cpu");
}

bool isUsable(const Device &device) { return device.entry().info->shortcoming.empty(); }

DeviceEntry &namedDevice(const std::string &wanted) {
  const std::vector<Device> &devices = openclDevices();
  const bool isNumber = wanted.find_first_not_of("0123456789") == std::string::npos;
  for (size_t i = 0; i < devices.size(); ++i)
    if (wanted == std::to_string(i))
      return devices[i].entry();
  std::string known;
  for (size_t i = 0; i < devices.size(); ++i) {
    // A model number such as 4090 is part of a name, but a single digit is not.
    if (!(isNumber && wanted.size() < 3) && strcasestr(devices[i].getName(), wanted.c_str()))
      return devices[i].entry();
    known += text(i == 0 ? "" : ", ", i, " (", devices[i].getName(), ")");
  }
  fail("BRT_DEVICE is '", wanted, "', but the devices are ", known);
}

/// The ranks on one machine take turns at the devices that are like the best.
DeviceEntry &takenInTurn(const DeviceInfo &best) {
  std::vector<Device> alike = openclDevices();
  std::erase_if(alike, [&](const Device &device) {
    const DeviceInfo &info = *device.entry().info;
    return &info != &best && (info.platform != best.platform || info.type != best.type ||
                              info.sharesHostMemory != best.sharesHostMemory || !isUsable(device));
  });
  std::ranges::stable_sort(alike, std::greater(),
                           [](const Device &device) { return device.entry().info->strength(); });
  const ranks::Membership *member = ranks::membership();
  return alike[member ? member->rankOnMachine % alike.size() : 0].entry();
}

DeviceEntry &chooseDevice(const std::string &type) {
  if (!type.empty() && meansReference(type))
    return referenceDevice();
  const std::vector<Device> &devices = openclDevices();
  if (!devices.empty() && !settings().device.empty())
    return namedDevice(settings().device);
  const auto strength = [](const Device &device) { return device.entry().info->strength(); };
  const auto best = std::ranges::max_element(devices, {}, strength);
  if (best != devices.end() && isUsable(*best))
    return takenInTurn(*best->entry().info);

  std::string absence = "no OpenCL device was found";
  if (best != devices.end())
    absence += text(" that can run kernels (", best->getName(), ": ",
                    best->entry().info->shortcoming, ")");
  if (!type.empty() || !settings().device.empty())
    fail(absence, "; ", installAdvice, ", or set BRT_RUNTIME=cpu");
  say(text(absence, ", so kernels run on the slow reference back end; ", installAdvice));
  return referenceDevice();
}

std::vector<Device> &gpus() {
  static auto &devices = []() -> auto & {
    auto &list = *new std::vector<Device>(openclDevices());
    std::erase_if(list, [](const Device &device) {
      return !device.entry().info->isGpu() || !isUsable(device);
    });
    return list;
  }();
  return devices;
}

} // namespace

Backend &DeviceEntry::open() {
  const std::lock_guard lock(mutex);
  if (!backend) {
    ranks::Membership *member = ranks::membership();
    profile::start();
    startChecking();
    startVerifying();
    Backend &own = info ? *makeOpenclBackend(*info).release() : referenceBackend();
    backend = member ? &ranks::distributedOver(*member, own) : &own;
  }
  return *backend;
}

std::vector<Device> &openclDevices() {
  static auto &devices = []() -> auto & {
    // A driver counts its cores as it is loaded.
    ranks::membership();
    const std::vector<DeviceInfo> found = discoverDevices();
    auto &list = *new std::vector<Device>;
    for (const DeviceInfo &info : found)
      list.emplace_back(*new DeviceEntry{info});
    return list;
  }();
  return devices;
}

DeviceEntry &referenceDevice() {
  static auto &device = *new DeviceEntry;
  return device;
}

DeviceEntry &defaultDevice() {
  static DeviceEntry &device = chooseDevice(settings().runtime);
  return device;
}

std::vector<Device> &allDevices() {
  static auto &devices = []() -> auto & {
    auto &list = *new std::vector<Device>(openclDevices());
    list.push_back(referenceDevice().handle);
    return list;
  }();
  return devices;
}

DeviceEntry &currentDevice() {
  if (threadDevice)
    return *threadDevice;
  DeviceEntry *initialized = initializedDevice;
  return initialized ? *initialized : defaultDevice();
}

void useInAllThreads(DeviceEntry &device) {
  initializedDevice = &device;
  threadDevice = nullptr;
}

Backend &currentBackend() { return currentDevice().open(); }

Device *deviceOf(const Backend &backend) {
  const auto owns = [&](DeviceEntry &entry) {
    const std::lock_guard lock(entry.mutex);
    return entry.backend == &backend;
  };
  if (!owns(referenceDevice()))
    for (Device &device : openclDevices())
      if (owns(device.entry()))
        return &device;
  return &referenceDevice().handle;
}

} // namespace detail

using namespace detail;

const char *Device::getType() const { return entry_->info ? "opencl" : "cpu"; }

const char *Device::getName() const {
  return entry_->info ? entry_->info->name.c_str() : referenceName;
}

Device *getDevices(const char *type, unsigned *count) {
  const std::span<Device> devices = orExit("getDevices", [&]() -> std::span<Device> {
    if (!type)
      return allDevices();
    if (meansReference(type))
      return {&referenceDevice().handle, 1};
    if (strcasecmp(type, "opencl") == 0)
      return openclDevices();
    // A program that asks for GPUs also runs without one, and heeds BRT_DEVICE and BRT_RUNTIME.
    // A rank gets only its own.
    DeviceEntry &chosen = defaultDevice();
    if (!chosen.info || !chosen.info->isGpu() || !settings().device.empty() || ranks::membership())
      return {&chosen.handle, 1};
    return gpus();
  });
  if (count)
    *count = devices.size();
  return devices.data();
}

Device *useDevices(Device *devices, unsigned count, unsigned *oldCount) {
  if (!devices || count != 1)
    fatal(text("useDevices: a thread uses one device, not ", devices ? count : 0));
  Device *previous = runtime();
  if (oldCount)
    *oldCount = 1;
  setRuntime(devices);
  return previous;
}

void finish(CallSite site) {
  const Caller caller(site, "finish");
  throwKeptFailure();
  orExit("brook::finish", [] {
    currentBackend().flush(FlushCause::Wait);
    currentBackend().finish();
  });
}

int64 microseconds() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

const char **runtimeTargets() {
  static const char *targets[] = {"opencl", "cpu", nullptr};
  return orExit("runtimeTargets", [] { return targets + (openclDevices().empty() ? 1 : 0); });
}

Runtime *initialize(const char *type, void *graphicsContext) {
  return orExit("brook::initialize", [&] {
    if (graphicsContext)
      fail(needsGraphics("a graphics context"));
    DeviceEntry &device = type && *type ? chooseDevice(type) : defaultDevice();
    useInAllThreads(device);
    return &device.handle;
  });
}

Runtime *initialize(const char *type, void *graphicsContext, char **description,
                    int *leastThreads) {
  Runtime *chosen = initialize(type, graphicsContext);
  if (description)
    *description = const_cast<char *>(chosen->getName());
  if (leastThreads)
    *leastThreads = 0;
  return chosen;
}

Runtime *runtime() {
  return orExit("cannot choose a device", [] { return &currentDevice().handle; });
}

void setRuntime(Runtime *runtime) { threadDevice = runtime ? &runtime->entry() : nullptr; }

} // namespace brook
