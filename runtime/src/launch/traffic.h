#pragma once

#include "base/backend.h"
#include "base/profile.h"

namespace brook::detail {

/// The bytes of the elements that a launch touches, each counted once for reading and once for
/// writing. Which elements a gather or scatter touches depends on the data, so those have bounds.
profile::Traffic trafficOf(const Launch &launch);

} // namespace brook::detail
