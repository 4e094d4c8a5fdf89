#include "tests/schedules/RandomSchedule.h"

#include <algorithm>

namespace brcc::testing {

// Any parameter is taken for a scatter, whose rank is guessed from its view.
void drawTally(fuzz::Dice &dice, Schedule &schedule, const Situation &situation,
               const Target &target) {
  if (!situation.work)
    return;
  const std::vector<geometry::View> &views = situation.work->views;
  schedule.group = std::min<size_t>(dice.pick({1, 1, 2, 3, 4, 8}), target.largestGroup);
  schedule.vector = dice.pick({1, 2, 4, 8});
  Tally tally{.copies = dice.pick({1U, 2U, 4U}),
              .slices = dice.pick({1U, 1U, 2U, 3U}),
              .groupsPerUnit = dice.pick({1U, 3U})};
  if (target.prefersLanes && dice.percent(40)) {
    tally.inLanes = true;
    tally.slices = schedule.group = 1;
    schedule.vector = ir::laneCount;
  }
  for (int tables = dice.pick({1, 1, 2}); tables > 0; --tables) {
    unsigned parameter = dice.below(views.size()), outermost = 3;
    geometry::Shape extent = views[parameter].extent;
    while (outermost > 0 && extent[outermost] <= 1)
      --outermost;
    extent[outermost] = geometry::divideUp(extent[outermost], tally.slices);
    for (unsigned axis = 0; axis < 4; ++axis)
      extent[axis] =
          std::max<geometry::Word>(extent[axis], 1) + (axis <= outermost ? dice.below(3) : 0);
    // The runtime offers no table that a device has no room for.
    constexpr geometry::Word largestBin = 16, mostTables = 2;
    if (geometry::countOf(extent) * tally.copies * largestBin * mostTables <= target.localBytes ||
        target.isCpu)
      tally.tables[parameter] = extent;
  }
  schedule.sharing = tally;
}

} // namespace brcc::testing
