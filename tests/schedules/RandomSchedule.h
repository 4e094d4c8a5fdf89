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

} // namespace brcc::testing
