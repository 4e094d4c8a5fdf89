// Kernels that the library writes for itself. They are launched, fused and verified like any other.
#pragma once

#include "base/kernel.h"
#include "codegen/lower/Builder.h"
#include "stream/state.h"

namespace brook::detail {

class KernelWriter : public brcc::lowering::Builder {
public:
  KernelWriter(ir::Module &module, std::string name);

  /// Adds a parameter. A gather takes one index.
  ir::Expr add(const char *name, const ir::Type &type, Role role);
};

/// What tells one of the library's kernels from the others.
struct KernelKey {
  std::string_view name;
  abi::Scalar from, to;
  unsigned width = 1;

  auto operator<=>(const KernelKey &) const = default;
};

/// Writes the kernel when it is first asked for. The name is a literal, and `reference` does on the
/// host what the kernel does.
const Kernel &libraryKernel(const KernelKey &key, Kernel::Reference reference,
                            const std::function<void(KernelWriter &)> &write);

ir::Scalar irScalarOf(abi::Scalar scalar);
/// What a kernel computes in: at least an int.
ir::Expr promoted(ir::Expr value);

/// The argument of a reference function.
template <class T> T &slotAs(void *slot) { return *static_cast<T *>(slot); }

/// Calls one of these kernels. Throws if the arguments are wrong.
void launchKernel(const Kernel &kernel, std::initializer_list<abi::Argument> arguments);

} // namespace brook::detail
