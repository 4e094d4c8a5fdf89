#include "tests/schedules/RandomSchedule.h"

namespace brcc::testing {

void drawNeighbourhood(fuzz::Dice &dice, Schedule &schedule, const Situation &situation,
                       const Target &target) {
  if (!situation.work)
    return;
  bool inLanes = target.prefersLanes && dice.percent(70);
  schedule.lanes = inLanes ? ir::laneCount : 1;
  Neighbourhood way{.unrolled = dice.pick({1U, 12U, 40U, 400U}),
                    .bounds = situation.work->loopBounds};
  way.block = {inLanes ? dice.pick<size_t>({1, 1, 2}) : dice.pick<size_t>({1, 2, 4}),
               dice.pick<size_t>({1, 2, 3}), dice.pick<size_t>({1, 1, 2})};
  way.blocks = {dice.pick<size_t>({1, 2, 3, 4}), dice.pick<size_t>({1, 2, 3}),
                dice.pick<size_t>({1, 1, 2})};
  if (!inLanes)
    way.blocks = shrunkTo({{}, way.blocks}, target.largestGroup).group;
  schedule.group = inLanes ? 1 : way.blocks[0] * way.blocks[1] * way.blocks[2];
  schedule.sharing = way;
}

} // namespace brcc::testing
