// Streams of variable length. A first run counts each element's pushes, and a scan of the counts
// tells the real run where to put them. A kernel whose elements can race takes tickets instead.
#pragma once

#include "launch/call.h"

namespace brook::detail {

/// Runs a launch, which may be empty, and leaves each vout's items in its bindings.
void executeWithVouts(const Call &call, Backend &backend, Launch &launch);

/// Gives each vout stream its items, and the shape that holds them.
void commitVouts(const Call &call, const Launch &launch);

} // namespace brook::detail
