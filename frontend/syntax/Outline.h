// Cuts a file into its top-level declarations without parsing them, since host code may be any C++.
#pragma once

#include "frontend/syntax/Namespaces.h"

#include <unordered_map>
#include <unordered_set>

namespace brcc {

struct FileScopeName {
  enum class Kind : uint8_t { Kernel, Type, Constant, Variable, Function };
  Kind kind;
  uint32_t token;
  /// The whole declaration.
  ir::Range range;
  Namespaces::Id space = Namespaces::global;
  bool isTag = false;
  /// The using-declaration that brought it into that namespace, if one did.
  uint32_t usingDeclaration = 0;
};

struct Outline {
  struct Kernel {
    ir::Range range;
    uint32_t name;
    bool defined;
  };

  Outline(const Source &source, Diagnostics &diagnostics);
  bool declares(std::string_view name, FileScopeName::Kind kind) const;

  /// Of the types, constants and variables with a name, the one that C++ would find from this
  /// token; or else the only one, wherever it is. Null if there is none, or no such choice.
  const FileScopeName *find(std::string_view name, uint32_t token, bool isTag) const;

  /// Definitions and prototypes, in order.
  std::vector<Kernel> kernels;
  /// The other top-level declarations, in order.
  std::vector<ir::Range> hostDeclarations;
  std::unordered_map<std::string_view, FileScopeName> names;
  std::unordered_map<std::string_view, FileScopeName> tags;
  /// What find() chooses from: all declarations of a name that are not functions, in order.
  std::unordered_map<std::string_view, std::vector<FileScopeName>> candidates;
  std::unordered_set<std::string_view> templates;
  Namespaces namespaces;
  /// Names of host functions, which may overload a kernel's.
  std::unordered_map<std::string_view, std::vector<FileScopeName>> hostFunctions;

private:
  const Source &source;
};

/// Whether this `kernel` or `reduce` is the keyword, not a name.
bool isKernelKeyword(const Source &source, uint32_t token);

} // namespace brcc
