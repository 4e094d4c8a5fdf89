#include "codegen/lower/PanelTile.h"
#include "codegen/lower/Tasks.h"
#include "codegen/passes/Passes.h"
#include "support/Text.h"

namespace brcc::lowering {

using namespace ir;

PanelTile::PanelTile(Entry &entry, const Panels &panels)
    : entry(entry), schedule(entry.schedule), panels(panels), elements(entry),
      sweeps(findSweeps(entry.arena, *entry.kernel.function)) {
  if (!sweeps.after)
    throw LoweringFailure("the kernel has nothing to put in panels");
  corner[0] = entry.let("left", workItem(WorkItemQuery::What::Group, 0) * panels.columns);
  corner[panels.axis] = entry.let("top", elements.itemNumber(1) * panels.rows);
  width = entry.let("width", least(elements.width() - corner[0], panels.columns));
  height =
      entry.let("height", least(elements.extent(panels.axis) - corner[panels.axis], panels.rows));
  const unsigned lower = panels.axis == 1 ? 2 : 1, upper = panels.axis == 3 ? 2 : 3;
  corner[lower] = elements.itemNumber(2) % elements.extent(lower);
  corner[upper] = elements.itemNumber(2) / elements.extent(lower);
  for (unsigned axis = 0; axis < 4; ++axis)
    corner[axis] = entry.let(cat("corner_", "xyzw"[axis]), elements.origin(axis) + corner[axis]);

  // A formula may pass part of a constant by reference, so that must be a private copy.
  for (unsigned i = 0; i < entry.parameters.size(); ++i)
    if (const Variable &each = *entry.parameters[i]; isSameForAllElements(each) && !each.writable)
      uniforms[&each] = each.isIndexed() ? entry.uniformArgument(i)
                                         : entry.variable(each.name, entry.uniformArgument(i));
}

Position PanelTile::positionAt(const Number &column, const Number &row) {
  Position at = corner;
  at[0] = at[0] + column;
  at[panels.axis] = at[panels.axis] + row;
  return at;
}

std::vector<Number> PanelTile::symbolsAt(const Number &column, const Number &row,
                                         const Number &turn) {
  std::vector<Number> values;
  for (const Number &coordinate : positionAt(column, row))
    values.push_back(coordinate.as(Scalar::Int));
  values.push_back(turn.as(Scalar::UInt));
  return values;
}

Expr PanelTile::valueOf(const Expr &formula, const std::vector<Number> &symbols) const {
  Substitution values = uniforms;
  for (size_t i = 0; i < symbols.size(); ++i)
    values[sweeps.symbols[i]] = symbols[i];
  return substituted(formula, values);
}

std::vector<Expr> PanelTile::constantsAndGathers() const {
  std::vector<Expr> arguments;
  for (const Variable *each : entry.parameters)
    if (auto found = uniforms.find(each); found != uniforms.end())
      arguments.push_back(found->second);
  return arguments;
}

std::vector<PanelLayout> PanelTile::layoutsOf(const Sweep &sweep) const {
  unsigned number = 0;
  for (const Sweep *earlier = sweeps.each.data(); earlier != &sweep; ++earlier)
    number += earlier->operands.size();
  std::vector<PanelLayout> layouts;
  layouts.reserve(sweep.operands.size());
  for (const SweepOperand &operand : sweep.operands)
    layouts.emplace_back(sweep, operand, number++, schedule);
  return layouts;
}

const Function &PanelTile::optimised(const Function &part) const {
  requireSound("cut into sweeps", {&part});
  return *runPipeline(entry.arena, {&part}, {.optimised = true}).element;
}

void mapWith(Entry &entry, const Panels &panels) {
  PanelTile tile(entry, panels);
  entry.schedule.group > 0 ? mapWithGroupPanels(tile) : mapWithPackedPanels(tile);
}

} // namespace brcc::lowering
