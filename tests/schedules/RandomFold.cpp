#include "codegen/schedule/FoldSizes.h"
#include "tests/schedules/RandomSchedule.h"

#include <algorithm>

namespace brcc::testing {
namespace {

/// Few shapes drawn blindly would fit, so the sides are those of the situation.
void drawBlocks(fuzz::Dice &dice, Schedule &schedule, const Situation &situation) {
  constexpr geometry::Word longestSide = 19, mostElements = 80;
  std::vector<AxisFold> folds = situation.later;
  folds.insert(folds.begin(), situation.fold);
  geometry::Word elements = 1;
  auto takeWhole = [&](int percent) -> unsigned {
    if (folds.empty() || folds[0].length > std::min(longestSide, mostElements / elements) ||
        !dice.percent(percent))
      return 1;
    geometry::Word length = folds[0].length;
    folds.erase(folds.begin());
    elements *= length;
    return length;
  };
  schedule.block.width = takeWhole(situation.fold.inner == 1 ? 85 : 0);
  schedule.block.height = takeWhole(folds.size() > 1 ? 70 : 0);
  schedule.piece = takeWhole(50);
  if (schedule.piece == 1)
    schedule.piece = dice.pick({1, 2, 4, 5, 8});
  schedule.block.ragged = dice.percent(50);
  if (schedule.chunked) {
    schedule.vector = schedule.columns = schedule.rows = 1;
    schedule.lookAhead = dice.pick({0, 512});
  }
}

} // namespace

void drawFold(fuzz::Dice &dice, Schedule &schedule, const Situation &situation,
              const Target &target) {
  if (!schedule.dense && dice.percent(80))
    schedule.gaps = std::max<size_t>(situation.spacing.gaps.size(), dice.below(3));
  schedule.columns = dice.pick({1, 1, 1, 2, 3, 4});
  schedule.rows = dice.pick({1, 1, 1, 2, 3, 4});
  if (target.prefersLanes && dice.percent(70)) {
    schedule.lanes = ir::laneCount;
    schedule.lookAhead = dice.pick({0, 512});
  } else {
    schedule.vector = dice.pick({1, 1, 2, 4, 8});
  }
  if (situation.task == Task::Fold)
    schedule.task = dice.pick({Task::Fold, Task::FoldRows, Task::FoldBlocks});
  if (situation.fold.inner <= 5 && dice.percent(50))
    schedule.tuple = situation.fold.inner;
  if (schedule.task == Task::FoldBlocks) {
    schedule.chunked = schedule.lanes > 1 || dice.percent(20);
    drawBlocks(dice, schedule, inTuples(situation, schedule.tuple));
  } else if (schedule.lanes == 1 && dice.percent(60)) {
    schedule.group = std::min<size_t>(1 << dice.below(6), target.largestGroup);
    if (schedule.task == Task::Scan) {
      // Backwards, a group finds no totals, and so does the work of the others.
      schedule.polls = target.faults.limitsTurns ? 0 : dice.pick({0, 1, 3});
      schedule.backwards = dice.percent(50);
    }
    schedule.piece = schedule.group * schedule.vector * schedule.columns * schedule.rows;
  } else {
    schedule.piece = 2 << dice.below(9);
    if (schedule.task == Task::FoldRows && dice.percent(40)) {
      schedule.columns = 1;
      schedule.rows = ir::laneCount;
    }
  }
}

} // namespace brcc::testing
