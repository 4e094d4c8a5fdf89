// brook-devices: lists the devices and marks the one that programs will use. `brcc devices` runs
// it, because Clang and an OpenCL driver cannot share a process.
#include "device/devices.h"
#include "base/error.h"

#include <cstdio>

using namespace brook::detail;

int main() {
  std::string problem;
  const DeviceEntry *chosen = nullptr;
  try {
    chosen = &defaultDevice();
  } catch (const std::exception &) {
    problem = currentCause();
  }
  unsigned number = 0;
  for (const brook::Device &device : orExit("cannot list the devices", openclDevices)) {
    const DeviceInfo &info = *device.entry().info;
    std::printf("%c %u    %s\n       %s, %u compute units, %s; %s, driver %s\n",
                &device.entry() == chosen ? '*' : ' ', number++, info.name.c_str(), info.kind(),
                info.target.computeUnits, formatBytes(info.memory).c_str(),
                info.platformName.c_str(), info.driverVersion.c_str());
    if (!info.shortcoming.empty())
      std::printf("       cannot be used: %s\n", info.shortcoming.c_str());
    else if (info.target.needsVendorMath)
      std::puts("       flushes denormal floats and runs its own math functions, so bits differ");
    else if (!info.keepsDenormals)
      std::puts("       flushes denormal floats to zero, so their bits differ from other devices'");
  }
  std::printf("%c cpu  %s\n", &referenceDevice() == chosen ? '*' : ' ',
              referenceDevice().handle.getName());
  if (!chosen)
    fatal(problem);
  std::puts(
      "\n* is chosen. BRT_DEVICE=<number or part of a name> or BRT_RUNTIME=cpu picks another.\n"
      "Devices give the same bits, except as noted, and in floating-point atomics, racing\n"
      "scatters and the payloads of NaNs. BRT_VERIFY=1 says if a program meets one of these.");
}
