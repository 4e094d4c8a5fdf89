#pragma once

#include "generator/dice.h"
#include "generator/launch.h"
#include "tests/schedules/Run.h"

namespace brcc::testing {

/// A small launch with random shapes, views and contents. A reduction may become a scan.
Launch randomLaunch(fuzz::Dice &dice, const ir::Kernel &kernel, const fuzz::Sketch &sketch);

} // namespace brcc::testing
