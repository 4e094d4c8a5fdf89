// Finds the function for an atomic: one of OpenCL's, or one that is made from those.
#include "ir/Atomics.h"
#include "codegen/emit/opencl/Program.h"
#include "ir/Intrinsics.h"

namespace brcc::opencl {
namespace {

using ir::Atomic;

/// The new value, from `old` and `value`.
std::string updateOf(Program &program, Atomic operation, ir::Scalar scalar) {
  if (operation == Atomic::Min || operation == Atomic::Max) {
    const std::string name = cat(ir::isReal(scalar) ? "f" : "", ir::nameOf(operation));
    const std::string own = program.mathFunction(*ir::findIntrinsic(name), scalar);
    return (own.empty() ? name : own) + "(old, value)";
  }
  return cat("old ",
             operation == Atomic::Add   ? '+'
             : operation == Atomic::And ? '&'
             : operation == Atomic::Or  ? '|'
                                        : '^',
             " value");
}

} // namespace

std::string Program::atomicFunction(Atomic operation, ir::Scalar scalar, const char *space) {
  const bool isWide = ir::sizeOf(scalar) == 8, isReal = ir::isReal(scalar);
  const char *prefix = isWide ? "atom_" : "atomic_", *name = ir::nameOf(operation);
  const auto made = [&](const char *section) {
    return instantiate(section, cat("brook_atomic_", name, '_', space, '_', ir::nameOf(scalar)),
                       {{"T", typeName(scalar)},
                        {"U", isWide ? "ulong" : "uint"},
                        {"space", space},
                        {"add", cat(prefix, "add")},
                        {"cmpxchg", cat(prefix, "cmpxchg")},
                        {"builtin", cat(prefix, name)},
                        {"operation", name},
                        {"update", updateOf(*this, operation, scalar)}});
  };
  if (isWide && target.wideAtomics == WideAtomics::None)
    return made(operation == Atomic::Add ? "add_in_halves" : "bits_in_halves");
  if (isWide)
    needSection("base_atomics");
  const bool isExtended = isWide && operation != Atomic::Add && !ir::exchanges(operation);
  if (isReal && ir::exchanges(operation))
    return made(operation == Atomic::Exchange ? "exchange_bits" : "compare_bits");
  if (isReal || (isExtended && target.wideAtomics != WideAtomics::Extended))
    return made("atomic_by_retrying");
  if (isExtended)
    needSection("extended_atomics");
  return cat(prefix, name);
}

} // namespace brcc::opencl
