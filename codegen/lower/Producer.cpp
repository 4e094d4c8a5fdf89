#include "codegen/lower/Producer.h"
#include "codegen/lower/LaneRunner.h"
#include "codegen/lower/Stages.h"

#include <algorithm>

namespace brcc::lowering {

using namespace ir;

std::vector<unsigned> Producer::streams() const {
  std::vector<unsigned> operands(loads.size());
  std::ranges::transform(loads, operands.begin(), [&](unsigned value) { return operandOf(value); });
  return operands;
}

Cell Producer::cellAt(const Number &number) {
  return calls.fusion.footprint.usesPosition ? Cell{.at = positionOf(entry, number)} : Cell{};
}

Value Producer::compute(Cell &cell) {
  calls.runStage(0, false, cell);
  const Fusion::Call &fold = calls.fusion.calls.back();
  const Value &input = cell.values.at(fold.linkOf(Role::Input).from);
  return cell.inLanes ? input
                      : Value{calls.converted(input[0], fold.function->find(Role::Input)->type)};
}

Expr Producer::element(const Number &number) {
  Cell cell = cellAt(number);
  for (unsigned value : loads)
    cell.values[value] =
        calls.saved(calls.nameOf(value), {entry.element(operandOf(value), number)});
  return compute(cell)[0];
}

Value Producer::run(const Number &first, unsigned count) {
  if (count == 1)
    return {element(first)};
  std::vector<Cell> cells;
  cells.reserve(count);
  for (unsigned i = 0; i < count; ++i)
    cells.push_back(cellAt(first + i));
  for (unsigned value : loads) {
    Expr loaded = entry.loadRun(operandOf(value), first, count);
    for (unsigned i = 0; i < count; ++i)
      cells[i].values[value] = {ir::element(loaded, Number(i))};
  }
  Value elements;
  for (Cell &cell : cells)
    elements.push_back(compute(cell)[0]);
  return elements;
}

Value Producer::lanes(const Number &first) {
  Cell cell = cellAt(first);
  auto together = [&] {
    cell.inLanes = true;
    for (unsigned value : loads)
      cell.values[value] = calls.saved(calls.nameOf(value), entry.lanesAt(operandOf(value), first));
    return compute(cell);
  };
  if (!calls.fusion.footprint.usesPosition)
    return together();
  // Lanes that can tell their position must lie in one row.
  const Type &type = calls.fusion.calls.back().function->find(Role::Input)->type;
  const Value lanes = zeroLanes(entry, "computed", type);
  auto take = [&](const Value &value) {
    for (size_t i = 0; i < lanes.size(); ++i)
      entry.set(lanes[i], value[i]);
  };
  entry.when(
      cell.at[0] + laneCount <= extentOf(entry, 0), [&] { take(together()); },
      [&] {
        const SplitArray singles(entry, "singles", type, laneCount);
        entry.loop("lane", laneCount,
                   [&](const Number &lane) { singles.store(lane, element(first + lane)); });
        take(singles.lanesAt(0));
      });
  return lanes;
}

} // namespace brcc::lowering
