#include "codegen/passes/lanes/Lanes.h"
#include "ir/Analysis.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc::lanes {
namespace {

constexpr uint64_t largestKernel = 20'000;
/// Sixteen copies of the variables must fit on a worker thread's stack.
constexpr uint64_t mostPrivateBytes = 16 << 10;
constexpr uint64_t largestWithInlinedGathers = 2500;
constexpr unsigned deepestNesting = 200;

unsigned depthOf(const ir::Block &block) {
  unsigned depth = 0;
  for (const ir::Stmt &stmt : block)
    depth = std::max({depth, 1 + depthOf(stmt.body), 1 + depthOf(stmt.other)});
  return depth;
}

} // namespace

bool paysOff(const ir::Function &inLanes) {
  unsigned gathers = 0, work = 0;
  ir::forEachStmt(inLanes.body, [&](const ir::Stmt &loop) {
    if (!loop.isOpenLoop())
      return;
    // A gather that may find its elements adjacent is an assignment, not a declaration.
    ir::forEachStmt(loop.body, [&](const ir::Stmt &stmt) {
      gathers += stmt.kind == ir::Stmt::Kind::Declare && stmt.operands[0].op == ir::Op::LoadLanes &&
                 stmt.operands[0].type.width > 1;
    });
    ir::forEachExpr(loop.body, [&](const ir::Expr &expr) {
      bool computes =
          ir::isBinary(expr.op) || expr.op == ir::Op::Fma || expr.op == ir::Op::Intrinsic;
      if (computes && ir::isReal(expr.type.scalar))
        work +=
            expr.op == ir::Op::Divide || (expr.intrinsic && expr.intrinsic->approximate) ? 8 : 1;
      work += ir::isBinary(expr.op) && ir::has(expr.op, ir::trait::Shifts | ir::trait::Bitwise);
    });
  });
  return work >= gathers;
}

const ir::Function *runInLanes(ir::Module &module, const ir::Function &kernel) {
  const ir::Effects &effects = kernel.effects;
  if (effects.reports || effects.barrier || effects.atomics || effects.size > largestKernel ||
      effects.privateBytes > mostPrivateBytes || kernel.find(ir::Role::Shared) ||
      kernel.find(ir::Role::InstanceInGroup))
    return nullptr;
  std::optional<ir::Function> flat = flatten(module, kernel);
  if (!flat)
    return nullptr;
  ir::Function wide = widen(module, *flat, Variances(*flat, Across::Lanes));
  wide.outlinesGathers = ir::expandedSize(wide.body) > largestWithInlinedGathers;
  return depthOf(wide.body) <= deepestNesting ? &module.add(std::move(wide)) : nullptr;
}

} // namespace brcc::lanes
