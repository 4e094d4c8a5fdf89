#include "tests/schedules/RandomSchedule.h"

namespace brcc::testing {

void drawPanels(fuzz::Dice &dice, Schedule &schedule, const Situation &situation,
                const Target &target) {
  Panels panels{.axis = dice.pick({1U, 1U, 1U, 2U, 3U}),
                .depth = dice.pick({1U, 1U, 2U, 3U, 4U, 8U, 16U, 40U})};
  const bool isOneRow = situation.extent[panels.axis] == 1 || dice.percent(30);
  schedule.rows = isOneRow ? 1 : dice.pick({1, 2, 3, 4});
  if (target.prefersLanes && dice.percent(70)) {
    schedule.lanes = ir::laneCount;
    schedule.chunked = true;
    schedule.columns = dice.pick({1, 1, 2});
    panels.columns = ir::laneCount * schedule.columns * dice.pick({1, 2});
    panels.rows = isOneRow ? 1 : schedule.rows * dice.pick({1, 3, 8, 16});
  } else {
    schedule.group = std::min<size_t>(dice.pick({2, 4, 8, 16, 24, 32}), target.largestGroup);
    schedule.vector = dice.pick({1, 1, 2, 4});
    schedule.columns = schedule.vector * dice.pick({1, 1, 2});
    const unsigned across = std::min(dice.pick({1U, 2U, 3U, 4U, 8U, 32U}), schedule.group);
    const unsigned down =
        isOneRow ? 1 : std::min(dice.pick({1U, 2U, 4U, 8U}), schedule.group / across);
    panels.columns = across * schedule.columns;
    panels.rows = down * schedule.rows;
    panels.strip = across % 2 == 0 && dice.percent(50) ? across / 2 : across;
    panels.wideLoads = dice.pick({0U, ~0U, ~0U, static_cast<unsigned>(dice.below(8))});
    panels.alternates = dice.percent(50);
  }
  schedule.sharing = panels;
}

} // namespace brcc::testing
