#pragma once

#include "ir/IR.h"

#include <map>

namespace brcc {

/// Plain scalar C++ for these bodies of the module's kernels, and for the nth a function
/// `brook_run_<n>` that abi::Kernel::reference can point to. Its lines count as those of the .br
/// file, for debuggers.
struct ReferenceCode {
  std::string bodies;
  std::string runners;
  /// For each kernel, the value of abi::Kernel::parts.
  std::vector<std::string> parts;
};

/// Each of the `calls` gets a function `brook_call_<number>`, whose last slot takes the result.
ReferenceCode writeReference(const ir::Module &module,
                             const std::vector<const ir::Function *> &kernels,
                             const std::map<size_t, const ir::Function *> &calls);

/// The same C++ for functions that use no struct, each under its own name.
std::string writeFunctions(const ir::Module &module,
                           const std::vector<const ir::Function *> &functions);

/// A builtin scalar type as C++ spells it.
const char *cxxNameOf(ir::Scalar scalar);

} // namespace brcc
