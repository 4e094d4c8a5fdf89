#pragma once

#include "opencl/program.h"

namespace brook::detail {

/// OpenCL's own fill takes neither a view with rows nor an element of 12 bytes, so this is a
/// kernel.
void fillOnDevice(Programs &programs, const DeviceInfo &device, const Region &destination,
                  const Bytes &element);

} // namespace brook::detail
