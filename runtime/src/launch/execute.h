#pragma once

#include "base/backend.h"

namespace brook::detail {

/// The mode that the environment asks for.
Mode configuredMode();

/// Runs a launch that is not empty, verifies it if asked to, and reports what it logged.
void execute(Backend &backend, const Launch &launch);

} // namespace brook::detail
