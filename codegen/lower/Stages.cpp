#include "codegen/lower/Stages.h"
#include "codegen/lower/Divisor.h"
#include "codegen/lower/Tasks.h"
#include "support/Text.h"

namespace brcc::lowering {

using namespace ir;

namespace {

Divisor divisorOf(Entry &entry, unsigned axis) {
  return {entry, cat("extent_", "xyzw"[axis]),
          [=](const Step &step) { return step.domain.extent[axis]; }};
}

} // namespace

void mapWith(Entry &entry, const StagedRows &rows) {
  entry.schedule.lanes > 1 ? runRowsInLanes(entry) : runRowsInGroups(entry, rows);
}

void mapWith(Entry &entry, const StagedTiles &tiles) {
  entry.schedule.lanes > 1 ? runTilesInLanes(entry, tiles) : runTilesInGroups(entry, tiles);
}

Number extentOf(Entry &entry, unsigned axis) { return divisorOf(entry, axis).value(); }

Position positionOf(Entry &entry, const Number &number) {
  Position at{0, 0, 0, entry.let("number", number)};
  for (unsigned axis = 0; axis < 3; ++axis) {
    Divisor extent = divisorOf(entry, axis);
    Number above = entry.let("above", extent.quotientOf(at[3]));
    at[axis] = entry.let(cat("at_", "xyz"[axis]), at[3] - above * extent.value());
    at[3] = above;
  }
  return at;
}

Plane::Plane(Entry &entry)
    : extent{extentOf(entry, 0), extentOf(entry, 1)}, wraps(entry.kernel.fusion->footprint.wraps),
      number(entry.let("plane", entry.itemNumber(2))),
      w(entry.let("at_w", divisorOf(entry, 2).quotientOf(number))),
      z(entry.let("at_z", number - w * extentOf(entry, 2))) {}

Number Plane::inside(unsigned axis, const Number &cell) const {
  const Number &size = extent[axis];
  return wraps[axis] ? (cell % size + size) % size : Number(clamp(cell, size));
}

StageArrays::StageArrays(Entry &entry, unsigned count,
                         const std::function<bool(unsigned)> &needsArray) {
  const Fusion &fusion = *entry.kernel.fusion;
  std::vector<unsigned> busyUntil;
  for (unsigned stage = 0; stage < fusion.stages(); ++stage)
    for (unsigned i = 0; i < fusion.values.size(); ++i) {
      const Fusion::Value &value = fusion.values[i];
      if (value.perRow || value.stage != stage || !needsArray(i))
        continue;
      size_t place = 0;
      while (place < arrays.size() &&
             (busyUntil[place] >= stage || arrays[place].type != value.model->type))
        ++place;
      if (place == arrays.size())
        arrays.emplace_back(entry, value.model->name + "_kept", value.model->type, count);
      busyUntil.resize(arrays.size());
      busyUntil[places[i] = place] = value.lastStage;
    }
}

} // namespace brcc::lowering
