// Atomics go to a private copy of a small scatter, which is merged at the end.
#pragma once

#include "support/Geometry.h"

#include <compare>
#include <map>
#include <string>

namespace brcc {

struct Step;
struct Target;

/// A group of the schedule's size takes runs of `vector` elements. A group of one needs no atomics.
struct Tally {
  /// By parameter, the extents of the private table of a scatter.
  std::map<unsigned, geometry::Shape> tables;
  /// Of each table, so that neighbouring elements do not wait for one another. A power of two.
  unsigned copies = 1;
  /// So many groups run each element, and each keeps one slice of the tables' outermost axis.
  unsigned slices = 1;
  /// The most groups for each compute unit.
  unsigned groupsPerUnit = 1;
  /// A run finds its bins in lanes, and then counts them one by one.
  bool inLanes = false;

  auto operator<=>(const Tally &) const = default;
};

const char *labelOf(const Tally &tally);
/// One line for people, which differs if any field does.
std::string describe(const Tally &tally);
void setRange(Step &step, const Tally &tally, const Target &target);

} // namespace brcc
