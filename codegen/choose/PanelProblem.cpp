#include "codegen/choose/PanelShapes.h"
#include "codegen/passes/Rewrite.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {
namespace {

using namespace geometry;

/// Fewer columns or rows than this share too little.
constexpr Word fewestSharing = 4;

const View &viewOf(const PanelProblem &problem, const SweepOperand &operand) {
  return problem.situation.work->views[problem.kernel.function->numberOf(operand.gather)];
}

/// If its bound is not known, a loop is taken to read each element of its gathers once.
double turnsOf(const PanelProblem &problem, const Sweep &sweep) {
  Substitution known;
  for (auto [number, value] : problem.situation.work->loopBounds) {
    const ir::Variable *constant = problem.kernel.function->parameters[number];
    known[constant] = ir::number(constant->type, static_cast<double>(value));
  }
  if (auto turns = sweep.turns ? ir::constantValue(substituted(*sweep.turns, known)) : std::nullopt)
    return static_cast<double>(turns->integer);
  double most = 1;
  for (const SweepOperand &operand : sweep.operands) {
    auto each = static_cast<double>(countOf(viewOf(problem, operand)));
    for (unsigned axis = 0; axis < 4; ++axis)
      if (operand.follows(axis) || (axis == 0 && !sweep.turns))
        each /= static_cast<double>(problem.situation.extent[axis]);
    most = std::max(most, each);
  }
  return most;
}

} // namespace

PanelProblem::PanelProblem(const ir::Kernel &kernel, const Sweeps &sweeps,
                           const Situation &situation, const Target &target, const Schedule &base)
    : kernel(kernel), sweeps(sweeps), situation(situation), target(target), base(base) {
  for (const Sweep &sweep : sweeps.each) {
    for (const SweepOperand &operand : sweep.operands)
      operands.push_back(&operand);
    for (const SweepState &each : sweep.state) {
      stateBytes += std::max<uint64_t>(each.parameter->type.size(), 4);
      for (ir::ScalarAt member : ir::scalarsOf(each.parameter->type))
        widestState = std::max<uint64_t>(widestState, ir::sizeOf(member.scalar));
    }
    isRagged |= !sweep.turns;
    turns = std::max(turns, turnsOf(*this, sweep));
    // About one node in five is an operation.
    if (sweep.turn)
      operations = std::max(operations, static_cast<double>(sweep.turn->effects.size) / 5);
  }
}

std::optional<unsigned> PanelProblem::sharedAxis() const {
  std::optional<unsigned> best;
  for (unsigned axis = 1; axis < 4 && sweeps.each[0].turn; ++axis) {
    auto followsOnly = [&](unsigned one, unsigned other) {
      return std::ranges::any_of(operands, [&](const SweepOperand *each) {
        return each->follows(one) && !each->follows(other);
      });
    };
    if (std::min(situation.extent[0], situation.extent[axis]) >= fewestSharing &&
        followsOnly(0, axis) && followsOnly(axis, 0) &&
        (!best || situation.extent[axis] > situation.extent[*best]))
      best = axis;
  }
  return best;
}

std::optional<unsigned> PanelProblem::crossingAxis() const {
  for (const SweepOperand *each : operands)
    if (each->follows(0) && each->along != 0 && each->along != turnSymbol &&
        situation.extent[each->along] > 1 && situation.extent[0] > 1)
      return each->along;
  return {};
}

bool PanelProblem::hasOwnOperandAlong(unsigned symbol) const {
  const unsigned fastest = situation.extent[0] > 1 ? 0 : 1;
  return std::ranges::any_of(operands, [&](const SweepOperand *each) {
    return each->follows(fastest) && each->along == symbol;
  });
}

double PanelProblem::operandBytes(unsigned axis, unsigned columns, unsigned rows) const {
  double bytes = 0;
  for (const SweepOperand *each : operands)
    bytes += static_cast<double>(each->value.type.sizeOnDevice()) *
             (each->follows(0) ? columns : 1) * (each->follows(axis) ? rows : 1);
  return bytes;
}

unsigned PanelProblem::alignedOperands() const {
  constexpr Word widestLoad = 16;
  unsigned aligned = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    const View &view = viewOf(*this, *operands[i]);
    Word starts = view.offset;
    for (unsigned axis = 1; axis < operands[i]->gather->rank; ++axis)
      starts |= view.stride[axis - 1];
    aligned |= starts * operands[i]->gather->type.size() % widestLoad == 0 ? 1U << i : 0;
  }
  return aligned;
}

double PanelProblem::tileCount(unsigned axis, unsigned columns, unsigned rows) const {
  const Shape &extent = situation.extent;
  const Word planes = countOf(extent) / extent[0] / extent[axis];
  return static_cast<double>(divideUp(extent[0], columns) * divideUp(extent[axis], rows) * planes);
}

} // namespace brcc
