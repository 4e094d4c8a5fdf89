#include "codegen/schedule/Plan.h"
#include "support/Text.h"

#include <algorithm>

namespace brcc {

using namespace geometry;

const char *labelOf(const Tally &) { return "tally"; }

std::string describe(const Tally &tally) {
  const auto &[tables, copies, slices, groupsPerUnit, inLanes] = tally;
  std::string text = "private tallies of";
  for (const auto &[parameter, extent] : tables) {
    text += cat(" argument ", parameter + 1, " in ", extent[0]);
    for (unsigned axis = 1; countOf(extent) > extent[0] && axis < 4; ++axis)
      text += cat('x', extent[axis]);
    text += " bins,";
  }
  return cat(text, " with ", copies, " copies, ", slices, " slices and ", groupsPerUnit,
             " groups to a unit", inLanes ? ", in lanes" : "");
}

// Each group takes `chunkColumns` runs, counted row by row.
void setRange(Step &step, const Tally &tally, const Target &target) {
  const Shape &extent = step.domain.extent;
  Word members = step.schedule.group;
  Word runs = divideUp(extent[0], step.schedule.vector) * extent[1] * extent[2] * extent[3];
  Word groups = divideUp(Word{tally.groupsPerUnit} * target.computeUnits, tally.slices);
  // A group that has fewer elements than bins spends its time on the bins.
  if (step.schedule.light) {
    Word bins = 1;
    for (const auto &[parameter, table] : tally.tables)
      bins += countOf(table) * tally.copies;
    groups = std::clamp<Word>(countOf(extent) / bins, 1, groups);
  }
  step.chunkColumns = roundUp(divideUp(runs, groups), members);
  step.range = {{divideUp(runs, step.chunkColumns) * tally.slices * members, 1, 1},
                {members, 1, 1}};
}

} // namespace brcc
