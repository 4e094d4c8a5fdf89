#include "codegen/choose/Maps.h"

#include <algorithm>

namespace brcc {
namespace {

/// A body up to this size, without loops, is cheap enough to repeat.
constexpr uint64_t largestRepeated = 600;

} // namespace

unsigned vectorOf(const ir::Kernel &kernel) {
  constexpr uint64_t widestLoad = 16, mostBytes = 64;
  uint64_t count = 1, largest = 1;
  for (const ir::Variable *each : kernel.function->parameters)
    if (uint64_t size = each->type.size(); each->isInput() || each->isOutput()) {
      count = std::max(count, widestLoad / std::min(size & -size, widestLoad));
      largest = std::max(largest, size);
    }
  while (count > 1 && count * largest > mostBytes)
    count /= 2;
  return count;
}

Schedule mapSchedule(const ir::Kernel &kernel, const Prospects &prospects,
                     const Situation &situation, const Target &target, bool forcesLanes,
                     Schedule base) {
  if (target.prefersLanes && prospects.runsInLanes) {
    base.chunked = true;
    if (!prospects.gainsByLanes && !forcesLanes)
      return base;
    base.lanes = ir::laneCount;
    base.jammed = prospects.jamsInLanes && situation.extent[1] >= 2 * jammedRows;
    base.rows = base.jammed ? jammedRows : 1;
    return base;
  }
  // A work-item takes several rows of one column, or columns a group apart. Either way the group's
  // loads stay adjacent; in rows, a stencil's neighbours are also loaded only once.
  base.jammed = prospects.jams;
  if (base.jammed)
    base.rows = jammedRows;
  else if (prospects.effects.loops || prospects.effects.size > largestRepeated)
    return base;
  else if (!kernel.usesPosition() && situation.dense)
    base.vector = vectorOf(kernel);
  else if (prospects.gathersAcrossRows)
    base.rows = 8;
  else
    base.columns = 4;
  return base;
}

bool isLegalMap(const Prospects &prospects, const Situation &situation, const Schedule &s) {
  const geometry::Shape &extent = situation.extent;
  bool rowsAreAligned = extent[0] % s.vector == 0 || geometry::countOf(extent) == extent[0];
  if (s.group != 0 || (s.jammed && (s.rows == 1 || s.vector > 1 || !prospects.jams)))
    return false;
  if (!s.chunked)
    return s.lanes == 1 && (s.vector == 1 || (s.dense && rowsAreAligned));
  return s.vector * s.columns == 1 && s.jammed == (s.rows > 1) &&
         (!s.jammed || (s.lanes > 1 && prospects.jamsInLanes));
}

} // namespace brcc
