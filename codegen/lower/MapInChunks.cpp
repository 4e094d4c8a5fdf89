#include "codegen/lower/Elements.h"
#include "codegen/lower/Tasks.h"
#include "codegen/passes/Passes.h"
#include "support/Text.h"

#include <algorithm>

namespace brcc::lowering {
namespace {

using namespace ir;

/// Runs whole vectors of elements along the rows that run together.
class LaneRunner {
public:
  LaneRunner(Entry &entry, Elements &elements, Number column)
      : entry(entry), elements(elements), column(std::move(column)) {}

  void addRow(Position start) {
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

  /// The kernel in lanes takes a parameter for each scalar, as lanes::runInLanes says.
  void runVector() {
    Expr numbers = node(Op::Construct, Type(Scalar::Index, laneCount));
    for (unsigned lane = 0; lane < laneCount; ++lane)
      numbers.operands.push_back(Number(lane));
    columns =
        entry.variable("columns", binary(Op::Add, splat(column, laneCount), std::move(numbers)));

    std::vector<Expr> arguments;
    for (unsigned i = 0; i < entry.parameters.size(); ++i)
      if (isSameForAllElements(*entry.parameters[i]))
        arguments.push_back(entry.uniformArgument(i));
      else
        for (Row &row : rows)
          std::ranges::copy(row.values[i] = valuesOf(i, row), std::back_inserter(arguments));
    entry.call(*entry.bodies.together, std::move(arguments));
    for (unsigned stream : elements.streams())
      for (const Row &row : rows)
        if (entry.parameters[stream]->isOutput())
          entry.storeLanes(stream, row.firsts.at(stream) + column, row.values.at(stream),
                           row.bypasses.at(stream));
  }

private:
  /// Its maps are by parameter.
  struct Row {
    Element start;
    std::map<unsigned, Number> firsts, bypasses;
    std::map<unsigned, std::vector<Expr>> values;
    /// The columns that a resized input reads.
    std::map<unsigned, Expr> columns;
  };

  std::vector<Expr> valuesOf(unsigned parameter, Row &row) {
    const Variable &each = *entry.parameters[parameter];
    if (isPosition(each.role))
      return positionOf(sourceOf(*entry.kernel.function, parameter), row, each.type.scalar);
    std::vector<Expr> values;
    for (ScalarAt member : scalarsOf(each.type))
      values.push_back(entry.variable(each.name + "_lanes", zero(Type(member.scalar, laneCount))));
    if (each.isInput() && !entry.schedule.dense)
      loadResized(parameter, row, values);
    else if (each.isInput() || (each.isOutput() && !each.overwritten))
      setAll(values, entry.lanesAt(parameter, row.firsts.at(parameter) + column));
    return values;
  }

  std::vector<Expr> positionOf(unsigned source, const Row &row, Scalar scalar) const {
    auto resized = row.columns.find(source);
    const Position &at = row.start.positions[source];
    return {convert(resized == row.columns.end() ? columns : resized->second, scalar),
            at[1].as(scalar), at[2].as(scalar), at[3].as(scalar)};
  }

  void setAll(const std::vector<Expr> &places, const std::vector<Expr> &values) {
    for (size_t i = 0; i < places.size(); ++i)
      entry.set(places[i], splat(values[i], laneCount));
  }

  void loadResized(unsigned input, Row &row, const std::vector<Expr> &values) {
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

  Entry &entry;
  Elements &elements;
  Number column;
  Expr columns;
  std::vector<Row> rows;
};

} // namespace

void mapInChunks(Entry &entry) {
  const Schedule &schedule = entry.schedule;
  Elements elements(entry);
  Number columns =
      entry.argument("chunk_columns", [](const Step &step) { return step.chunkColumns; });
  Number rows = elements.height().is(1)
                    ? 1
                    : entry.argument("chunk_rows", [](const Step &step) { return step.chunkRows; });
  Number left = entry.let("left", entry.itemNumber(0) * columns);
  Number top = entry.let("top", elements.itemNumber(1) * rows);
  Number right = entry.let("right", elements.origin(0) + least(left + columns, elements.width()));
  Number bottom = rows.is(1) ? 1 : entry.let("bottom", least(top + rows, elements.height()));
  Position corner = elements.positionAt(left, 0, elements.itemNumber(2));
  auto inRow = [&](const Number &column, const Number &row) {
    return Position{column, corner[1] + row, corner[2], corner[3]};
  };

  entry.loop("row", top, bottom, schedule.rows, [&](const Number &row) {
    Number column = entry.variable("column", corner[0]);
    if (schedule.lanes > 1) {
      LaneRunner lanes(entry, elements, column);
      // At the bottom of a chunk, the last row is repeated.
      for (unsigned down = 0; down < schedule.rows; ++down)
        lanes.addRow(inRow(0, down == 0 ? row : entry.let("lower", least(row + down, bottom - 1))));
      entry.loopWhile(column + laneCount <= right, [&] {
        lanes.runVector();
        entry.set(column, column + laneCount);
      });
    }
    entry.loop("down", schedule.rows == 1 ? 1 : least(schedule.rows, bottom - row),
               [&](const Number &down) {
                 entry.loop("x", column, right, 1,
                            [&](const Number &x) { elements.runAt(inRow(x, row + down)); });
               });
  });
  if (schedule.lanes > 1)
    entry.emit(statement(Stmt::Kind::FlushStores));
}

} // namespace brcc::lowering
