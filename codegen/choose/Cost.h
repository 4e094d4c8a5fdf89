// Rough times, good to a small factor, for deciding when a fast form repays its build.
#pragma once

#include "codegen/analysis/OperationCount.h"
#include "codegen/schedule/Plan.h"

namespace brcc {

/// What one element of a kernel's plain form costs.
struct ElementCost {
  ElementCost(const ir::Function &kernel, const LoopBounds &bounds);

  OperationCount operations;
  double bytes = 0;
  unsigned streams = 0;
};

/// What a plan of plain forms takes, beyond the cost of one dispatch.
double plainSeconds(const ElementCost &cost, const Work &work, const Plan &plan,
                    const Target &target);

/// What any dispatch costs, however little it does.
constexpr double dispatchSeconds = 5e-6;

/// What a driver takes to build an entry point.
double buildSeconds(const ir::Function &entry, const Schedule &schedule, const Target &target);

} // namespace brcc
