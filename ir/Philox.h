#pragma once

#include "ir/IR.h"

namespace brcc::ir {

/// Adds `uint4 philox(uint4 counter, uint2 key)`: Philox4x32-10, from Salmon, Moraes, Dror and
/// Shaw, "Parallel random numbers: as easy as 1, 2, 3".
const Function &addPhilox(Module &module);

} // namespace brcc::ir
