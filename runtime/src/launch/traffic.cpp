#include "launch/traffic.h"

#include "base/large_stack.h"
#include "ir/Fusion.h"
#include "ir/Walk.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace brook::detail {
namespace {

/// The most accesses that one element makes to each gather or scatter: infinity for one in a loop.
class AccessCounts {
public:
  using Counts = std::map<const ir::Variable *, double>;

  const Counts &of(const ir::Function &function) {
    const auto [known, isNew] = functions_.try_emplace(&function);
    if (isNew)
      add(function.body, 1, known->second);
    return known->second;
  }

private:
  void add(const ir::Block &block, double times, Counts &counts) {
    for (const ir::Stmt &stmt : block) {
      const double inner = stmt.kind == ir::Stmt::Kind::Loop ? HUGE_VAL : times;
      for (const ir::Expr &operand : stmt.operands)
        ir::forEachNode(operand, [&](const ir::Expr &expr) { add(expr, inner, counts); });
      add(stmt.body, inner, counts);
      add(stmt.other, inner, counts);
    }
  }

  void add(const ir::Expr &expr, double times, Counts &counts) {
    if (expr.op == ir::Op::Access)
      counts[expr.variable] += times;
    for (size_t i = 0; expr.callee && i < expr.operands.size(); ++i) {
      const Counts &inside = of(*expr.callee);
      if (const auto found = inside.find(expr.callee->parameters[i]); found != inside.end())
        counts[expr.operands[i].variable] += times * found->second;
    }
  }

  std::map<const ir::Function *, Counts> functions_;
};

double mostAccesses(const Kernel &kernel, unsigned parameter) {
  // The stages of such a kernel are not in its function.
  if (kernel.code.fusion)
    return HUGE_VAL;
  static auto &mutex = *new std::mutex;
  static auto &kernels = *new std::map<const Kernel *, AccessCounts::Counts>;
  const std::lock_guard lock(mutex);
  if (!kernels.contains(&kernel))
    onLargeStack([&] { kernels[&kernel] = AccessCounts().of(*kernel.code.function); });
  return kernels[&kernel][kernel.code.function->parameters[parameter]];
}

/// A launch with fewer operations than a stream has elements leaves most of them alone, so their
/// number would be a bound that misleads.
bool couldVisitAll(const Launch &launch, double streamElements) {
  const Kernel &kernel = launch.kernel;
  const auto elements = static_cast<double>(countOf(launch.domain.extent));
  if (kernel.cost.operations.isGuess())
    return streamElements <= elements;
  const auto bounds =
      kernel.loopBounds.valuesOf([&](unsigned i) { return launch.bindings[i].constant; });
  return streamElements <=
         elements * std::max(kernel.cost.operations.in(launch.domain, bounds), 1.0);
}

/// A fused kernel takes its calls' inputs and outputs as gathers and scatters.
bool isTakenWhole(const Kernel &kernel, unsigned operand) {
  return kernel.code.fusion &&
         std::ranges::any_of(kernel.code.fusion->values, [&](const ir::Fusion::Value &value) {
           return value.loaded == operand || value.stored == operand;
         });
}

/// Whether another input has the same elements, and counts for them.
bool isReadTwice(const Launch &launch, unsigned parameter) {
  const Region &own = launch.bindings[parameter].region;
  const auto roleOf = [&](unsigned i) { return launch.kernel.parameters[i].role; };
  for (unsigned i = 0; isRead(roleOf(parameter)) && i < launch.bindings.size(); ++i) {
    const Region &other = launch.bindings[i].region;
    if (isInput(roleOf(i)) && (i < parameter || !isInput(roleOf(parameter))) &&
        other.buffer == own.buffer && other.view == own.view &&
        countOf(other.view) <= countOf(launch.domain.extent))
      return true;
  }
  return false;
}

} // namespace

profile::Traffic trafficOf(const Launch &launch) {
  const auto elements = static_cast<double>(countOf(launch.domain.extent));
  profile::Traffic traffic;
  for (unsigned i = 0; i < launch.bindings.size(); ++i) {
    const Region &region = launch.bindings[i].region;
    const Role role = launch.kernel.parameters[i].role;
    if (!region.buffer ||
        (!launch.kernel.parameters[i].isPassedByCaller && role != Role::VoutItems) ||
        isReadTwice(launch, i))
      continue;
    const auto held = static_cast<double>(countOf(region.view));
    if ((role != Role::Gather && !isScatter(role)) || isTakenWhole(launch.kernel, i)) {
      traffic += std::min(countOf(region.view), countOf(launch.domain.extent)) * region.elementSize;
      continue;
    }
    const double accesses = elements * mostAccesses(launch.kernel, i);
    const bool isOpen = std::isinf(accesses) && !couldVisitAll(launch, held);
    traffic.most += isOpen ? HUGE_VAL : std::min(held, accesses) * region.elementSize;
  }
  return traffic;
}

} // namespace brook::detail
