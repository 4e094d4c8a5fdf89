#include "launch/fused_kernel.h"

#include "base/error.h"
#include "base/large_stack.h"
#include "codegen/fuse/Compose.h"

#include <cmath>

namespace brook::detail {

FusedKernel::FusedKernel(const fusion::Recipe &recipe, std::string name) : name_(std::move(name)) {
  onLargeStack(
      [&] { kernel_.emplace(module_, fusion::compose(module_.code, fusion_, recipe), nullptr); });
  kernel_->name = name_.c_str();
}

std::string differenceWhenFused(const Kernel &kernel, unsigned number, const Shape &shape,
                                const Bytes &alone, const Bytes &fused) {
  const Parameter &parameter = kernel.parameters[number];
  const std::vector<Component> components = componentsOf(parameter.type);
  for (size_t at = 0; at < alone.size(); at += parameter.type.size)
    for (const Component &each : components) {
      const std::byte *want = &alone[at], *got = &fused[at];
      // A NaN's payload is open, and so is which zero is the least or the greatest.
      if (std::memcmp(want + each.offset, got + each.offset, each.size()) == 0 ||
          (std::isnan(each.number(want)) && std::isnan(each.number(got))) ||
          (each.isFloating() && kernel.code.isReduction() && each.number(want) == each.number(got)))
        continue;
      return text(formatKernel(kernel), " gives ", parameter.name,
                  formatPosition(positionOf(at / parameter.type.size, shape), shape), " = ",
                  formatElement(parameter.type, want), " alone, and ",
                  formatElement(parameter.type, got), " fused");
    }
  return "";
}

} // namespace brook::detail
