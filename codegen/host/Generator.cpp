#include "codegen/host/Generator.h"
#include "codegen/choose/Choose.h"
#include "codegen/emit/OpenCL.h"
#include "codegen/lower/Lower.h"
#include "codegen/passes/Passes.h"
#include "ir/Analysis.h"
#include "ir/Terms.h"
#include "ir/Walk.h"
#include "ir/module/Module.h"
#include "support/Checksum.h"
#include "support/Text.h"

namespace brcc {
namespace {

std::string plainFormsOf(const ir::Module &module) {
  ir::Module arena;
  std::vector<const ir::Function *> entries;
  entries.reserve(module.kernels.size());
  for (const ir::Kernel *kernel : ir::launchedKernels(module)) {
    Situation any{kernel->isReduction() ? Task::Fold : Task::Map};
    entries.push_back(lower(arena, *kernel, plainSchedule(*kernel, any, false), {}).entry);
  }
  return opencl::print(module, entries).source;
}

} // namespace

/// Hashes what functions do. Each function and table is printed once, however many use it.
class Generator::Identities {
public:
  const std::string &of(const ir::Function &function) {
    if (auto known = hashes.find(&function); known != hashes.end())
      return known->second;
    std::string text = ir::print(function);
    for (const ir::Record *record : ir::recordsIn({&function}))
      for (const ir::Field &field : record->fields)
        text += cat(field.type.name(), ' ', field.name, ';');
    std::vector<const ir::Function *> callees;
    ir::forEachExpr(function.body, [&](const ir::Expr &expr) {
      if (expr.callee)
        callees.push_back(expr.callee);
      if (expr.variable && expr.variable->role == ir::Role::Table)
        text += of(*expr.variable);
    });
    for (const ir::Function *callee : callees)
      text += of(*callee);
    return hashes[&function] = checksumOf(text);
  }

private:
  const std::string &of(const ir::Variable &table) {
    std::string &hash = hashes[&table];
    return hash.empty() ? hash = checksumOf(ir::print(*table.value)) : hash;
  }

  std::unordered_map<const void *, std::string> hashes;
};

Generator::~Generator() = default;

Generator::Generator(ir::Module &module, std::string_view interface)
    : module(module), bytes(ir::writeModule(module, interface)),
      identities(std::make_unique<Identities>()) {
  try {
    // The runtime will start from the bytes, so the text that Clang checks does too.
    opencl = plainFormsOf(ir::readModule(bytes));
    addChecks(module);
    std::vector<const ir::Function *> checked;
    checked.reserve(module.kernels.size());
    for (const ir::Kernel &kernel : module.kernels)
      checked.push_back(kernel.checked);
    requireSound("add checks", checked);
  } catch (const ir::BadModule &fault) {
    foundFault = cat("its module cannot be read, because ", fault.what());
  } catch (const LoweringFailure &fault) {
    foundFault = fault.what();
  }
}

std::string Generator::guardOf(const ir::HostKernel &kernel) const {
  std::string identity =
      cat(static_cast<int>(module.math), join(kernel.space, "::"), ' ', kernel.name);
  for (const ir::HostKernel::Instance &each : kernel.launches) {
    auto [x, y, z] = module.kernels[each.number].groupSize;
    identity += cat(' ', x, ' ', y, ' ', z, identities->of(*each.function));
    for (const ir::Variable *parameter : each.function->parameters)
      identity += cat(' ', parameter->rank);
  }
  for (const ir::HostKernel::Instance &each : kernel.calls)
    identity += identities->of(*each.function);
  return "BROOK_KERNEL_" + checksumOf(identity);
}

std::string Generator::namespaceName(const ir::HostCode &host, const OutputOptions &options) const {
  std::string identity = options.sourcePath + bytes;
  for (const ir::HostCode::Offer &offer : host.kernels)
    if (!offer.kernel->calls.empty())
      identity += guardOf(*offer.kernel);
  return "brook_" + checksumOf(identity).substr(0, 16);
}

} // namespace brcc
