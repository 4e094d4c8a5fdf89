// The syntax tree. Names and operators are token indices; 0 means that there is none.
#pragma once

#include "frontend/source/Source.h"

namespace brcc::syntax {

using ir::Range;
struct Specifiers;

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
    List, ///< an initializer in braces
  };

  Kind kind = Kind::Missing;
  Range range;
  /// The name, literal, operator, field or callee; in a cast, a `*`.
  uint32_t token = 0;
  std::vector<Expression> operands;
  std::unique_ptr<Specifiers> type;

  bool present() const { return kind != Kind::Missing; }
  const Expression &ungrouped() const {
    return kind == Kind::Group ? operands[0].ungrouped() : *this;
  }
};

struct Declarator {
  Range range;
  uint32_t name = 0;
  uint32_t pointer = 0;
  Range streamMark;
  /// Missing where the brackets are empty.
  std::vector<Expression> dimensions;
  Expression initializer;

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
};

struct Specifiers {
  Range range;
  std::vector<uint32_t> qualifiers;
  std::vector<uint32_t> typeWords;
  std::vector<Tagged> tagged;

  bool hasType() const { return !typeWords.empty() || !tagged.empty(); }
};

struct Declaration {
  Range range;
  Specifiers specifiers;
  std::vector<Declarator> declarators;
  /// Spelled with `using`.
  bool alias = false;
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
};

struct Function {
  Range range;
  uint32_t attribute = 0;
  std::vector<Expression> attributeArguments;
  Specifiers specifiers;
  uint32_t pointer = 0;
  uint32_t name = 0;
  /// Each has at most one declarator.
  std::vector<Declaration> parameters;
  std::optional<Statement> body;
  /// Statements that were dropped for a syntax error.
  std::vector<Range> dropped;
};

/// For `--emit=ast`.
std::string print(const Source &source, const Function &function);

} // namespace brcc::syntax
