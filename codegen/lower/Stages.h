// What the lowerings of fused kernels in stages share.
#pragma once

#include "codegen/lower/FusedCalls.h"
#include "codegen/lower/SplitArray.h"

namespace brcc::lowering {

void runRowsInGroups(Entry &entry, const StagedRows &way);
void runRowsInLanes(Entry &entry);
void runTilesInGroups(Entry &entry, const StagedTiles &way);
void runTilesInLanes(Entry &entry, const StagedTiles &way);

Number extentOf(Entry &entry, unsigned axis);
/// The position with a row-major number.
Position positionOf(Entry &entry, const Number &number);

/// The plane that a tile lies in.
struct Plane {
  explicit Plane(Entry &entry);

  Position positionAt(const Number &x, const Number &y) const { return {x, y, z, w}; }
  /// Where one of its rows starts in a dense stream.
  Number startOf(const Number &y) const { return (number * extent[1] + y) * extent[0]; }
  /// The position inside the plane that a cell stands for, along x or y.
  Number inside(unsigned axis, const Number &cell) const;

  std::array<Number, 2> extent;
  std::array<bool, 2> wraps;
  Number number, w, z;
};

} // namespace brcc::lowering
