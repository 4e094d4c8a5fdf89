// One work-item runs each stage over a tile and over as much of its rim as later stages need. The
// values wait in arrays that stay in the cache. A row's last vector overlaps the one before it, so
// every lane is a real element.
#include "codegen/lower/Stages.h"

namespace brcc::lowering {
namespace {

using namespace ir;

/// The columns on the left of a tile: a vector that wraps round, and the edge repeated beyond it.
constexpr unsigned margin = 2 * laneCount;

Number greatest(const Number &a, const Number &b) { return choose(a < b, b, a); }

class TileRunner {
public:
  TileRunner(Entry &entry, const StagedTiles &way)
      : entry(entry), calls(entry), fusion(calls.fusion), rims(fusion.footprint.rims), plane(entry),
        stride(way.width + 2 * margin + laneCount),
        arrays(entry, stride * (way.height + 2 * rims[0][1]),
               [&](unsigned value) {
                 return fusion.values[value].lastStage > fusion.values[value].stage;
               }),
        left(entry.let("left", entry.itemNumber(0) * way.width)),
        right(entry.let("right", choose(left + (way.width + laneCount) > plane.extent[0],
                                        plane.extent[0], left + way.width))),
        top(entry.let("top", entry.itemNumber(1) * way.height)),
        bottom(entry.let("bottom", least(top + way.height, plane.extent[1]))) {}

  void run() {
    for (unsigned stage = 0; stage < fusion.stages(); ++stage) {
      Number first = top - rims[stage][1], end = bottom + rims[stage][1];
      if (!plane.wraps[1]) {
        first = greatest(first, 0);
        end = least(end, plane.extent[1]);
      }
      entry.loop("row", first, entry.let("end", end), 1,
                 [&](const Number &row) { runRow(stage, row); });
    }
    entry.emit(statement(Stmt::Kind::FlushStores));
  }

private:
  bool isLast(unsigned stage) const { return stage + 1 == fusion.stages(); }

  /// Added to a column, it gives an index in an array.
  Number startOf(const Number &row) {
    return entry.let("row_start", (row - top + rims[0][1]) * stride + margin - left);
  }

  void runRow(unsigned stage, const Number &row) {
    const Number &width = plane.extent[0];
    const int rim = rims[stage][0];
    Number y = plane.wraps[1] ? entry.let("at_y", plane.inside(1, row)) : row;
    starts.clear();
    starts.emplace(0, startOf(row));
    for (const Fusion::Call &call : fusion.calls)
      for (const Fusion::Link &link : call.links)
        if (int down = link.offset[1]; call.stage == stage && !starts.contains(down))
          starts.emplace(down, startOf(plane.wraps[1] ? row + down : plane.inside(1, row + down)));
    Number first = entry.let("first", greatest(left - rim, 0)),
           end = entry.let("end", least(right + rim, width));
    const unsigned beyond = plane.wraps[0] && rim > 0 ? laneCount : 0;
    if (beyond == 0)
      runColumns(stage, y, first, end, 0);
    else
      // A vector on the left of the plane, the columns inside it, and a vector on its right.
      entry.loop("part", choose(equal(left, 0), 0, 1), choose(equal(right, width), 3, 2), 1,
                 [&](const Number &part) {
                   auto pick = [&](const Number &before, const Number &in, const Number &after) {
                     return entry.let("bound",
                                      choose(part < 1, before, choose(part < 2, in, after)));
                   };
                   runColumns(stage, y, pick(width - beyond, first, 0), pick(width, end, beyond),
                              entry.let("shift", (part - 1) * width));
                 });
    if (rim > 0)
      repeatEdges(stage, beyond);
  }

  /// The cells lie `shift` columns from their positions.
  void runColumns(unsigned stage, const Number &y, const Number &first, const Number &end,
                  const Number &shift) {
    Number start = entry.let("start", plane.startOf(y));
    std::map<unsigned, Number> bypasses;
    if (isLast(stage))
      for (unsigned value : calls.stored(false))
        bypasses.emplace(value, entry.mayBypassCache(fusion.values[value].stored, start + first));
    entry.loop("column", first, end, laneCount, [&](const Number &column) {
      Number x = entry.let("at_x", least(column, end - laneCount));
      Cell cell{true, plane.positionAt(x, y)};
      auto fetch = [&](const Fusion::Link &link) {
        return arrays[link.from].lanesAt(starts.at(link.offset[1]) + x + shift + link.offset[0]);
      };
      for (unsigned value : calls.loadedIn(stage, false)) {
        unsigned operand = fusion.values[value].loaded;
        entry.prefetch(operand, start + x, laneCount,
                       plane.extent[0] * (2 * calls.typeOf(value).size()));
        cell.values[value] = calls.saved(calls.nameOf(value), entry.lanesAt(operand, start + x));
      }
      calls.runStage(stage, false, cell, fetch);
      for (const auto &[number, value] : cell.values)
        if (arrays.holds(number))
          arrays[number].storeLanes(starts.at(0) + x + shift, value);
      for (const auto &[value, mayBypass] : bypasses)
        entry.storeLanes(fusion.values[value].stored, start + x,
                         arrays.holds(value) ? fetch({.from = value}) : cell.values.at(value),
                         mayBypass && equal(x, column));
    });
  }

  /// Fills a vector past each edge of the plane, or past what wraps round there, with the last
  /// cell.
  void repeatEdges(unsigned stage, unsigned beyond) {
    const Number &width = plane.extent[0];
    auto repeat = [&](const Number &edge, const Number &first) {
      for (unsigned value : calls.valuesWhere(
               false, [&](const Fusion::Value &each) { return each.stage == stage; })) {
        if (!arrays.holds(value))
          continue;
        Value lanes = scalarsIn(arrays[value].valueAt(starts.at(0) + edge));
        for (Expr &scalar : lanes)
          scalar = splat(std::move(scalar), laneCount);
        arrays[value].storeLanes(starts.at(0) + first, lanes);
      }
    };
    const int outermost = -static_cast<int>(beyond);
    entry.when(equal(left, 0), [&] { repeat(outermost, outermost - static_cast<int>(laneCount)); });
    entry.when(equal(right, width), [&] { repeat(width + beyond - 1, width + beyond); });
  }

  Entry &entry;
  FusedCalls calls;
  const Fusion &fusion;
  const std::vector<Fusion::Offset> &rims;
  const Plane plane;
  const unsigned stride;
  StageArrays arrays;
  /// Of the tile.
  const Number left, right, top, bottom;
  /// Of the current row and its neighbours, by their distance.
  std::map<int, Number> starts;
};

} // namespace

void runTilesInLanes(Entry &entry, const StagedTiles &way) { TileRunner(entry, way).run(); }

} // namespace brcc::lowering
