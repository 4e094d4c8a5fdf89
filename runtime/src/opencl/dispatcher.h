#pragma once

#include "opencl/plans.h"

namespace brook::detail {

/// Sends each step of a plan to the device, with the arguments that its form asks for. Waits only
/// if there is a log to read. Throws if the driver cut a loop short. The stopwatch may be null.
Log dispatchPlan(Backend &backend, const DeviceInfo &device, const Launch &launch, const Mode &mode,
                 const DevicePlan &built, Stopwatch *stopwatch);

} // namespace brook::detail
