// Runs some rows of a launch on the rank's own device.
#pragma once

#include "codegen/passes/Windows.h"
#include "ranks/windows.h"

namespace brook::detail::ranks {

/// The kernels that were made from others. Devices remember them, so they last for good.
class Variants {
public:
  struct Variant {
    ir::Module arena;
    ir::Fusion fusion{};
    brcc::WindowedKernel code{};
    std::optional<Kernel> kernel;
  };

  const Variant &windowed(const Kernel &kernel, const brcc::Windowing &windowing);
  /// A reduction that takes its input from memory, even if fused calls computed it.
  const Kernel &operatorOf(const Kernel &kernel);

private:
  std::map<std::pair<const Kernel *, brcc::Windowing>, Variant> windowed_;
  std::map<const Kernel *, Variant> operators_;
};

struct Part {
  /// What the rank holds of a gather or scatter. Without a buffer, no element touches it.
  struct Held {
    const Window *window;
    Box box;
    Region region;
  };

  const Launch &launch;
  const Division &division;
  Span rows;
  /// For each of the division's operands, its rows for these.
  std::vector<Region> operands;
  std::vector<Held> windows;
};

/// The elements in its log are those of the whole launch.
Log runPart(const Context &context, Variants &variants, const Part &part, const Mode &mode);

} // namespace brook::detail::ranks
