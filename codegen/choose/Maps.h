// The schedules of maps whose work-items share nothing.
#pragma once

#include "codegen/choose/Choose.h"

namespace brcc {

/// More jammed rows than this run slower.
constexpr unsigned jammedRows = 4;

/// It is `base` with changes.
Schedule mapSchedule(const ir::Kernel &kernel, const Prospects &prospects,
                     const Situation &situation, const Target &target, bool forcesLanes,
                     Schedule base);

bool isLegalMap(const Prospects &prospects, const Situation &situation, const Schedule &schedule);

/// How many adjacent elements make every stream's loads 16 bytes wide.
unsigned vectorOf(const ir::Kernel &kernel);

} // namespace brcc
