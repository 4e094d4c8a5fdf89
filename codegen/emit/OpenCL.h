// The one printer of OpenCL C. It spells what the IR says, and makes every name.
#pragma once

#include "codegen/schedule/Target.h"
#include "ir/IR.h"

namespace brcc::opencl {

/// What the spelling depends on.
struct Variant {
  /// As in Schedule.
  bool wide = false;
  Target target;
};

struct Printed {
  std::string source;
  /// One for each entry point.
  std::vector<std::string> entryNames;
};

/// A program of these entry points and all that they need. `module` holds their places in the
/// source.
Printed print(const ir::Module &module, const std::vector<const ir::Function *> &entries,
              const Variant &variant = {});

} // namespace brcc::opencl
