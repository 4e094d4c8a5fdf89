#include "tests/schedules/RandomSchedule.h"

#include <algorithm>
#include <stdexcept>

namespace brcc::testing {
namespace {

Schedule anySchedule(fuzz::Dice &dice, const ir::Kernel &kernel, const Situation &situation,
                     const Target &target) {
  Schedule schedule{situation.task};
  schedule.optimised = dice.percent(85);
  schedule.checked = kernel.checked && dice.percent(5);
  schedule.wide = dice.percent(15);
  schedule.dense = dice.percent(85) && situation.dense;
  schedule.light = dice.percent(50);
  if (situation.task != Task::Map) {
    drawFold(dice, schedule, situation, target);
    return schedule;
  }
  if (target.prefersLanes && dice.percent(70)) {
    schedule.lanes = ir::laneCount;
    schedule.chunked = true;
  } else {
    schedule.chunked = dice.percent(10);
    schedule.vector = dice.pick({1, 1, 2, 4, 8});
  }
  schedule.columns = dice.pick({1, 1, 1, 2, 3, 4});
  schedule.rows = dice.pick({1, 1, 1, 2, 3, 4});
  schedule.jammed = schedule.rows > 1 && dice.percent(50);
  return schedule;
}

} // namespace

Target randomTarget(fuzz::Dice &dice) {
  Target target{.isCpu = dice.percent(50),
                .prefersLanes = dice.percent(55),
                .computeUnits = dice.pick({1U, 2U, 100U}),
                .largestGroup = dice.pick<size_t>({1, 2, 4, 8, 32})};
  target.faults.limitsTurns = dice.percent(5);
  target.faults.losesPaddedStructs = dice.percent(10);
  return target;
}

Schedule randomSchedule(fuzz::Dice &dice, const ir::Kernel &kernel, const Prospects &prospects,
                        const Situation &situation, const Target &target) {
  if (dice.percent(25)) {
    Choice choice = fastSchedules(kernel, prospects, situation, target, dice.percent(50));
    Schedule chosen = choice.schedules[dice.below(choice.schedules.size())];
    if (!isLegal(kernel, prospects, situation, chosen))
      throw std::logic_error("the runtime would choose an illegal schedule:\n" + print(chosen));
    return chosen;
  }
  constexpr unsigned draws = 24;
  if (!prospects.families.empty() && dice.percent(75))
    for (unsigned i = 0; i < draws; ++i) {
      Schedule schedule{.optimised = true,
                        .wide = dice.percent(15),
                        .dense = dice.percent(85) && situation.dense,
                        .light = dice.percent(50)};
      dice.pick({drawPanels, drawNeighbourhood, drawTally})(dice, schedule, situation, target);
      if (isLegal(kernel, prospects, situation, schedule))
        return schedule;
    }
  for (;;)
    if (Schedule schedule = anySchedule(dice, kernel, situation, target);
        isLegal(kernel, prospects, situation, schedule))
      return schedule;
}

Plan randomPlan(fuzz::Dice &dice, const ir::Kernel &kernel, const Prospects &prospects,
                const Work &work, const Target &target) {
  std::vector<Schedule> used;
  Plan plan = planLaunch(kernel, work, target, [&](const Situation &situation) {
    auto fits = std::ranges::find_if(
        used, [&](const Schedule &each) { return isLegal(kernel, prospects, situation, each); });
    return fits != used.end()
               ? *fits
               : used.emplace_back(randomSchedule(dice, kernel, prospects, situation, target));
  });
  for (Step &step : plan.steps)
    step.bypassesCache = dice.percent(50);
  return plan;
}

} // namespace brcc::testing
