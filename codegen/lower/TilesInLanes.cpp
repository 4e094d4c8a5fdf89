// One work-item moves down a tile and its rim. At each turn every stage runs one row, each as far
// behind the one before as it reads ahead. So a value needs only a ring of a few rows, which stays
// in the cache, and the loads and stores overlap with the work. A row's first and last vectors
// overlap their neighbours, so every lane is a real element.
#include "codegen/lower/Stages.h"

namespace brcc::lowering {
namespace {

using namespace ir;

/// The columns on the left of a tile: a vector that wraps round, and the edge repeated beyond it.
constexpr unsigned margin = 2 * laneCount;

Number greatest(const Number &a, const Number &b) { return ir::apply("$max", {a, b}); }

class TileRunner {
public:
  TileRunner(Entry &entry, const StagedTiles &way)
      : entry(entry), calls(entry), fusion(calls.fusion), rims(fusion.footprint.rims), plane(entry),
        stride(way.width + 2 * margin + laneCount),
        left(entry.let("left", entry.itemNumber(0) * way.width)),
        right(entry.let("right", choose(left + (way.width + laneCount) > plane.extent[0],
                                        plane.extent[0], left + way.width))),
        top(entry.let("top", entry.itemNumber(1) * way.height)),
        bottom(entry.let("bottom", least(top + way.height, plane.extent[1]))) {
    for (unsigned i = 0; i < fusion.values.size(); ++i)
      if (fusion.values[i].lastStage > fusion.values[i].stage)
        rings.try_emplace(i, entry, calls.nameOf(i) + "_rows", calls.typeOf(i), stride * rowsOf(i));
  }

  void run() {
    entry.loop("turn", top - rims[0][1], bottom + rims[0][1], 1, [&](const Number &turn) {
      for (unsigned stage = 0; stage < fusion.stages(); ++stage) {
        Number row = entry.let("row", turn - (rims[0][1] - rims[stage][1]));
        Number isNeeded = row >= top - rims[stage][1];
        if (!plane.wraps[1])
          isNeeded = isNeeded && row >= 0 && row < plane.extent[1];
        entry.when(isNeeded, [&] { runRow(stage, row); });
      }
    });
    entry.emit(statement(Stmt::Kind::FlushStores));
  }

private:
  unsigned rowsOf(unsigned value) const { return fusion.footprint.rowsOf(fusion.values[value]); }

  /// Finds where the current row, and those near it, start in the rings that the stage uses.
  void findStarts(unsigned stage, const Number &row) {
    starts.clear();
    auto find = [&](unsigned value, int down) {
      if (!rings.contains(value) || starts.contains({value, down}))
        return;
      Number near = plane.wraps[1] || down == 0 ? row + down : plane.inside(1, row + down);
      starts.emplace(std::pair(value, down),
                     entry.let("row_start", (near & (rowsOf(value) - 1)) * stride + margin - left));
    };
    for (const auto &[value, ring] : rings)
      if (fusion.values[value].stage <= stage && stage <= fusion.values[value].lastStage)
        find(value, 0);
    for (const Fusion::Call &call : fusion.calls)
      for (const Fusion::Link &link : call.links)
        if (call.stage == stage)
          find(link.from, link.offset[1]);
  }

  void runRow(unsigned stage, const Number &row) {
    const Number &width = plane.extent[0];
    const int rim = rims[stage][0];
    Number y = plane.wraps[1] ? entry.let("at_y", plane.inside(1, row)) : row;
    findStarts(stage, row);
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
    Number start = entry.let("start", plane.startOf(y)), last = entry.let("last", end - laneCount);
    std::map<unsigned, Number> bypasses;
    if (stage + 1 == fusion.stages())
      for (unsigned value : calls.stored(false))
        bypasses.emplace(value, entry.mayBypassCache(fusion.values[value].stored, start + first));
    entry.loop("column", first & -int{laneCount}, end, laneCount, [&](const Number &column) {
      Number x =
          entry.let("at_x", least(rims[stage][0] == 0 ? column : greatest(column, first), last));
      Cell cell{true, plane.positionAt(x, y)};
      auto fetch = [&](const Fusion::Link &link) {
        return rings.at(link.from).lanesAt(starts.at({link.from, link.offset[1]}) + x + shift +
                                           link.offset[0]);
      };
      for (unsigned value : calls.loadedIn(stage, false)) {
        unsigned operand = fusion.values[value].loaded;
        entry.prefetch(operand, start + x, laneCount, plane.extent[0] * calls.typeOf(value).size());
        cell.values[value] = calls.saved(calls.nameOf(value), entry.lanesAt(operand, start + x));
      }
      calls.runStage(stage, false, cell, fetch);
      for (const auto &[number, value] : cell.values)
        if (rings.contains(number))
          rings.at(number).storeLanes(starts.at({number, 0}) + x + shift, value);
      for (const auto &[value, mayBypass] : bypasses)
        entry.storeLanes(fusion.values[value].stored, start + x,
                         rings.contains(value) ? fetch({.from = value}) : cell.values.at(value),
                         mayBypass && equal(x, column));
    });
  }

  /// Fills a vector past each edge of the plane, or past what wraps round there, with the last
  /// cell.
  void repeatEdges(unsigned stage, unsigned beyond) {
    const Number &width = plane.extent[0];
    auto repeat = [&](const Number &edge, const Number &first) {
      for (const auto &[value, ring] : rings) {
        if (fusion.values[value].stage != stage)
          continue;
        const Number &start = starts.at({value, 0});
        Value lanes = scalarsIn(ring.valueAt(start + edge));
        for (Expr &scalar : lanes)
          scalar = splat(std::move(scalar), laneCount);
        ring.storeLanes(start + first, lanes);
      }
    };
    const int outermost = -static_cast<int>(beyond);
    entry.when(equal(left, 0), [&] { repeat(outermost, outermost - int{laneCount}); });
    entry.when(equal(right, width), [&] { repeat(width + beyond - 1, width + beyond); });
  }

  Entry &entry;
  FusedCalls calls;
  const Fusion &fusion;
  const std::vector<Fusion::Offset> &rims;
  const Plane plane;
  const unsigned stride;
  /// Of the tile.
  const Number left, right, top, bottom;
  /// By value.
  std::map<unsigned, SplitArray> rings;
  /// By value and distance in y: added to a column, it gives an index in the ring.
  std::map<std::pair<unsigned, int>, Number> starts;
};

} // namespace

void runTilesInLanes(Entry &entry, const StagedTiles &way) { TileRunner(entry, way).run(); }

} // namespace brcc::lowering
