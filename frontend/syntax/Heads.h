// What the tokens of one declaration say about it, before anything parses it.
#pragma once

#include "frontend/syntax/Namespaces.h"

#include <functional>

namespace brcc {

/// A name that a namespace or a struct declares.
struct DeclaredName {
  enum class Kind : uint8_t { Kernel, Type, Constant, Variable, Function };
  Kind kind;
  uint32_t token;
  /// The whole declaration.
  ir::Range range;
  Namespaces::Id space = Namespaces::global;
  bool isTag = false;
  bool isTemplate = false;
  /// The using-declaration that brought it into that namespace, if one did, and the end of the
  /// block that holds that.
  uint32_t usingDeclaration = 0, visibleUntil = 0;

  uint32_t visibleFrom() const { return std::max(token, usingDeclaration); }
};

struct FunctionHead {
  ir::Range range;
  /// The first token after `template <...>`.
  uint32_t afterTemplate;
  /// Its own name, or `operator`; and where the path before that starts.
  uint32_t name, path;
  /// The opening parenthesis, the `:` of a constructor, and the opening brace; 0 if there is none.
  uint32_t parameters, initializers = 0, body = 0;
  /// What lookup knows it by: its name, the first token of its operator, or `operator` for a
  /// conversion.
  std::string_view key;
  bool isOperator = false, isDefaulted = false, isDeleted = false;

  bool isTemplate() const { return afterTemplate > range.first + 3; }
  bool isSpecialisation() const { return afterTemplate == range.first + 3; }
  bool isConversion() const { return isOperator && key == "operator"; }
  /// Whether this word, such as `static`, stands before its name.
  bool has(const Source &source, std::string_view word) const;
};

/// Nothing unless a function's declaration starts here. A variable such as `T a(b);` may pass for
/// one.
std::optional<FunctionHead> readFunctionHead(const Source &source, uint32_t first);

/// The token after `template <...>`, or this one if no such head starts here.
uint32_t skipTemplateHead(const Source &source, uint32_t first);

/// The token after any attributes that start here.
uint32_t skipAttributes(const Source &source, uint32_t first);

/// The template that a declaration such as `template <> struct Traits<float> {...};` specialises,
/// or 0.
uint32_t specialisedName(const Source &source, ir::Range declaration);

/// All that a declaration names, but for operators and qualified names.
std::vector<DeclaredName> namesIn(const Source &source, ir::Range declaration,
                                  const std::function<bool(std::string_view)> &isConstant);

/// What stands in the braces of a struct.
struct Members {
  Members(const Source &source, uint32_t brace);

  /// The declarations of its data. Only these are parsed with the struct; the others wait until a
  /// kernel uses them, so they may be any C++.
  std::vector<ir::Range> fields;
  std::vector<FunctionHead> functions;
  std::vector<ir::Range> assertions;
  /// Its types, enumerators and static data.
  std::vector<DeclaredName> names;
};

/// The opening brace of the struct or class whose keyword this is, or 0 if none follows.
uint32_t braceOfRecord(const Source &source, uint32_t keyword);

} // namespace brcc
