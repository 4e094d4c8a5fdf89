#include "base/kernel.h"

#include "base/error.h"
#include "base/large_stack.h"
#include "base/settings.h"
#include "codegen/passes/Passes.h"
#include "ir/Analysis.h"
#include "ir/Walk.h"
#include "ir/module/Module.h"

#include <algorithm>
#include <atomic>

namespace brook::detail {
namespace {

abi::Scalar hostScalarOf(ir::Scalar scalar) {
  switch (scalar) {
  case ir::Scalar::Char: return abi::Scalar::Char;
  case ir::Scalar::UChar: return abi::Scalar::UChar;
  case ir::Scalar::Short: return abi::Scalar::Short;
  case ir::Scalar::UShort: return abi::Scalar::UShort;
  case ir::Scalar::Int: return abi::Scalar::Int;
  case ir::Scalar::UInt: return abi::Scalar::UInt;
  case ir::Scalar::Long: return abi::Scalar::Long;
  case ir::Scalar::ULong: return abi::Scalar::ULong;
  case ir::Scalar::Float: return abi::Scalar::Float;
  case ir::Scalar::Double: return abi::Scalar::Double;
  case ir::Scalar::Fixed: return abi::Scalar::Fixed;
  case ir::Scalar::ShortFixed: return abi::Scalar::ShortFixed;
  case ir::Scalar::Bool:
  case ir::Scalar::Index: break; // only in shared variables, which the host never reads
  }
  return abi::Scalar::UChar;
}

char letterOf(ir::Scalar scalar) {
  if (ir::isReal(scalar))
    return scalar == ir::Scalar::Float ? 'f' : 'd';
  return ir::isSigned(scalar) ? 'i' : 'u';
}

/// The first site that a function can report, and one past the last.
std::pair<unsigned, unsigned> sitesOf(const ir::Function &kernel) {
  unsigned first = ~0U, end = 0;
  const auto include = [&](unsigned site) {
    first = std::min(first, site);
    end = std::max(end, site + 1);
  };
  for (const ir::Function *function : ir::withCallees({&kernel})) {
    // A function that a check made takes its site as its first argument.
    if (function->synthetic)
      continue;
    ir::forEachStmt(function->body, [&](const ir::Stmt &stmt) {
      if (stmt.kind == ir::Stmt::Kind::Print || stmt.kind == ir::Stmt::Kind::Report)
        include(stmt.kind == ir::Stmt::Kind::Print ? stmt.site() : stmt.operands[0].integer);
    });
    ir::forEachExpr(function->body, [&](const ir::Expr &expr) {
      if (expr.op == ir::Op::Claim)
        include(expr.site());
      if (expr.callee && expr.callee->synthetic && expr.callee->effects.reports)
        include(expr.operands[0].integer);
    });
  }
  return {std::min(first, end), end};
}

/// What abi::Module::loaded points to.
struct Loaded {
  explicit Loaded(std::string_view bytes) : module(bytes), kernels(module.code.kernels.size()) {}

  const Module module;
  std::vector<std::atomic<const Kernel *>> kernels;
};

using Clock = std::chrono::steady_clock;
std::atomic<Clock::time_point> loadedAt;

const Kernel &loadKernel(const abi::Kernel &descriptor) {
  static auto &mutex = *new std::mutex;
  const std::lock_guard lock(mutex);
  abi::Module &file = *descriptor.module;
  if (!file.loaded)
    std::atomic_ref(file.loaded) = new Loaded({file.bytes, file.size});
  Loaded &loaded = *static_cast<Loaded *>(file.loaded);
  if (descriptor.number >= loaded.kernels.size())
    throw ir::BadModule("it lacks a kernel");
  std::atomic<const Kernel *> &kernel = loaded.kernels[descriptor.number];
  if (!kernel)
    kernel = new Kernel(loaded.module, loaded.module.code.kernels[descriptor.number],
                        descriptor.reference, descriptor.parts);
  return *kernel;
}

} // namespace

Module::Module(std::string_view bytes) : code(ir::readModule(bytes)) {
  if (settings().check || settings().verify)
    brcc::addChecks(code);
  for (const ir::Site &site : code.sites) {
    const auto [file, line, column] = code.positions[site.range.first];
    sites.push_back({site.kind, code.files[file].c_str(), line, column, site.text.c_str()});
    for (const ir::Scalar value : site.values)
      sites.back().values += letterOf(value);
  }
}

Kernel::Kernel(const Module &module, const ir::Kernel &code, Reference reference,
               const Reference *partReferences)
    : module(module), code(code), effects(code.function->effects), reference(reference),
      name(code.function->name.c_str()), positionLimits(ir::positionLimits(*code.function)),
      loopBounds(*code.function), cost(*code.function, loopBounds) {
  const ir::Function &function = *code.function;
  const ir::Position place = module.code.positions[function.range.first];
  file = module.code.files[place.file].c_str();
  line = place.line;
  std::tie(firstSite, endSite) = sitesOf(code.checked ? *code.checked : function);
  for (const ir::Variable *each : function.parameters) {
    Shape declared = oneElement;
    std::ranges::reverse_copy(each->declaredExtents, declared.begin());
    parameters.push_back({each->name.c_str(), each->role, elementTypeOf(each->type), each->rank,
                          declared, function.numberOf(each->source ? each->source : each),
                          each->overwritten,
                          each->role == Role::Scatter && ir::isPlacedByPosition(function, *each),
                          !each->isHidden(), each->extentAxis});
  }
  for (const ir::Kernel &part : code.parts)
    parts.push_back(std::make_unique<Kernel>(module, part, partReferences[parts.size()]));
}

abi::ElementType Kernel::elementTypeOf(const ir::Type &type) {
  std::vector<abi::Run> &runs = runs_.emplace_back();
  uint64_t end = 0;
  for (const auto [scalar, offset] : ir::scalarsOf(type)) {
    if (runs.empty() || runs.back().scalar != hostScalarOf(scalar) || offset != end)
      runs.push_back({hostScalarOf(scalar), static_cast<unsigned>(offset), 0});
    ++runs.back().count;
    end = offset + ir::sizeOf(scalar);
  }
  return {typeNames_.emplace_back(type.name()).c_str(),
          type.record ? abi::Scalar::Struct : hostScalarOf(type.scalar),
          type.width,
          static_cast<unsigned>(type.size()),
          {runs.data(), static_cast<unsigned>(runs.size())}};
}

const brcc::Prospects &Kernel::prospects() const {
  std::call_once(prospectsFound_, [&] { onLargeStack([&] { prospects_.emplace(code); }); });
  return *prospects_;
}

const Kernel &kernelOf(const abi::Kernel &descriptor) {
  if (const auto *loaded = static_cast<Loaded *>(std::atomic_ref(descriptor.module->loaded).load());
      loaded && descriptor.number < loaded->kernels.size())
    if (const Kernel *kernel = loaded->kernels[descriptor.number])
      return *kernel;
  const Kernel *kernel = nullptr;
  std::string cause;
  try {
    loadedAt = Clock::time_point::max();
    onLargeStack([&] { kernel = &loadKernel(descriptor); });
    loadedAt = Clock::now();
    return *kernel;
  } catch (const ir::BadModule &fault) {
    cause = text("its module cannot be used, because ", fault.what(), "; run brcc again");
  } catch (const std::exception &) {
    cause = currentCause();
  }
  loadedAt = Clock::now();
  fatal(text("cannot load the kernels of ", descriptor.module->source, ": ", cause));
}

Clock::time_point lastLoading() { return loadedAt; }

bool mayReport(const Kernel &kernel, SiteKind kind) {
  const auto sites = std::span(kernel.module.sites).first(kernel.endSite).subspan(kernel.firstSite);
  return std::ranges::find(sites, kind, &Site::kind) != sites.end();
}

std::string formatKernel(const Kernel &kernel) {
  return text("kernel '", kernel.name, "' (", kernel.file, ':', kernel.line, ')');
}

} // namespace brook::detail
