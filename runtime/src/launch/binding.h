// Gives a call's parameters their buffers, so that every read sees the values from before the call.
#pragma once

#include "launch/call.h"

namespace brook::detail {

/// Binds every parameter that the caller passes, apart from vout streams.
void bindArguments(const Call &call, Backend &backend, Launch &launch);

/// Makes the results of a launch that has been accepted the contents of the call's streams and
/// variables. A variable without a region has its result already.
void commitResults(const Call &call, const Launch &launch);

} // namespace brook::detail
