// Where the elements of a view lie, by their numbers in its row-major order.
#pragma once

#include "support/Geometry.h"

#include <vector>

namespace brcc {

/// Element n lies at `offset` + n, plus n / `run` * `skip` for each level of gaps.
struct Spacing {
  struct Gap {
    geometry::Word run, skip;
  };

  /// Whether `count` elements are adjacent and aligned whenever their first number is aligned.
  bool keepsRunsOf(geometry::Word count) const;
  /// Whether so many elements in sequence span at most one gap.
  bool hasRowsOf(geometry::Word count) const { return gaps.empty() || gaps[0].run >= count; }

  geometry::Word offset = 0;
  /// The shortest run first.
  std::vector<Gap> gaps;
};

Spacing spacingOf(const geometry::View &view);

} // namespace brcc
