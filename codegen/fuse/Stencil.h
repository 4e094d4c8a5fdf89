// Which gathers a kernel reads only at fixed distances from its position. Such a gather need not be
// in memory: the values of the neighbours will do.
#pragma once

#include "codegen/analysis/LoopBounds.h"
#include "ir/Fusion.h"
#include "support/Geometry.h"

#include <functional>

namespace brcc::fusion {

using Offset = ir::Fusion::Offset;

/// What the reads of a gather find beyond an edge.
enum class Edge : uint8_t { NeverReached, Repeats, Wraps };

/// It holds for a gather of the launch's shape.
struct Stencil {
  struct Gather {
    /// One for each read, in the order of the straightened kernel.
    std::vector<Offset> offsets;
    std::array<Edge, 2> edges{};

    bool readsNeighbours() const { return edges != std::array<Edge, 2>{}; }
    auto operator<=>(const Gather &) const = default;
  };

  /// By parameter: the constants that are compiled in, and the gathers.
  std::map<unsigned, int64_t> bounds;
  std::map<unsigned, Gather> gathers;
  /// What is left to do for one element, and the limit on its position.
  unsigned operations = 0;
  geometry::Word positionLimit = 0;

  auto operator<=>(const Stencil &) const = default;
};

/// Gives the argument for a constant, by its parameter's number.
using Constants = std::function<const void *(unsigned)>;

/// Remembers the stencils of one kernel.
class Stencils {
public:
  Stencils(const ir::Kernel &kernel, const LoopBounds &bounds);

  /// Nothing if only `study` can tell, and null if the kernel is no stencil. Equal stencils are
  /// one object.
  std::optional<const Stencil *> recall(const geometry::Shape &shape,
                                        const Constants &constants) const;
  const Stencil *study(const geometry::Shape &shape, const Constants &constants);

private:
  struct Known {
    /// What the answer depends on.
    std::optional<geometry::Shape> shape;
    std::map<unsigned, std::vector<std::byte>> constants;
    const Stencil *stencil = nullptr;
  };

  const ir::Function &kernel;
  const LoopBounds &bounds;
  const bool isCandidate;
  std::vector<Known> known;
  std::set<Stencil> distinct;
};

/// A kernel that takes values in place of some gathers.
struct Sampled {
  struct Sample {
    unsigned gather;
    Offset offset;
  };

  /// It lacks those gathers and the kernel's positions. After the other parameters come an Instance
  /// and then the samples.
  ir::Function function;
  std::vector<Sample> samples;
};

Sampled withSamples(ir::Module &arena, const ir::Function &kernel, const Stencil &stencil,
                    const std::set<unsigned> &gathers);

} // namespace brcc::fusion
