#pragma once

#include "ir/IR.h"

namespace brcc {

/// Takes the minimum or maximum of two small integers in their own type, where the result returns
/// to it. Drivers leave such vectors four times as wide.
bool narrowExtremes(ir::Function &function);

} // namespace brcc
