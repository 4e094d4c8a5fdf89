// Finds the operands of a sweep.
#pragma once

#include "codegen/passes/Sweeps.h"

namespace brcc {

/// Replaces with parameters the largest parts of a turn that gather for it alone. Those that differ
/// in which elements share them stay apart. `formulas` are those at the start of the turn.
std::vector<SweepOperand> hoistOperands(ir::Module &module, ir::Block &turn, Definitions formulas,
                                        const Symbols &symbols);

/// The same for the gathers of a whole kernel that neighbours in x read far apart, and neighbours
/// along another axis side by side.
std::vector<SweepOperand> hoistCrossings(ir::Module &module, ir::Block &body, Definitions formulas,
                                         const Symbols &symbols);

} // namespace brcc
