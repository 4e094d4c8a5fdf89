// What semantic analysis knows of values, names, structs and functions, beyond what the IR keeps.
#pragma once

#include "frontend/syntax/Outline.h"
#include "frontend/syntax/Syntax.h"

namespace brcc {

struct Class;
struct Environment;

struct Value {
  ir::Expr expr;
  /// It is a double only because of unsuffixed literals, and becomes a float unless it meets a
  /// double.
  bool flexible = false;
  /// It would be flexible in a kernel, but stands where C++'s rules hold.
  bool isDoubleByLiteral = false;
  /// The variable that it is a part of, unless it is a temporary. Of a choice's variables, one that
  /// is read-only, if any is.
  ir::Variable *named = nullptr;
  /// The name of the reference or function that lets it only be read, if one does.
  uint32_t constView = 0;

  Value() = default;
  Value(ir::Expr expr, bool flexible = false) : expr(std::move(expr)), flexible(flexible) {}
  const ir::Type &type() const { return expr.type; }
  bool failed() const { return expr.type.isError(); }
  /// The type as the user thinks of it.
  ir::Type shownType() const { return flexible ? type().with(ir::Scalar::Float) : type(); }
  bool isPlace() const { return named && expr.op != ir::Op::Literal; }
};

/// What a name means. With none of these pointers, that is a type.
struct Symbol {
  ir::Variable *variable = nullptr;
  ir::Type type;
  uint32_t token = 0;
  size_t depth = 0;
  /// A reference stands for this part of `variable`.
  std::optional<ir::Expr> place;
  bool isConstView = false;
  /// A template, or a member that has yet to be analysed; and where it is declared.
  const DeclaredName *pending = nullptr;
  Environment *home = nullptr;
  /// The struct that has it as a field, or else as a method.
  Class *owner = nullptr;
  std::optional<unsigned> field;

  bool isType() const { return !variable && !pending && !owner; }
};

/// A type, or a value of that type.
struct TemplateArgument {
  ir::Type type;
  std::optional<int64_t> value;

  bool operator==(const TemplateArgument &other) const {
    return type == other.type && type.nominal == other.type.nominal && value == other.value;
  }
};
using TemplateArguments = std::vector<TemplateArgument>;

/// Names outside functions: those of a struct, of an enum, or of a template's parameters.
struct Environment {
  /// A declaration is analysed once, and its errors come again wherever it is used.
  struct Resolution {
    bool isDone = false, isShown = false;
    std::vector<Diagnostic> errors;
  };

  /// Null for the file itself.
  Environment *outer = nullptr;
  /// It is an instance of a template, or lies in one.
  bool isTemplated = false;
  std::unordered_map<std::string_view, Symbol> names;
  /// By the first token of the declaration.
  std::unordered_map<uint32_t, Resolution> resolved;
  /// Of the templates that it declares, by keyOf().
  std::unordered_map<std::string, Environment *> instances;
  Class *owner = nullptr;
  /// The template that it is an instance of, and the definition or specialisation that it uses.
  const DeclaredName *pattern = nullptr;
  ir::Range declaration;
  TemplateArguments arguments;
};

/// A syntax tree, and what the parser said about it.
template <class Tree> struct Parsed {
  std::optional<Tree> tree;
  std::vector<Diagnostic> diagnostics;
};

struct Parameter {
  /// `Forwarding` is `T &&`, which is either of the other two references.
  enum class Reference : uint8_t { None, Const, Mutable, Temporary, Forwarding };

  ir::Variable variable;
  Reference reference = Reference::None;
  bool isConst = false;
  const syntax::Expression *fallback = nullptr;
};

struct Signature {
  /// A method's object comes first.
  std::vector<Parameter> parameters;
  ir::Type result = ir::Type::none();
  bool deducesResult = false, returnsPlace = false;
  /// The arguments of its template make it ill-formed, so overloading passes it over.
  bool isDisabled = false;
  std::vector<Diagnostic> diagnostics;
};

/// What a caller decides about one parameter, so that the callee needs a variant of its own.
struct Binding {
  enum class Kind : uint8_t {
    Array,   ///< it is a caller's array of this type
    Stream,  ///< a plain function's array is a gather or a scatter
    Vout,    ///< the caller pushes in another way than the callee would by itself
    Forward, ///< `T &&` stands for a variable
    Overlap, ///< it is a part of a variable that other references reach too
  };

  Kind kind;
  ir::Type type;
  ir::Space space = ir::Space::Private;
  bool isWritable = false, takesTickets = false;
  /// The first parameter of those that overlap takes the whole variable. Each has a path into it.
  size_t leader = 0;
  std::string path;
  ir::Expr place;

  bool operator==(const Binding &other) const {
    return kind == other.kind && type == other.type && space == other.space &&
           isWritable == other.isWritable && takesTickets == other.takesTickets &&
           leader == other.leader && path == other.path;
  }
};
using Bindings = std::vector<std::optional<Binding>>;

struct Variant {
  Bindings bindings;
  /// Null if its signature is faulty.
  const ir::Function *function = nullptr;
  /// Each call repeats these. A kernel that is no template has reported its own.
  std::vector<Diagnostic> diagnostics;
  bool isSound = false;
  /// What the reference that it returns may stand for: parts of parameters. Its last parameters
  /// that are not hidden give the indices on the way, and then which part it is, if there are
  /// several.
  std::vector<ir::Expr> returned;
  /// It is or calls a recursive `constexpr` function. This is the error for a call that brcc cannot
  /// run by itself.
  std::vector<Diagnostic> recursion;
};

struct Callable;

/// A function with the arguments of its template, if it has any.
struct Instance {
  Callable *callable = nullptr;
  Environment *environment = nullptr;
  TemplateArguments arguments;
  std::optional<Signature> signature;
  /// Null if there is none.
  std::optional<Instance *> definition;
  std::deque<Variant> variants;
  bool isBusy = false, isOffered = false, hasDiscard = false;
  /// What host code would launch.
  std::optional<ir::Kernel> kernel;
  /// Why host code cannot launch it; empty if it can.
  std::string notLaunchable;
  /// Reports that, if it is a mistake.
  std::function<void()> reportNoLaunch;
};

/// One declaration of a kernel, a plain function, a method or a template of one.
struct Callable {
  ir::Range range;
  uint32_t name = 0;
  /// A kernel with a syntax error may have none.
  std::optional<FunctionHead> head;
  Environment *environment = nullptr;
  Namespaces::Id space = Namespaces::global;
  /// The struct that it is a member of.
  Class *owner = nullptr;
  bool isKernel = false, isDefined = false, isTemplate = false;
  /// It is a method that is neither static nor a constructor.
  bool takesObject = false;
  /// A kernel calls it; a line asks for an instance of it.
  bool isCalled = false, isRequested = false;
  /// Why it is of no use to host code, which is an error only if no kernel calls it either.
  std::function<void()> reportIfUncalled;
  /// By keyOf() their arguments.
  std::map<std::string, Instance> instances;
};

struct Class {
  ir::Type type;
  Environment scope;
  /// Its tag, or the name that a typedef gives it; 0 if it has neither.
  uint32_t name = 0;
  uint32_t brace = 0;
  /// How host code names its members, up to their own name; empty if it cannot.
  std::string hostPrefix;
  std::optional<Members> members;
  std::vector<const syntax::Declarator *> fields;
  /// By FunctionHead::key.
  std::map<std::string_view, std::vector<Callable *>> methods, friends;
  std::vector<Callable *> constructors;
  /// It has no constructor, or one that is `= default`.
  bool hasPlainDefault = true;
  /// Its fields do not simply start as zeros.
  bool hasDefaults = false;
  bool isStandardArray = false, isStandardPair = false;
};

/// What overloading needs to know of an argument.
struct Argument {
  const syntax::Expression *syntax;
  /// As it would be read; an error for a list in braces.
  ir::Type type;
  /// The number of indices that an array or a stream takes.
  unsigned rank = 0;
  bool isList = false, isPlace = false, isWritable = false, isLiteral = false;
};

} // namespace brcc
