#pragma once

#include "codegen/choose/Choose.h"
#include "generator/dice.h"

namespace brcc::testing {

/// A small device, so that small launches take several groups and steps.
Target randomTarget(fuzz::Dice &dice);

/// Now and then the schedule that the runtime would choose, and otherwise any that is legal.
Schedule randomSchedule(fuzz::Dice &dice, const ir::Kernel &kernel, const Prospects &prospects,
                        const Situation &situation, const Target &target);

/// Steps share their schedules where they may, so that few forms are needed.
Plan randomPlan(fuzz::Dice &dice, const ir::Kernel &kernel, const Prospects &prospects,
                const Work &work, const Target &target);

/// Gives a schedule of a fold or scan a random shape, which need not be legal.
void drawFold(fuzz::Dice &dice, Schedule &schedule, const Situation &situation,
              const Target &target);

// Each gives a schedule of the plain shape a random way of sharing, which need not be legal.
void drawPanels(fuzz::Dice &dice, Schedule &schedule, const Situation &situation,
                const Target &target);
void drawNeighbourhood(fuzz::Dice &dice, Schedule &schedule, const Situation &situation,
                       const Target &target);
void drawTally(fuzz::Dice &dice, Schedule &schedule, const Situation &situation,
               const Target &target);

} // namespace brcc::testing
