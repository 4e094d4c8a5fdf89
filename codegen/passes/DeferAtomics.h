// Lets a kernel with atomics run in lanes: it only says what they would do.
#pragma once

#include "ir/IR.h"
#include "support/Geometry.h"

#include <map>

namespace brcc {

struct DeferredAtomics {
  /// The kernel in lanes, or null if an atomic is in a loop or is on another scatter. It has two
  /// more outputs for each atomic: an int for its bin, and its operand. The bins of a table count
  /// row by row, and an atomic that does not happen gets the one past the last.
  const ir::Function *inLanes = nullptr;
  /// As they were.
  std::vector<ir::Stmt> atomics;
};

/// `tables` gives extents, by parameter, that are at least those of the scatter.
DeferredAtomics deferAtomics(ir::Module &module, const ir::Function &kernel,
                             const std::map<unsigned, geometry::Shape> &tables);

} // namespace brcc
