// Runs a reduction to which each element contributes terms, by way of the parts in ir/Terms.h.
#pragma once

#include "launch/call.h"

namespace brook::detail {

/// The launch is bound, and not empty. A host variable may get its result here, and then loses its
/// region.
void executeParts(const Call &call, Backend &backend, Launch &launch);

} // namespace brook::detail
