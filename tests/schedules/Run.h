// Runs a launch step by step, as the runtime does, on anything that can run one dispatch.
#pragma once

#include "codegen/lower/Lower.h"
#include "tests/interpreter/Interpreter.h"

namespace brcc::testing {

using interpreter::Buffer;

/// A launch with all that it reads and writes. A copy is independent of it.
struct Launch {
  Work work;
  /// For each parameter, its place in `buffers`, which holds constants too.
  std::vector<size_t> bufferOf;
  std::vector<Buffer> buffers;
  /// An exclusive scan's first value.
  Buffer first;
};

/// Takes a buffer for each parameter of the entry point. May throw.
using Device = std::function<void(const Lowered &, const Step &, std::span<Buffer *const>)>;

void interpret(const Lowered &lowered, const Step &step, std::span<Buffer *const> arguments);

/// The launch afterwards.
Launch run(const ir::Kernel &kernel, Launch launch, const Plan &plan, const Target &target,
           const Device &device);

Plan plainPlan(const ir::Kernel &kernel, const Work &work, const Target &target);

} // namespace brcc::testing
