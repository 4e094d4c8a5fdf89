#include "codegen/lower/LaneRunner.h"
#include "codegen/passes/Passes.h"

#include <algorithm>

namespace brcc::lowering {

using namespace ir;

Expr countingLanes(const Number &first) {
  const Scalar scalar = first.expr.type.scalar;
  Expr numbers = node(Op::Construct, Type(scalar, laneCount));
  for (unsigned lane = 0; lane < laneCount; ++lane)
    numbers.operands.push_back(integer(scalar, lane));
  return binary(Op::Add, splat(first, laneCount), std::move(numbers));
}

std::vector<Expr> zeroLanes(Entry &entry, const std::string &name, const Type &type) {
  std::vector<Expr> vectors;
  for (ScalarAt member : scalarsOf(type))
    vectors.push_back(entry.variable(name + "_lanes", zero(Type(member.scalar, laneCount))));
  return vectors;
}

void LaneRunner::addRow(Position start) {
  start[0] = 0;
  Row &row = rows.emplace_back(Row{elements.locate(start)});
  for (unsigned stream : elements.streams()) {
    const Variable &each = *entry.parameters[stream];
    Number first = entry.let(each.name + "_row", row.start.places[stream].operands[0]);
    row.firsts.emplace(stream, first);
    // A long loop hides the cost of its stores.
    row.bypasses.emplace(stream, each.overwritten && entry.schedule.light
                                     ? entry.mayBypassCache(stream, first + column)
                                     : truth(false));
  }
}

void LaneRunner::runVector(const Function &body, const std::vector<Expr> &more) {
  columns = entry.variable("columns", countingLanes(column));
  std::vector<Expr> arguments;
  for (unsigned i = 0; i < entry.parameters.size(); ++i)
    if (isSameForAllElements(*entry.parameters[i]))
      arguments.push_back(entry.uniformArgument(i));
    else
      for (Row &row : rows)
        std::ranges::copy(row.values[i] = valuesOf(i, row), std::back_inserter(arguments));
  arguments.insert(arguments.end(), more.begin(), more.end());
  entry.call(body, std::move(arguments));
}

void LaneRunner::storeOutputs() {
  for (unsigned stream : elements.streams())
    for (const Row &row : rows)
      if (entry.parameters[stream]->isOutput())
        entry.storeLanes(stream, row.firsts.at(stream) + column, row.values.at(stream),
                         row.bypasses.at(stream));
}

std::vector<Expr> LaneRunner::valuesOf(unsigned parameter, Row &row) {
  const Variable &each = *entry.parameters[parameter];
  if (isPosition(each.role))
    return positionOf(sourceOf(*entry.kernel.function, parameter), row, each.type.scalar);
  std::vector<Expr> values = zeroLanes(entry, each.name, each.type);
  if (each.isInput() && !entry.schedule.dense)
    loadResized(parameter, row, values);
  else if (each.isInput() || (each.isOutput() && !each.overwritten))
    setAll(values, entry.lanesAt(parameter, row.firsts.at(parameter) + column));
  return values;
}

std::vector<Expr> LaneRunner::positionOf(unsigned source, const Row &row, Scalar scalar) const {
  auto resized = row.columns.find(source);
  const Position &at = row.start.positions[source];
  return {convert(resized == row.columns.end() ? columns : resized->second, scalar),
          at[1].as(scalar), at[2].as(scalar), at[3].as(scalar)};
}

void LaneRunner::setAll(const std::vector<Expr> &places, const std::vector<Expr> &values) {
  for (size_t i = 0; i < places.size(); ++i)
    entry.set(places[i], splat(values[i], laneCount));
}

void LaneRunner::loadResized(unsigned input, Row &row, const std::vector<Expr> &values) {
  const Number &first = row.firsts.at(input);
  Number extent = entry.extentOf(input, 0);
  const Expr &at = row.columns[input] =
      entry.variable(entry.parameters[input]->name + "_at", columns);
  auto loadOne = [&] {
    entry.set(at, zero(at.type));
    setAll(values, entry.lanesAt(input, first, 1));
  };
  auto gather = [&] {
    entry.set(at, elements.resizedLanes(input, column));
    setAll(values, entry.lanesAt(input, binary(Op::Add, splat(first, laneCount), at)));
  };
  entry.when(
      equal(extent, elements.shape(0)),
      [&] { setAll(values, entry.lanesAt(input, first + column)); },
      [&] { entry.when(equal(extent, 1), loadOne, gather); });
}

} // namespace brcc::lowering
