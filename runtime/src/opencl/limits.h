// Whether a kernel is within what a device says of itself.
#pragma once

#include "opencl/discovery.h"

namespace brook::detail {

/// Throws if the device lacks something, whose absence a driver might answer with a crash or a
/// wrong value. `wide` is as in brcc::Schedule.
void requireSupport(const DeviceInfo &device, const Kernel &kernel, bool wide);

/// Throws unless the device has room for a built entry point's groups.
void requireFit(const DeviceInfo &device, const ir::Function &entry, Word localBytes,
                size_t groupLimit);

/// Ends the message of a failed launch with the limits that it passes and that most drivers do not
/// enforce. Empty if there are none.
std::string exceededLimits(const DeviceInfo &device, const Launch &launch);

/// Waits for the dispatches that took these words, and throws if the driver cut a loop short.
void requireUncutLoops(const DeviceInfo &device, const Region &watch);

} // namespace brook::detail
