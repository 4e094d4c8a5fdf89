#include "codegen/schedule/Plan.h"
#include "support/Text.h"

#include <algorithm>

namespace brcc {

using namespace geometry;

const char *labelOf(const StagedRows &) { return "rows"; }
const char *labelOf(const StagedTiles &) { return "tiles"; }

std::string describe(const StagedRows &rows) {
  const auto [team, turns, run, vector, isFull] = rows;
  if (team * turns * run == 1)
    return "stages along each row, in vector lanes";
  return cat("stages along each row, in teams of ", team, " with ", turns, " runs of ", run, ", ",
             vector, " in each load", isFull ? ", all full" : "");
}

std::string describe(const StagedTiles &tiles) {
  const auto [width, height, across, down, columns, rows, alternates] = tiles;
  return cat("stages over tiles of ", width, 'x', height,
             across * down * columns * rows == 1
                 ? ", in vector lanes"
                 : cat(", in groups of ", across, 'x', down, " with ", columns, 'x', rows,
                       " elements each", alternates ? ", and two frames" : ""));
}

void setRange(Step &step, const StagedRows &rows, const Target &target) {
  const Word pieces = step.fold.outer * step.parts;
  if (const size_t group = step.schedule.group; group > 0) {
    step.range = {{divideUp(pieces, group / rows.team) * group, 1, 1}, {group, 1, 1}};
    return;
  }
  // Enough elements to hide the start of a work-item, and enough work-items to even out the load.
  constexpr Word mostElements = 1 << 16, perUnit = 8;
  step.chunkRows = std::max<Word>(std::min(mostElements / std::min(step.piece, step.fold.length),
                                           pieces / (perUnit * target.computeUnits)),
                                  1);
  step.range = {{divideUp(pieces, step.chunkRows), 1, 1}, {1, 1, 1}};
}

// In lanes, the last tile of a row also takes a rest that would not fill a vector.
void setRange(Step &step, const StagedTiles &tiles, const Target &) {
  const Shape &extent = step.domain.extent;
  const size_t group = size_t{tiles.across} * tiles.down;
  step.range = {{divideUp(extent[0] - (step.schedule.lanes - 1), tiles.width) * group,
                 divideUp(extent[1], tiles.height), extent[2] * extent[3]},
                {group, 1, 1}};
}

} // namespace brcc
