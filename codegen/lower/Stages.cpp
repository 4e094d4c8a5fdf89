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

} // namespace brcc::lowering
