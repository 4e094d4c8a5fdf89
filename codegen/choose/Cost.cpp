#include "codegen/choose/Cost.h"

#include <algorithm>

namespace brcc {
namespace {

/// For each element: a step of a fold's tree, and finding it in one view that is not dense.
constexpr double treeOperations = 6, viewOperations = 20;

/// In a second: for one compute unit, and of operations, also for one work-item.
struct Rates {
  double operations, bytes, serialOperations;
};
constexpr Rates cpuRates{3e9, 1e10, 3e9}, gpuRates{1e11, 2e10, 2e8};

} // namespace

ElementCost::ElementCost(const ir::Function &kernel, const LoopBounds &bounds)
    : operations(kernel, bounds) {
  for (const ir::Variable *parameter : kernel.parameters) {
    bool isStream = parameter->isInput() || parameter->isOutput();
    streams += isStream;
    if (isStream || parameter->isIndexed())
      bytes += static_cast<double>(parameter->type.size());
  }
}

double plainSeconds(const ElementCost &cost, const Work &work, const Plan &plan,
                    const Target &target) {
  const Rates &rates = target.isCpu ? cpuRates : gpuRates;
  double own = cost.operations.in(work.domain, work.loopBounds);
  double seconds = -dispatchSeconds;
  for (const Step &step : plan.steps) {
    auto [outer, length, inner] = step.fold;
    bool maps = step.schedule.task == Task::Map;
    auto elements =
        static_cast<double>(maps ? geometry::countOf(step.domain.extent) : outer * length * inner);
    auto inOneItem = static_cast<double>(maps ? 1 : std::min(step.piece, length));
    double operations = own + (!maps                 ? treeOperations
                               : step.schedule.dense ? cost.streams
                                                     : cost.streams * viewOperations);
    double eachUnit = elements / target.computeUnits;
    seconds += dispatchSeconds + std::max({eachUnit * operations / rates.operations,
                                           eachUnit * cost.bytes / rates.bytes,
                                           inOneItem * operations / rates.serialOperations});
  }
  return seconds;
}

double buildSeconds(const ir::Function &entry, const Schedule &schedule, const Target &target) {
  const double perNode = schedule.lanes > 1 ? 300e-6 : 50e-6;
  // A tile is large because it is unrolled, and most of its nodes then fold away at little cost.
  constexpr double firstNodes = 4000, shareOfOthers = 0.05;
  auto nodes = static_cast<double>(entry.effects.size);
  if (schedule.sharing.index() != 0 && nodes > firstNodes)
    nodes = firstNodes + shareOfOthers * (nodes - firstNodes);
  return (target.isCpu ? 0.5 : 0.1) + perNode * nodes;
}

} // namespace brcc
