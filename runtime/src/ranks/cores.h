// How the ranks on one machine share it.
#pragma once

#include "ranks/team.h"

namespace brook::detail::ranks {

/// Confines this thread, and a CPU driver that is yet to be loaded, to the rank's share of the
/// cores. Returns the rank's number among those on its machine.
unsigned shareMachine(Team &team);

} // namespace brook::detail::ranks
