#pragma once

#include "ir/IR.h"

namespace brcc {

/// One program of the forms that the runtime may choose for the module's kernels, on CPUs and GPUs.
/// Throws LoweringFailure.
std::string everyFormOf(const ir::Module &module, bool wide);

} // namespace brcc
