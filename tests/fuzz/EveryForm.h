#pragma once

#include "ir/IR.h"

namespace brcc {

/// One program of the forms that the runtime may choose for the module's kernels, on CPUs and GPUs.
/// Any number will do for `candidate`, which picks among those that a tuner would time. Throws
/// LoweringFailure.
std::string everyFormOf(const ir::Module &module, bool wide, size_t candidate);

} // namespace brcc
