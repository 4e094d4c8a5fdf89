#include "codegen/lanes/Lanes.h"

#include <algorithm>

namespace brcc::lanes {
namespace {

constexpr uint64_t largestKernel = 20'000;
/// Sixteen copies of the variables must fit on a worker thread's stack.
constexpr uint64_t mostPrivateBytes = 16 << 10;
constexpr unsigned deepestNesting = 200;

unsigned depthOf(const ir::Block &block) {
  unsigned depth = 0;
  for (const ir::Stmt &stmt : block)
    depth = std::max({depth, 1 + depthOf(stmt.body), 1 + depthOf(stmt.other)});
  return depth;
}

} // namespace

std::vector<ScalarAt> scalarsOf(const ir::Type &type) {
  std::vector<ScalarAt> scalars;
  for (const ir::Leaf &leaf : ir::leavesOf(type))
    for (uint64_t i = 0; i < leaf.count(); ++i)
      scalars.push_back({leaf.scalar, leaf.offsetOf(i)});
  std::ranges::sort(scalars, {}, &ScalarAt::offset);
  return scalars;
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
  ir::Function wide = widen(module, *flat, Variances(*flat));
  return depthOf(wide.body) <= deepestNesting ? &module.add(std::move(wide)) : nullptr;
}

} // namespace brcc::lanes
