// Streams of variable length. A first run counts each element's pushes, and a scan of the counts
// tells the real run where to put them.
#pragma once

#include "launch/call.h"

namespace brook::detail {

/// Does the first run, and binds the cursors and the items for the second.
void bindVouts(const Call &call, Backend &backend, Launch &launch);

/// Gives each vout stream its items, and the shape that holds them.
void commitVouts(const Call &call, const Launch &launch);

} // namespace brook::detail
