#include "codegen/choose/Cost.h"
#include "codegen/analysis/Counter.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <unordered_map>

namespace brcc {
namespace {

/// Too high a guess costs one build; too low a one, a slow launch of any length.
constexpr double guessedTurns = 200;

/// For each element: a step of a fold's tree, and finding it in one view that is not dense.
constexpr double treeOperations = 6, viewOperations = 20;

/// In a second: for one compute unit, and of operations, also for one work-item.
struct Rates {
  double operations, bytes, serialOperations;
};
constexpr Rates cpuRates{3e9, 1e10, 3e9}, gpuRates{1e11, 2e10, 2e8};

class OperationCounter {
public:
  double of(const ir::Function &kernel) {
    for (const ir::Function *function : ir::withCallees({&kernel}))
      functions[function] = of(function->body);
    return functions[&kernel];
  }

  bool guessed = false;

private:
  double of(const ir::Expr &expr) {
    if (expr.callee)
      return functions[expr.callee];
    if (expr.intrinsic && expr.intrinsic->approximate)
      return 20.0 * expr.type.width;
    return expr.operands.empty() ? 0 : ir::has(expr.op, ir::trait::Divides) ? 4 : 1;
  }

  double of(const ir::Block &block) {
    double total = 0;
    for (const ir::Stmt &stmt : block) {
      double own = of(stmt.body) + of(stmt.other);
      for (const ir::Expr &operand : stmt.operands)
        ir::forEachNode(operand, [&](const ir::Expr &expr) { own += of(expr); });
      if (stmt.kind == ir::Stmt::Kind::Loop) {
        std::optional<uint64_t> turns = fixedTurnsOf(block, &stmt - block.data());
        guessed |= !turns;
        own *= turns ? static_cast<double>(*turns) : guessedTurns;
      }
      total = std::min(total + own, 1e15);
    }
    return total;
  }

  std::unordered_map<const ir::Function *, double> functions;
};

} // namespace

ElementCost::ElementCost(const ir::Function &kernel) {
  OperationCounter counter;
  operations = counter.of(kernel);
  isGuess = counter.guessed;
  for (const ir::Variable *parameter : kernel.parameters) {
    bool isStream = parameter->isInput() || parameter->isOutput();
    streams += isStream;
    if (isStream || parameter->isIndexed())
      bytes += static_cast<double>(parameter->type.size());
  }
}

double plainSeconds(const ElementCost &cost, const Plan &plan, const Target &target) {
  const Rates &rates = target.isCpu ? cpuRates : gpuRates;
  double seconds = -dispatchSeconds;
  for (const Step &step : plan.steps) {
    auto [outer, length, inner] = step.fold;
    bool maps = step.schedule.task == Task::Map;
    auto elements =
        static_cast<double>(maps ? geometry::countOf(step.domain.extent) : outer * length * inner);
    auto inOneItem = static_cast<double>(maps ? 1 : std::min(step.piece, length));
    double operations = cost.operations + (!maps                 ? treeOperations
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
  double perNode = schedule.lanes > 1 ? 300e-6 : 50e-6;
  return (target.isCpu ? 0.5 : 0.1) + perNode * static_cast<double>(entry.effects.size);
}

} // namespace brcc
