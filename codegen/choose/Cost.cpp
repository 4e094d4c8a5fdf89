#include "codegen/choose/Cost.h"
#include "codegen/analysis/Counter.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <unordered_map>

namespace brcc {
namespace {

/// Too high a guess costs one build; too low a one, a slow launch of any length.
constexpr double guessedTurns = 200;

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
  // Finding the element in each stream, or a step of a fold's tree.
  constexpr double overhead = 8;
  OperationCounter counter;
  operations = counter.of(kernel) + overhead;
  isGuess = counter.guessed;
  for (const ir::Variable *parameter : kernel.parameters)
    if (parameter->isInput() || parameter->isOutput() || parameter->isIndexed())
      bytes += static_cast<double>(parameter->type.size());
}

double plainSeconds(const ElementCost &cost, geometry::Word elements, const Target &target) {
  // For each compute unit.
  double operationsPerSecond = target.isCpu ? 3e9 : 1e11,
         bytesPerSecond = target.isCpu ? 1e10 : 2e10;
  return static_cast<double>(elements) / target.computeUnits *
         std::max(cost.operations / operationsPerSecond, cost.bytes / bytesPerSecond);
}

double buildSeconds(const ir::Function &entry, const Schedule &schedule, const Target &target) {
  double perNode = schedule.lanes > 1 ? 300e-6 : 50e-6;
  return (target.isCpu ? 0.3 : 0.1) + perNode * static_cast<double>(entry.effects.size);
}

} // namespace brcc
