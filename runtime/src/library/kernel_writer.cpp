#include "library/kernel_writer.h"

#include "launch/run.h"
#include "queue/submit.h"

#include <map>

namespace brook::detail {

KernelWriter::KernelWriter(ir::Module &module, std::string name)
    : Builder(module, std::move(name)) {
  // A kernel needs a place in some file, and token 0 is none.
  module.files = {"library"};
  module.positions.resize(2);
  function.range = {1, 1};
  function.synthetic = false;
}

ir::Expr KernelWriter::add(const char *name, const ir::Type &type, Role role) {
  function.parameters.push_back(&arena.add(ir::Variable{.name = name,
                                                        .type = type,
                                                        .role = role,
                                                        .writable = isWritten(role),
                                                        .rank = role == Role::Gather ? 1U : 0U,
                                                        .overwritten = role == Role::Output}));
  return ir::read(*function.parameters.back());
}

const Kernel &libraryKernel(const KernelKey &key, Kernel::Reference reference,
                            const std::function<void(KernelWriter &)> &write) {
  struct Written {
    Module module;
    std::optional<Kernel> kernel;
  };
  static auto &mutex = *new std::mutex;
  static auto &all = *new std::map<KernelKey, Written>;
  const std::lock_guard lock(mutex);
  auto &[module, kernel] = all[key];
  if (!kernel) {
    KernelWriter writer(module.code, std::string(key.name));
    write(writer);
    const ir::Function *function = &writer.finish();
    // It makes none of the mistakes that BRT_CHECK looks for.
    module.code.kernels.push_back({.function = function, .checked = function});
    kernel.emplace(module, module.code.kernels.back(), reference);
  }
  return *kernel;
}

ir::Scalar irScalarOf(abi::Scalar scalar) {
  static_assert(std::size(ir::elementScalars) == static_cast<size_t>(abi::Scalar::Struct));
  return ir::elementScalars[static_cast<size_t>(scalar)];
}

ir::Expr promoted(ir::Expr value) {
  const ir::Scalar scalar = std::max(value.type.scalar, ir::Scalar::Int);
  return ir::convert(std::move(value), scalar);
}

void launchKernel(const Kernel &kernel, std::initializer_list<abi::Argument> arguments) {
  Call call(kernel, arguments.begin());
  submit(check(call, {}));
}

} // namespace brook::detail
