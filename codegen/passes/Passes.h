// Each pass takes a function and gives a new one; the functions that it calls go through it too.
#pragma once

#include "ir/IR.h"

#include <functional>
#include <unordered_map>

namespace brcc {

/// Applies a rewrite to a function and all that it calls, each once. What it leaves alone is
/// shared.
class Pass {
public:
  /// Returns whether it changed the body.
  using Rewrite = std::function<bool(ir::Function &)>;

  Pass(ir::Module &module, Rewrite rewrite) : module(module), rewrite(std::move(rewrite)) {}
  const ir::Function &operator()(const ir::Function &function);

private:
  ir::Module &module;
  Rewrite rewrite;
  std::unordered_map<const ir::Function *, const ir::Function *> done;
};

/// Gives each kernel its `checked` function, which reports bad indices, divisions by zero, new
/// NaNs, colliding scatters and endless loops. The same module always gets the same sites.
void addChecks(ir::Module &module);

/// The kernel with the bodies of the functions that it passes a gather or scatter, where it is
/// small enough and they return only from outside loops.
const ir::Function &inlineGatherCalls(ir::Module &module, const ir::Function &kernel);

/// Drops each clamp, overflow guard and division guard that the ranges of its operands prove idle,
/// and divides small numbers by multiplying.
bool removeIdleGuards(ir::Function &function);

/// Adds up uchar4 values two components at a time, where the sum stays small.
bool packByteSums(ir::Module &module, ir::Function &function);

/// Marks loops with a small, fixed number of turns for unrolling.
bool unrollShortLoops(ir::Function &function);

/// Gives a counted loop a second copy without its counter's clamps, behind one test of the range.
bool splitClampedLoops(ir::Function &function);

struct Jammed {
  /// Each parameter that is not the same for all elements is repeated, once for each row.
  const ir::Function *function = nullptr;
  /// The rows share whole loads.
  bool sharesLoads = false;
};

/// The kernel for several rows at once, if they can share a loop over a gather.
Jammed unrollAndJam(ir::Module &module, const ir::Function &kernel, unsigned rows);

inline bool isSameForAllElements(const ir::Variable &parameter) {
  return parameter.role == ir::Role::Constant || parameter.isIndexed();
}

} // namespace brcc
