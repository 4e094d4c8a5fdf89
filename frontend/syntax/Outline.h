// Cuts a file into its top-level declarations without parsing them, since host code may be any C++.
#pragma once

#include "frontend/syntax/Heads.h"

#include <unordered_map>
#include <unordered_set>

namespace brcc {

struct Outline {
  struct Kernel {
    ir::Range range;
    uint32_t name;
    bool defined;
    /// It is a line such as `template kernel saxpy<float4>;`.
    bool asksForInstance = false;
  };
  using Table = std::unordered_map<std::string_view, std::vector<DeclaredName>>;
  using Found = std::vector<const DeclaredName *>;

  Outline(const Source &source, Diagnostics &diagnostics);
  bool declares(std::string_view name, DeclaredName::Kind kind) const;

  // Lookup.cpp

  /// Of the types, constants and variables with a name, the one that C++ would find from this
  /// token; or else the only one, wherever it is. Null if there is none, or no such choice.
  const DeclaredName *find(std::string_view name, uint32_t token, bool isTag) const;
  /// The same for a name after `space::`, which may be a tag.
  const DeclaredName *findIn(Namespaces::Id space, std::string_view name, uint32_t token) const;
  /// The functions and kernels that C++ would find from this token, among those that are declared
  /// before `horizon`. None if something else hides them.
  Found findFunctions(std::string_view name, uint32_t token, uint32_t horizon) const;
  Found findFunctionsIn(Namespaces::Id space, std::string_view name, uint32_t token) const;
  /// Whether a `using` makes `std::name` a meaning of this name here.
  bool usesStandard(std::string_view name, uint32_t token) const;

  /// Definitions, prototypes and requests for instances, in order.
  std::vector<Kernel> kernels;
  /// The other top-level declarations, in order.
  std::vector<ir::Range> hostDeclarations;
  std::unordered_map<std::string_view, DeclaredName> names;
  std::unordered_map<std::string_view, DeclaredName> tags;
  /// What find() chooses from: all declarations of a name that are not functions, in order.
  Table candidates;
  /// Kernels and plain functions, by FunctionHead::key.
  Table functions;
  /// What completes something that is declared elsewhere, and that lookup never finds: definitions
  /// under a qualified name, and specialisations.
  Table completions;
  /// Each `using std::name`.
  Table fromStandard;
  std::unordered_set<std::string_view> templates;
  /// What any struct declares, which helps to parse `a::b` and `a.b<c>(d)`.
  std::unordered_set<std::string_view> memberTypes, memberTemplates;
  /// The first token of each operator that the program overloads.
  std::unordered_set<std::string_view> operators;
  Namespaces namespaces;

private:
  const Source &source;
};

/// Whether this `kernel` or `reduce` is the keyword, not a name.
bool isKernelKeyword(const Source &source, uint32_t token);

} // namespace brcc
