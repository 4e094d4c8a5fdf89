#include "codegen/lower/Producer.h"

#include <algorithm>

namespace brcc::lowering {

using namespace ir;

std::vector<unsigned> Producer::streams() const {
  std::vector<unsigned> operands(loads.size());
  std::ranges::transform(loads, operands.begin(), [&](unsigned value) { return operandOf(value); });
  return operands;
}

Value Producer::compute(Cell &cell) {
  calls.runStage(0, false, cell);
  const Fusion::Call &fold = calls.fusion.calls.back();
  const Value &input = cell.values.at(fold.linkOf(Role::Input).from);
  return cell.inLanes ? input
                      : Value{calls.converted(input[0], fold.function->find(Role::Input)->type)};
}

Expr Producer::element(const Number &number) {
  Cell cell;
  for (unsigned value : loads)
    cell.values[value] =
        calls.saved(calls.nameOf(value), {entry.element(operandOf(value), number)});
  return compute(cell)[0];
}

Value Producer::run(const Number &first, unsigned count) {
  if (count == 1)
    return {element(first)};
  std::vector<Cell> cells(count);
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
  Cell cell{.inLanes = true};
  for (unsigned value : loads)
    cell.values[value] = calls.saved(calls.nameOf(value), entry.lanesAt(operandOf(value), first));
  return compute(cell);
}

} // namespace brcc::lowering
