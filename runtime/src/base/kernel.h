// What the runtime knows of a kernel, from its module.
#pragma once

#include "base/geometry.h"
#include "codegen/choose/Choose.h"
#include "codegen/choose/Cost.h"

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace brook::detail {

namespace ir = brcc::ir;
using ir::isInput;
using ir::isOutput;
using ir::isScatter;
using ir::Role;
using ir::SiteKind;

constexpr bool isRead(Role role) { return isInput(role) || role == Role::Gather; }
constexpr bool isWritten(Role role) {
  return isOutput(role) || isScatter(role) || role == Role::Reduce;
}

/// A place in the source that can report.
struct Site {
  SiteKind kind;
  const char *file;
  unsigned line;
  unsigned column;
  const char *text;
  /// One letter for each value: i (signed), u (unsigned), f (a float's bits), d (a double's bits).
  std::string values;
};

/// A file's kernels. It does not change once it is read.
struct Module {
  /// Throws if the bytes are damaged or from another version.
  explicit Module(std::string_view bytes);
  /// For kernels that the runtime makes.
  Module() = default;

  ir::Module code;
  /// Those of the checks are here only under BRT_CHECK or BRT_VERIFY.
  std::vector<Site> sites;
};

struct Parameter {
  const char *name;
  Role role;
  abi::ElementType type;
  /// The number of indices of a gather or scatter.
  unsigned rank;
  /// The extents of a gather declared as `T g[3][2]`, which also takes a host array; else ones.
  Shape declaredShape;
  /// The parameter that a hidden one belongs to, or else itself.
  unsigned source;
  /// Every element assigns all of this output before it reads any of it.
  bool overwritten;
  /// Some element may write this scatter at a place that follows from its position alone.
  bool placedByPosition;
  /// These come first, in order.
  bool isPassedByCaller;
  /// As in ir::Variable.
  std::optional<unsigned> extentAxis;
};

class Kernel {
public:
  using Reference = decltype(abi::Kernel::reference);

  Kernel(const Module &module, const ir::Kernel &code, Reference reference,
         const Reference *partReferences = nullptr);

  /// The runtime made it from several calls, so it runs only on a device, and only in fast forms.
  bool isFused() const { return reference == nullptr; }
  /// Runs the passes when it is first called.
  const brcc::Prospects &prospects() const;

  const Module &module;
  const ir::Kernel &code;
  const ir::Effects &effects;
  const Reference reference;
  const char *name;
  const char *file;
  unsigned line;
  std::vector<Parameter> parameters;
  /// The sites that it can report lie from the first up to the end.
  unsigned firstSite, endSite;
  /// The positions in each dimension that its uses of instance() can tell apart.
  std::array<uint64_t, 4> positionLimits;
  brcc::LoopBounds loopBounds;
  brcc::ElementCost cost;
  /// As in ir::Kernel.
  std::vector<std::unique_ptr<const Kernel>> parts;

private:
  abi::ElementType elementTypeOf(const ir::Type &type);

  /// What the parameters' types point to.
  std::deque<std::string> typeNames_;
  std::deque<std::vector<abi::Run>> runs_;
  mutable std::once_flag prospectsFound_;
  mutable std::optional<brcc::Prospects> prospects_;
};

/// Reads the kernel's module when it is first needed, and keeps it for good. Exits with a message
/// if it cannot be read.
const Kernel &kernelOf(const abi::Kernel &descriptor);

/// When a thread was last seen reading a module, which takes as long as many calls.
std::chrono::steady_clock::time_point lastLoading();

inline std::optional<unsigned> findParameter(const Kernel &kernel, Role role) {
  for (unsigned i = 0; i < kernel.parameters.size(); ++i)
    if (kernel.parameters[i].role == role)
      return i;
  return std::nullopt;
}

/// The hidden parameter with this role that belongs to a vout.
inline std::optional<unsigned> findPart(const Kernel &kernel, unsigned vout, Role role) {
  for (unsigned i = 0; i < kernel.parameters.size(); ++i)
    if (kernel.parameters[i].role == role && kernel.parameters[i].source == vout)
      return i;
  return std::nullopt;
}

inline Word groupSizeOf(const Kernel &kernel) {
  auto [x, y, z] = kernel.code.groupSize;
  return Word{x} * y * z;
}

/// Whether it has a site of that kind.
bool mayReport(const Kernel &kernel, SiteKind kind);

std::string formatKernel(const Kernel &kernel);

} // namespace brook::detail
