// Where paths meet after a barrier that a group may skip, PoCL copies the code for each path, and
// then sends all work-items the way of the first. These prepare code that it gets right.
#pragma once

#include "ir/IR.h"

namespace brcc {

/// Whether a branch or a jump can take a group past a barrier, or several loops have one.
bool hasTangledBarriers(const ir::Function &entry);

/// Where they are not tangled. A loop may take no turn, so one with a barrier gets another where
/// the two paths meet.
ir::Block withBarriersAfterLoops(ir::Block block);

/// Where they are, so that all waits can share one barrier: the entry point's body, with no
/// return, and with the bodies of the callees that have barriers. `arena` gets the new variables.
ir::Block withOwnBarriers(ir::Module &arena, const ir::Function &entry);

} // namespace brcc
