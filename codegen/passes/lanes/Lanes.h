// Runs a kernel on several adjacent elements at once, one in each lane of a vector.
//
//   flatten    inlines calls, splits vectors and structs into scalars, and makes every jump a Leave
//   variance   finds what differs between lanes, and which jumps only some lanes take
//   widen      turns that into vectors, and divergent control flow into masks
#pragma once

#include "codegen/analysis/Variance.h"

namespace brcc::lanes {

constexpr unsigned count = ir::laneCount;

/// The kernel in lanes, or null if it is too large, or needs a group, an atomic or the log.
/// Constants, gathers and scatters stay as they are. Every other parameter becomes one for each of
/// its scalars, in the order of scalarsOf, with the original as its `source`.
const ir::Function *runInLanes(ir::Module &module, const ir::Function &kernel);

/// False if a loop does little but gather from scattered places, which lanes only slow down.
bool paysOff(const ir::Function &inLanes);

/// Gives nothing if the result would be too large.
std::optional<ir::Function> flatten(ir::Module &module, const ir::Function &kernel);

ir::Function widen(ir::Module &module, const ir::Function &flat, const Variances &variances);

} // namespace brcc::lanes
