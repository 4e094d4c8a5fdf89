// From a recipe to a kernel that can be launched like any other.
#pragma once

#include "codegen/fuse/Recipe.h"

namespace brcc::fusion {

/// Adds the kernel to `module`, which is empty, and fills in `fusion`, which must outlive it. Its
/// first parameters are the recipe's operands. Any constant after those must be given zero.
/// Throws LoweringFailure.
const ir::Kernel &compose(ir::Module &module, ir::Fusion &fusion, const Recipe &recipe);

/// The names of the calls, such as "multiply+sum" or "step*8".
std::string nameOf(const Recipe &recipe);

} // namespace brcc::fusion
