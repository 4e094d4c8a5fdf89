// The schedules of folds and scans.
#pragma once

#include "codegen/choose/Choose.h"

namespace brcc {

/// At least one, and the likely winner first. Each is `base` with changes.
std::vector<Schedule> foldSchedules(const ir::Kernel &kernel, const Prospects &prospects,
                                    const Situation &situation, const Target &target,
                                    const Schedule &base);

bool isLegalFoldOrScan(const Situation &situation, const Schedule &schedule);

/// The most elements that one work-item of the plain form folds.
unsigned plainPieceOf(const ir::Kernel &reduction);

} // namespace brcc
