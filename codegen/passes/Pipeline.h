// The passes that a schedule asks for, in order.
#pragma once

#include "codegen/schedule/Schedule.h"
#include "ir/IR.h"

#include <functional>
#include <stdexcept>

namespace brcc {

/// A form cannot be made: a pass does not apply, or the verifier found a fault in what one made.
struct LoweringFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Sees the IR after each step, which it may print.
using StepObserver = std::function<void(const char *step, const ir::Function &)>;

struct Bodies {
  /// Runs one element.
  const ir::Function *element;
  /// Runs all the rows that are jammed, and all lanes. It is `element` if there are neither.
  const ir::Function *together;
};

/// Verifies what each pass makes, which it adds to `arena`. Throws LoweringFailure.
Bodies runPipeline(ir::Module &arena, const ir::Kernel &kernel, const Schedule &schedule,
                   const StepObserver &observe = {});

/// Throws LoweringFailure unless the functions and all that they call pass the verifier.
void requireSound(const char *step, const std::vector<const ir::Function *> &functions);

} // namespace brcc
