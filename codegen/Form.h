// A form is one kernel under one schedule: all that the runtime needs to build it and to pass it
// arguments.
#pragma once

#include "codegen/lower/Lower.h"

namespace brcc {

struct Form {
  /// Throws LoweringFailure.
  Form(const ir::Module &module, const ir::Kernel &kernel, const Schedule &schedule,
       const Target &target, const StepObserver &observe = {});

  /// What lowering added to the module.
  ir::Module arena;
  Lowered lowered;
  /// The OpenCL C, and the name of its one entry point.
  std::string source, name;
};

/// The schedule and the affine form of each of the kernel's indices, for people.
std::string describeSchedule(const ir::Module &module, const ir::Kernel &kernel,
                             const Schedule &schedule);

} // namespace brcc
