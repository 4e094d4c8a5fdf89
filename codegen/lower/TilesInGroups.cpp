// Each member of a group keeps the values of its cells of the frame in registers, through all
// stages. Before a stage, it shows the others those that they will read, in local memory. Every
// stage runs on the whole frame: what is wrong at its border moves inwards, but never reaches the
// tile.
#include "codegen/lower/Stages.h"

#include <algorithm>

namespace brcc::lowering {
namespace {

using namespace ir;
using What = WorkItemQuery::What;

class FrameRunner {
public:
  FrameRunner(Entry &entry, const StagedTiles &way)
      : entry(entry), way(way), calls(entry), fusion(calls.fusion), plane(entry),
        rim(fusion.footprint.rims[0]), frame{way.across * way.columns, way.down * way.rows},
        cells(size_t{way.columns} * way.rows) {
    entry.requireGroup({way.across * way.down, 1, 1});
    Number member = entry.let("member", workItem(What::InGroup, 0));
    own = {entry.let("column", member % way.across),
           entry.let("row", member / way.across * way.rows)};
    corner = {entry.let("left", workItem(What::Group, 0) * way.width - rim[0]),
              entry.let("top", entry.itemNumber(1) * way.height - rim[1])};
    std::vector<Number> xs, ys;
    xs.reserve(way.columns);
    ys.reserve(way.rows);
    for (unsigned i = 0; i < way.columns; ++i)
      xs.push_back(entry.let("at_x", plane.inside(0, corner[0] + own[0] + i * way.across)));
    for (unsigned i = 0; i < way.rows; ++i)
      ys.push_back(entry.let("at_y", plane.inside(1, corner[1] + own[1] + i)));
    for (size_t i = 0; i < cells.size(); ++i)
      cells[i].at = plane.positionAt(xs[i / way.rows], ys[i % way.rows]);
  }

  void run() {
    for (unsigned stage = 0; stage < fusion.stages(); ++stage) {
      show(stage);
      for (unsigned value : calls.loadedIn(stage, false))
        for (Cell &cell : cells)
          cell.values[value] =
              calls.saved(calls.nameOf(value), {elementOf(fusion.values[value].loaded, cell)});
      for (size_t i = 0; i < cells.size(); ++i)
        calls.runStage(stage, false, cells[i],
                       [&](const Fusion::Link &link) { return sample(link, placeOf(i)); });
    }
    const std::array<unsigned, 2> tile{way.width, way.height};
    for (size_t i = 0; i < cells.size(); ++i) {
      Number isInTile = truth(true);
      for (unsigned axis = 0; axis < 2; ++axis) {
        Number cell = own[axis] + placeOf(i)[axis];
        isInTile = isInTile && cell >= rim[axis] && cell < rim[axis] + tile[axis] &&
                   corner[axis] + cell < plane.extent[axis];
      }
      entry.when(isInTile, [&] {
        for (unsigned value : calls.stored(false))
          entry.set(elementOf(fusion.values[value].stored, cells[i]), cells[i].values.at(value)[0]);
      });
    }
  }

private:
  /// From the member's first cell.
  Fusion::Offset placeOf(size_t cell) const {
    return {static_cast<int>(cell / way.rows * way.across), static_cast<int>(cell % way.rows)};
  }

  Expr elementOf(unsigned operand, const Cell &cell) const {
    return entry.element(operand, plane.startOf(cell.at[1]) + cell.at[0]);
  }

  /// Writes the values that this stage reads of neighbours.
  void show(unsigned stage) {
    // Others may still be reading what the last stage showed.
    if (way.alternates)
      shownBefore = shown;
    else if (!shown.empty())
      entry.localBarrier();
    shown.clear();
    samples.clear();
    for (const Fusion::Call &call : fusion.calls)
      for (const Fusion::Link &link : call.links)
        if (call.stage == stage && link.offset != Fusion::Offset{} && !shown.contains(link.from))
          shown.emplace(link.from, freeArrayOf(calls.typeOf(link.from)));
    for (auto [value, array] : shown)
      for (size_t i = 0; i < cells.size(); ++i) {
        auto [x, y] = placeOf(i);
        entry.set(element(arrays[array], own[1] * frame[0] + own[0] + (y * frame[0] + x)),
                  cells[i].values.at(value)[0]);
      }
    if (!shown.empty())
      entry.localBarrier();
  }

  size_t freeArrayOf(const Type &type) {
    for (size_t i = 0; i < arrays.size(); ++i) {
      auto holds = [&](const auto &each) { return each.second == i; };
      if (arrays[i].type.element() == type && std::ranges::none_of(shown, holds) &&
          std::ranges::none_of(shownBefore, holds))
        return i;
    }
    arrays.push_back(entry.unset("frame", type, frame[0] * frame[1], Space::Group));
    return arrays.size() - 1;
  }

  /// The part of an index for the cell so far from the member's first. It stays in the frame.
  const Number &indexAlong(unsigned axis, int distance) {
    auto known = indices[axis].find(distance);
    if (known != indices[axis].end())
      return known->second;
    Number cell = own[axis] + distance;
    if (!plane.wraps[axis])
      cell = plane.inside(axis, corner[axis] + cell) - corner[axis];
    cell = clamp(cell, Number(frame[axis]));
    return indices[axis]
        .emplace(distance, entry.let("index", cell * (axis == 0 ? 1 : frame[0])))
        .first->second;
  }

  Value sample(const Fusion::Link &link, Fusion::Offset place) {
    place = {place[0] + link.offset[0], place[1] + link.offset[1]};
    Value &value = samples[{link.from, place}];
    if (value.empty())
      value = calls.saved(calls.nameOf(link.from) + "_near",
                          {element(arrays[shown.at(link.from)],
                                   indexAlong(1, place[1]) + indexAlong(0, place[0]))});
    return value;
  }

  Entry &entry;
  const StagedTiles &way;
  FusedCalls calls;
  const Fusion &fusion;
  const Plane plane;
  const Fusion::Offset rim;
  const std::array<unsigned, 2> frame;
  /// The position of the frame's first cell, and the member's first cell in the frame.
  std::array<Number, 2> corner{0, 0}, own{0, 0};
  std::vector<Cell> cells;
  std::vector<Expr> arrays;
  std::array<std::map<int, Number>, 2> indices;
  // Of the current stage: the array of each value, and the samples that have been read.
  std::map<unsigned, size_t> shown, shownBefore;
  std::map<std::pair<unsigned, Fusion::Offset>, Value> samples;
};

} // namespace

void runTilesInGroups(Entry &entry, const StagedTiles &way) { FrameRunner(entry, way).run(); }

} // namespace brcc::lowering
