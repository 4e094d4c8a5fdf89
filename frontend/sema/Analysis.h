// What semantic analysis makes of a file's kernels.
#pragma once

#include "frontend/syntax/Outline.h"
#include "frontend/syntax/Syntax.h"

namespace brcc {

struct LanguageOptions {
  /// Whether `a * b + c` becomes an fma.
  bool contract = true;
  /// Whether any vector may grow to a wider one, as Brook+ allowed without strong type checking.
  bool widensVectors = false;
  /// Whether drivers may assume that no value is infinite or a NaN.
  bool assumesFinite = false;
  /// Whether to fill Analysis::uses.
  bool recordUses = false;
};

struct KernelInfo {
  /// Null if its signature is faulty. Without a definition, its body is empty.
  const ir::Function *function = nullptr;
  uint32_t name = 0;
  bool defined = false;
  bool isStatic = false;
  /// Why host code cannot call it; empty if it can.
  std::string notLaunchable;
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
  std::deque<syntax::Function> trees;
  std::map<std::string_view, KernelInfo> kernels;
  /// The file-scope declarations that kernels use, by their first token.
  std::map<uint32_t, ir::Range> declarations;
  std::vector<Use> uses;
};

void analyze(const Source &source, const Outline &outline, const LanguageOptions &options,
             Diagnostics &diagnostics, Analysis &analysis);

/// As it would be declared, such as "out float r<>".
std::string declarationOf(const ir::Variable &variable);
std::string signatureOf(const ir::Function &function);
/// The parameters that a caller passes.
size_t arityOf(const ir::Function &function);

} // namespace brcc
