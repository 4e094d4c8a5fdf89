// Cuts a kernel at its loops over gathers, so that a tile of elements can take each turn together.
#pragma once

#include "codegen/analysis/Definitions.h"

namespace brcc {

/// A value that a turn gathers. Any work-item can fetch it for any element and turn.
struct SweepOperand {
  /// A formula.
  ir::Expr value;
  /// A bit for each symbol that it depends on.
  unsigned symbols;
  /// The symbol whose neighbouring values read neighbouring memory.
  unsigned along;
  /// The part of the formula that decides that, and its gather.
  ir::Expr access;
  const ir::Variable *gather;
  /// What takes it in the function `turn`.
  const ir::Variable *parameter;

  bool follows(unsigned symbol) const { return (symbols >> symbol & 1) != 0; }
};

/// What an element keeps from one turn to the next. It is zero until `before` sets it.
struct SweepState {
  /// An output of `before`, and of `turn` if that changes it; otherwise an input there.
  const ir::Variable *parameter;
  /// Those that change are the sweep's results.
  bool changes;
};

/// One loop. The kernel has no effect before it, so that part can run again for each later one.
struct Sweep {
  ir::Range range;
  std::vector<SweepOperand> operands;
  std::vector<SweepState> state;
  /// Takes the kernel's parameters, the results of earlier sweeps, and the state, which it sets.
  const ir::Function *before = nullptr;
  /// Takes the kernel's constants and gathers, a position, the turn, the state and the operands.
  /// It ends for any element, even one outside the launch. If it is null there is no loop, but one
  /// turn whose results are its operands.
  const ir::Function *turn = nullptr;
  /// A formula for a uint. If there is none, the sweep is ragged: an element's turns are the values
  /// between two longs of its state, modulo 2^32.
  std::optional<ir::Expr> turns;
  unsigned first = 0, end = 0;
  /// An int of the state that is 1 for the elements that come to the loop, if some may not.
  std::optional<unsigned> reached;
  /// Whether `reached` can be 0 inside the launch.
  bool isConditional = false;
};

struct Sweeps {
  Symbols symbols{};
  std::vector<Sweep> each;
  /// The whole kernel. After its own parameters, it takes the results of all sweeps.
  const ir::Function *after = nullptr;
  /// The first loop over a gather that is no sweep, and why, as a clause for users.
  ir::Range refused;
  const char *refusal = nullptr;
};

/// The kernel is a map without groups or reports. The functions are not yet optimised.
Sweeps findSweeps(ir::Module &module, const ir::Function &kernel);

/// Works out an operand from the kernel's constants and gathers, and then the symbols, which it
/// takes as ints. Symbol `inLanes` is the x of a position instead. Its last parameter is the
/// output.
const ir::Function &fetcherOf(ir::Module &module, const ir::Function &kernel,
                              const Symbols &symbols, const SweepOperand &operand,
                              unsigned inLanes);

} // namespace brcc
