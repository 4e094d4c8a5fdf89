// Calls that wait to run, as fusion sees them: without their data, and with numbers for streams.
#pragma once

#include "codegen/choose/Choose.h"
#include "codegen/choose/Cost.h"
#include "codegen/fuse/Stencil.h"

namespace brcc::fusion {

constexpr unsigned none = ir::Fusion::none;

/// A kernel, and what is known of it.
struct Callee {
  const ir::Module &module;
  const ir::Kernel &kernel;
  const Prospects &prospects;
  const ElementCost &cost;

  const std::vector<const ir::Variable *> &parameters() const {
    return kernel.function->parameters;
  }
};

struct Call {
  const Callee *callee;
  Work work;
  /// For each parameter, the stream whose view `work` holds, or none. A vout has none.
  std::vector<unsigned> streams;
  const Stencil *stencil = nullptr;
};

/// The elements behind a handle and all its views.
struct Stream {
  geometry::Shape shape;
  /// The program can still read it after the last call, and it will do so at once.
  bool outlives = true, isWanted = false;
};

struct Sequence {
  std::vector<Call> calls;
  std::vector<Stream> streams;
  /// The maps before the last call may wait on, to run again if their outputs are ever read.
  bool mayKeepProducers = false;
  /// A map may read an input that is a view as a gather, if it cannot load it.
  bool gathersViews = false;
};

/// Whether anything may read a stream's elements after some of the calls.
class Liveness {
public:
  explicit Liveness(const Sequence &sequence);

  bool isLive(unsigned stream, size_t afterCalls) const { return live[afterCalls][stream]; }

private:
  std::vector<std::vector<bool>> live;
};

/// Whether the call gives every element of the stream of this parameter a value.
bool coversStream(const Sequence &sequence, const Call &call, unsigned parameter);

/// The alternative of Sharing that a launch is expected to run fastest with.
size_t sharingOf(const ir::Kernel &kernel, const Prospects &prospects, const Work &work,
                 const Target &target);

} // namespace brcc::fusion
