// What semantic analysis makes of a file's kernels.
#pragma once

#include "frontend/syntax/Outline.h"
#include "ir/Host.h"

namespace brcc {

struct LanguageOptions {
  /// Whether `a * b + c` becomes an fma.
  bool contract = true;
  /// Whether any vector may grow to a wider one, as Brook+ allowed without strong type checking.
  bool widensVectors = false;
  /// With fast math, drivers may also assume that no value is infinite or a NaN.
  ir::Math math = ir::Math::Own;
  /// Whether to fill Analysis::uses, and Analysis::trees.
  bool recordUses = false, recordTrees = false;
};

/// The kernels of one name in one namespace.
struct KernelInfo {
  /// Null if its signature is faulty, or if it is a template or overloaded. Without a definition,
  /// its body is empty.
  const ir::Function *function = nullptr;
  uint32_t name = 0;
  Namespaces::Id space = Namespaces::global;
  bool defined = false;
  bool isStatic = false;
  /// Why host code cannot launch it; empty if it can.
  std::string notLaunchable;
  ir::HostKernel host;
  /// The first token of its first declaration, and of its last definition or request for an
  /// instance.
  uint32_t first = 0, last = 0;
  /// The origins of the structs and enums in `host.calls`.
  std::set<uint32_t> calledTypes;
};

/// One mention of a name, for editors.
struct Use {
  uint32_t token;
  /// 0 for what is built in.
  uint32_t declaration;
  std::string description;
};

struct Analysis {
  ir::Module module;
  std::deque<ir::Nominal> nominals;
  /// The kernels as they were parsed, and each definition or instance as IR.
  std::vector<std::string> trees;
  std::vector<const ir::Function *> functions;
  std::multimap<std::string_view, KernelInfo> kernels;
  /// By the first token of each of Outline::kernels.
  std::map<uint32_t, KernelInfo *> kernelAt;
  /// The file-scope declarations and plain functions that kernels use, by their first token.
  std::map<uint32_t, ir::Range> declarations;
  /// The first token of each method that they use.
  std::set<uint32_t> methods;
  /// The keyword that declares each struct and enum, and those of them that launches take.
  std::map<const void *, uint32_t> origins;
  std::set<uint32_t> launchedTypes;
  /// The intrinsics that plain functions apply to scalars, and that C++ lacks.
  std::set<std::string_view> scalarIntrinsics;
  /// Where they call a math function whose bits the C library would choose: the last token of the
  /// callee, by its first.
  std::map<uint32_t, uint32_t> sharedMath;
  std::vector<Use> uses;
};

void analyze(const Source &source, const Outline &outline, const LanguageOptions &options,
             Diagnostics &diagnostics, Analysis &analysis);

/// A bool as it lies in streams and structs; any other type as it is.
ir::Type storedType(ir::Type type);
/// As it would be declared, such as "out float r<>".
std::string declarationOf(const ir::Variable &variable);
std::string signatureOf(const ir::Function &function);
/// The parameters that a caller passes.
size_t arityOf(const ir::Function &function);

} // namespace brcc
