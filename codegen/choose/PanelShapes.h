// Proposes tiles and panels for the sweeps of a kernel, and estimates their times.
#pragma once

#include "codegen/choose/Family.h"
#include "codegen/passes/Sweeps.h"

namespace brcc {

/// What the shapes depend on.
struct PanelProblem {
  PanelProblem(const ir::Kernel &kernel, const Sweeps &sweeps, const Situation &situation,
               const Target &target, const Schedule &base);

  /// The axis along which some operands are shared while others are shared along x, as in a
  /// product.
  std::optional<unsigned> sharedAxis() const;
  /// The axis along which an operand lies in memory, where neighbours in x read it far apart.
  std::optional<unsigned> crossingAxis() const;
  /// Whether an operand that differs between elements lies along this symbol.
  bool hasOwnOperandAlong(unsigned symbol) const;
  /// The bytes of one turn's operands for a tile.
  double operandBytes(unsigned axis, unsigned columns, unsigned rows) const;
  /// A bit for each operand whose gather has lines that start at aligned places.
  unsigned alignedOperands() const;
  double tileCount(unsigned axis, unsigned columns, unsigned rows) const;

  const ir::Kernel &kernel;
  const Sweeps &sweeps;
  const Situation &situation;
  const Target &target;
  const Schedule &base;
  std::vector<const SweepOperand *> operands;
  /// Of one element: its turns, which may be a guess, the operations of a turn, and the state of
  /// all sweeps.
  double turns = 1, operations = 1;
  uint64_t stateBytes = 0, widestState = 1;
  bool isRagged = false;
};

/// The best first. Some may not be legal.
std::vector<Candidate> groupPanelShapes(const PanelProblem &problem);
std::vector<Candidate> packedPanelShapes(const PanelProblem &problem);

} // namespace brcc
