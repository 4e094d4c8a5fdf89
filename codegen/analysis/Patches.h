// Sorts the reads of gathers by what they have in common. Two reads belong to one patch if they are
// the same function of the position, taken at different offsets from it.
#pragma once

#include "codegen/analysis/Formulas.h"
#include "support/Geometry.h"

namespace brcc {

struct Patch {
  const ir::Variable *gather;
  /// Formulas in the position and in constants, which are right at any position.
  std::vector<ir::Expr> indices;
  /// Along an axis that it does not follow, its offsets count from 0. A table follows none.
  std::array<bool, 3> follows{};
  /// The least and greatest offsets in x, y and z.
  std::array<int64_t, 3> low{}, high{};
  /// By one element.
  double reads = 0;

  bool isTable() const { return follows == std::array<bool, 3>{}; }
  int64_t spanAlong(unsigned axis) const { return high[axis] - low[axis]; }
};

/// Where a tile's part of a patch lies in an array. Work-items that each take several adjacent
/// columns would meet in the banks of local memory, so column c is at c / parts in part c % parts.
struct PatchLayout {
  /// A work-item takes so many columns or, in lanes, vectors.
  PatchLayout(const Patch &patch, const geometry::Size3 &tile, unsigned columns, unsigned lanes);

  uint64_t count() const { return parts * partStride; }

  geometry::Size3 extent{};
  uint64_t parts, rowStride, planeStride, partStride;
};

/// One read. Its offsets hold only counters.
struct Sample {
  unsigned patch;
  std::array<Sum, 3> offsets;
};

/// A read of a gather in straight-line code.
struct GatherRead {
  /// The variable that it is the value of.
  const ir::Variable *value;
  const ir::Variable *gather;
  std::vector<ir::Expr> indexFormulas;
  /// How often an element does it.
  double repeats;
};

struct Patches {
  /// Only those that are read at several offsets.
  std::vector<Patch> all;
  std::unordered_map<const ir::Variable *, Sample> samples;
};

Patches findPatches(const std::vector<GatherRead> &reads, const Formulas &formulas);

} // namespace brcc
