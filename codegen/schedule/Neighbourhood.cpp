#include "codegen/schedule/Plan.h"
#include "support/Text.h"

namespace brcc {

using namespace geometry;

const char *labelOf(const Neighbourhood &) { return "neighbourhood"; }

std::string describe(const Neighbourhood &neighbourhood) {
  const auto &[block, blocks, unrolled, bounds] = neighbourhood;
  auto size = [](const Size3 &each) { return cat(each[0], 'x', each[1], 'x', each[2]); };
  std::string text = cat("neighbourhoods in tiles of ", size(blocks), " blocks of ", size(block),
                         ", unrolled to ", unrolled);
  for (auto [parameter, value] : bounds)
    text += cat(", for argument ", parameter + 1, " = ", value);
  return text;
}

void setRange(Step &step, const Neighbourhood &neighbourhood, const Target &) {
  const Shape &extent = step.domain.extent;
  Size3 tile = neighbourhood.tile(step.schedule.lanes);
  step.range.group = neighbourhood.group(step.schedule.lanes);
  for (unsigned axis = 0; axis < 3; ++axis)
    step.range.items[axis] = divideUp(extent[axis], tile[axis]) * step.range.group[axis];
  step.range.items[2] *= extent[3];
}

} // namespace brcc
