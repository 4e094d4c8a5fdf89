// The syntax tree. Names and operators are token indices; 0 means that there is none.
#pragma once

#include "frontend/source/Source.h"

namespace brcc::syntax {

using ir::Range;
struct Specifiers;
struct Path;

struct Expression {
  enum class Kind : uint8_t {
    Missing,
    Name,
    Number,
    Character,
    String,
    Group,
    Sequence,
    Prefix,
    Postfix,
    Binary,
    Assign,
    Conditional,
    Call,
    Cast,
    SizeOfType,
    Member,
    Index,
    IndexOf,
    List,       ///< first values, in braces or in parentheses
    Designated, ///< `.field = value` in a list
    Braced,     ///< a type and a list
    Method,     ///< operands: the object and the arguments
    Apply,      ///< the same, for the object's operator()
    TypeName,   ///< as a template's argument
  };

  Kind kind = Kind::Missing;
  Range range;
  /// The name, literal, operator, field or callee; in a cast, a `*`.
  uint32_t token = 0;
  std::vector<Expression> operands;
  std::unique_ptr<Specifiers> type;
  /// If the name is qualified or has template arguments. `token` is then its last part.
  std::unique_ptr<Path> path;

  bool present() const { return kind != Kind::Missing; }
  const Expression &ungrouped() const {
    return kind == Kind::Group ? operands[0].ungrouped() : *this;
  }
};

struct Path {
  struct Part {
    uint32_t name = 0;
    bool hasArguments = false;
    std::vector<Expression> arguments;
  };

  Range range;
  bool isGlobal = false;
  std::vector<Part> parts;

  bool isQualified() const { return isGlobal || parts.size() > 1; }
};

struct Declarator {
  Range range;
  uint32_t name = 0;
  uint32_t pointer = 0;
  /// Its `&` or `&&`.
  uint32_t reference = 0;
  Range streamMark;
  /// Missing where the brackets are empty.
  std::vector<Expression> dimensions;
  Expression initializer;
  /// No `=` stands before its first value.
  bool isDirect = false;
  /// The names in `auto [a, b]`. The first is `name` too.
  std::vector<uint32_t> bindings;
  /// The arguments of a variable template's specialisation.
  std::unique_ptr<Path> path;

  bool isStream() const { return streamMark.first != 0; }
};

struct Declaration;

/// A struct, union or enum. An enum's members are declarators.
struct Tagged {
  uint32_t keyword = 0;
  uint32_t tag = 0;
  bool defines = false;
  std::vector<Declaration> fields;
  std::vector<Declarator> enumerators;
  std::unique_ptr<Path> path;
  bool isScoped = false;
  std::unique_ptr<Specifiers> underlying;
};

struct Specifiers {
  Range range;
  std::vector<uint32_t> qualifiers;
  std::vector<uint32_t> typeWords;
  std::vector<Tagged> tagged;
  /// If a type word is the last part of a path.
  std::unique_ptr<Path> path;
  /// If a type word is `decltype`.
  Expression model;

  bool hasType() const { return !typeWords.empty() || !tagged.empty(); }
};

struct TemplateParameter {
  uint32_t name = 0;
  /// Null unless it stands for a value.
  std::unique_ptr<Specifiers> type;
  Expression fallback;
};

struct Declaration {
  Range range;
  Specifiers specifiers;
  std::vector<Declarator> declarators;
  /// Spelled with `using`.
  bool alias = false;
  std::vector<TemplateParameter> templateParameters;
};

struct Statement {
  enum class Kind : uint8_t {
    Compound,
    Declaration,
    Simple,
    If,
    While,
    Do,
    For, ///< children: the first clause and the body
    RangeFor,
    Switch,
    Label,
    Jump,
  };

  Kind kind = Kind::Compound;
  Range range;
  /// The condition, label, result, or whole of a simple statement.
  Expression value;
  Expression step;
  std::unique_ptr<Declaration> declaration;
  std::vector<Statement> children;
  /// `if constexpr`
  bool isConstexpr = false;
};

struct Function {
  Range range;
  uint32_t attribute = 0;
  std::vector<Expression> attributeArguments;
  std::vector<TemplateParameter> templateParameters;
  Specifiers specifiers;
  /// The type after `->`.
  std::optional<Specifiers> trailingResult;
  uint32_t pointer = 0, reference = 0;
  uint32_t name = 0;
  /// The arguments of a specialisation.
  std::unique_ptr<Path> path;
  bool isConstructor = false, isConst = false;
  std::vector<Declarator> memberInitializers;
  /// Each has at most one declarator.
  std::vector<Declaration> parameters;
  std::optional<Statement> body;
  /// Statements that were dropped for a syntax error.
  std::vector<Range> dropped;
};

/// For `--emit=ast`.
std::string print(const Source &source, const Function &function);

} // namespace brcc::syntax
