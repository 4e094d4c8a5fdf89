#pragma once

#include "base/backend.h"
#include "opencl/discovery.h"

namespace brook::detail {

/// The result must never be destroyed: it is drained at exit.
std::unique_ptr<Backend> makeOpenclBackend(const DeviceInfo &device);

} // namespace brook::detail
