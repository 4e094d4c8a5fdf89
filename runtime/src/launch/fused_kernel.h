// What all fused launches have in common.
#pragma once

#include "base/backend.h"
#include "codegen/fuse/Recipe.h"

namespace brook::detail {

namespace fusion = brcc::fusion;

/// A kernel that was made from a recipe. Back ends remember it, so it must last as long as they do.
class FusedKernel {
public:
  /// Throws if it cannot be made.
  FusedKernel(const fusion::Recipe &recipe, std::string name);

  const Kernel &kernel() const { return *kernel_; }

private:
  Module module_;
  ir::Fusion fusion_{};
  const std::string name_;
  std::optional<Kernel> kernel_;
};

/// For a constant of a fused kernel that is none of its operands.
inline constexpr unsigned hiddenZero = 0;

/// Describes the first element of a parameter that a fused launch gives in another way than the
/// kernel alone; empty if there is none.
std::string differenceWhenFused(const Kernel &kernel, unsigned number, const Shape &shape,
                                const Bytes &alone, const Bytes &fused);

} // namespace brook::detail
