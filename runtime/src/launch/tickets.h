// Pushes of a kernel whose elements can race, so that no two runs need push the same. Each push
// takes the next free place, and a sort by element then restores their order.
#pragma once

#include "base/pushes.h"

namespace brook::detail {

/// Binds each vout's hidden parameters and runs the launch. If the room for items runs out, it
/// undoes the run and tries again with more.
Log runWithTickets(Backend &backend, Launch &launch);

} // namespace brook::detail
