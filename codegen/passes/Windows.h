// A kernel for a part of a launch, whose gathers and scatters hold only windows of their streams.
#pragma once

#include "ir/Fusion.h"
#include "support/Geometry.h"

#include <map>

namespace brcc {

/// It holds no position and no extent, so that all parts of all such launches share one build.
struct Windowing {
  struct Window {
    /// A bit for each axis along which it is a part of its stream.
    unsigned axes = 0;
    /// A gather's runs past the stream's end, into its start.
    bool wraps = false;
    /// The stream has indices that no int holds.
    bool isLong = false;

    auto operator<=>(const Window &) const = default;
  };

  /// A float holds the sum of a near origin and any position that Formulas follows.
  static constexpr geometry::Word nearPositions = 1 << 22;
  enum class Origin : uint8_t { None, Near, Far, Wrapping };

  /// The part's positions are offset along this axis.
  unsigned axis = 0;
  Origin origin = Origin::None;
  /// The inputs that are resized along it, and have an indexof.
  std::set<unsigned> resized;
  /// By parameter.
  std::map<unsigned, Window> windows;

  bool changesNothing() const { return origin == Origin::None && windows.empty(); }
  auto operator<=>(const Windowing &) const = default;
};

/// A parameter that a windowed kernel adds: an int, a long, or a position that needs no argument.
struct WindowArgument {
  enum class Kind : uint8_t {
    Position,
    Origin,       ///< of the part, and not negative
    LaunchExtent, ///< of the whole launch
    Start,        ///< of a window, within its stream
    StreamExtent,
  };

  Kind kind;
  unsigned parameter = 0, axis = 0;
};

struct WindowedKernel {
  ir::Kernel kernel;
  /// They follow the kernel's own.
  std::vector<WindowArgument> arguments;
};

/// Whether it can take windows that are `isLong`.
bool takesLongWindows(const ir::Kernel &kernel);

/// Each window must hold all that the part touches. `fusion` receives that of a fused kernel.
WindowedKernel withWindows(ir::Module &arena, ir::Fusion &fusion, const ir::Kernel &kernel,
                           const Windowing &windowing);

} // namespace brcc
