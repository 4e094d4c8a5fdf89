// Semantic analysis. One walk over the syntax checks it and builds the IR; its parts are in the
// files named below. An expression's side effects become statements before it, left to right.
// A faulty expression has the error type, which absorbs later checks, so one mistake gives one
// message.
#pragma once

#include "frontend/sema/Analysis.h"
#include "frontend/sema/OrderedUses.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"

#include <functional>
#include <unordered_set>

namespace brcc {

struct Value {
  ir::Expr expr;
  /// It is a double only because of unsuffixed literals, and becomes a float unless it meets a
  /// double.
  bool flexible = false;

  Value() = default;
  Value(ir::Expr expr, bool flexible = false) : expr(std::move(expr)), flexible(flexible) {}
  const ir::Type &type() const { return expr.type; }
  bool failed() const { return expr.type.isError(); }
  /// The type as the user thinks of it.
  ir::Type shownType() const { return flexible ? type().with(ir::Scalar::Float) : type(); }
};

/// What a name means: a variable, or a type if `variable` is null.
struct Symbol {
  ir::Variable *variable = nullptr;
  ir::Type type;
  uint32_t token = 0;
  size_t depth = 0;
};

/// What the caller binds to one array parameter, if it is not a stream; or to a vout, if the caller
/// pushes in another way than the callee would by itself.
struct ArrayBinding {
  ir::Type type;
  ir::Space space = ir::Space::Private;
  bool takesTickets = false;
  bool operator==(const ArrayBinding &) const = default;
};
using Bindings = std::vector<std::optional<ArrayBinding>>;

/// Fractions kept side by side in 32 bits, x lowest. Each is stored as `fraction * scale + bias`.
struct Packing {
  unsigned width, scale, bias;

  ir::Expr shift(unsigned component) const {
    return ir::integer(ir::Scalar::UInt, component * 32 / width);
  }
  ir::Expr all(double value) const { return ir::number(ir::Type(ir::Scalar::Float, width), value); }
  double highest() const { return scale + bias; }
};

class Analyzer {
public:
  Analyzer(const Source &source, const Outline &outline, const LanguageOptions &options,
           Diagnostics &diagnostics, Analysis &analysis);
  void run();

private:
  using Expression = syntax::Expression;
  using Range = ir::Range;

  /// The state of one function, or of one file-scope declaration.
  struct Context {
    ir::Function function;
    std::vector<ir::Variable *> parameters;
    const syntax::Function *syntax = nullptr;
    std::array<unsigned, 3> groupSize{};
    bool isReduction = false;
    /// Its pushes take tickets, as abi::Role::VoutTickets describes.
    bool takesTickets = false;
    ir::GroupLayout groupLayout;
    ir::Block *block = &function.body;
    std::unordered_map<std::string_view, std::vector<Symbol>> names, tags;
    std::vector<std::vector<std::vector<Symbol> *>> scopes;
    /// Names not to report as unknown: those already reported, and those in statements that did not
    /// parse.
    std::unordered_set<std::string_view> poisoned;
    std::unordered_set<const ir::Variable *> used;
    /// Where the variables of the current `switch` are declared, so that later cases see them.
    ir::Block *hoisted = nullptr;
    ir::Block prologue;
    unsigned loops = 0, switches = 0, sideEffects = 0;
    uint64_t sharedBytes = 0;
    Range needsGroup;
    /// It has a `discard`, which runs `restore`.
    bool hasDiscard = false;
    ir::Block restore;
  };

  struct Definition {
    KernelInfo *info = nullptr;
    const syntax::Function *syntax = nullptr;
    std::vector<std::pair<Bindings, const ir::Function *>> variants;
    bool lowering = false, calledByKernel = false, hasDiscard = false;
    /// Reports why host code cannot launch it, which is an error only if no kernel calls it.
    std::function<void()> reportIfUncalled;
  };

  enum class DeclarationSite : uint8_t { Local, File, Field, Parameter, Result, Cast };

  Diagnostic &report(diag id, Range range = {}) { return diagnostics.report(id, range); }
  std::string_view text(uint32_t token) const { return source[token].text; }

  // Names.cpp
  void openScope();
  void closeScope();
  void bind(uint32_t token, Symbol symbol, bool isTag = false);
  const Symbol *lookup(uint32_t token, bool isTag = false);
  void resolveAtFileScope(const FileScopeName &name, uint32_t use);
  std::vector<std::string_view> visibleNames() const;
  std::optional<Value> systemConstant(uint32_t token);
  void reportUnknown(uint32_t token);
  void recordUse(uint32_t token, uint32_t declaration,
                 const std::function<std::string()> &describe);
  Value name(const Expression &expression);

  // Types.cpp
  uint32_t qualifier(const syntax::Specifiers &specifiers, std::string_view word) const;
  void checkQualifiers(const syntax::Specifiers &specifiers, DeclarationSite site);
  ir::Type typeOf(const syntax::Specifiers &specifiers, uint32_t declaredName = 0);
  ir::Type namedType(uint32_t token, uint32_t declaredName);
  ir::Type keywordType(const syntax::Specifiers &specifiers);
  ir::Type recordType(const syntax::Tagged &tagged, uint32_t declaredName);
  void addFields(ir::Record &record, const syntax::Declaration &declaration);
  ir::Type enumType(const syntax::Tagged &tagged);
  std::optional<ir::Expr> integerLiteral(const Expression &expression, phrase what);
  std::optional<int64_t> constantInteger(const Expression &expression, phrase what);
  std::optional<uint32_t> arraySize(const Expression &expression);
  ir::Type declaredType(ir::Type base, const syntax::Declarator &declarator, phrase what);
  bool fitsLimit(const ir::Type &type, Range range);

  // Declarations.cpp
  struct Initializer;
  void declaration(const syntax::Declaration &declaration);
  void variable(const syntax::Specifiers &specifiers, ir::Type type,
                const syntax::Declarator &declarator);
  void sharedArray(ir::Variable &variable, const syntax::Declarator &declarator);
  ir::Expr firstValue(ir::Type &type, const Expression &initializer);
  ir::Expr braced(ir::Type &type, const Expression &list, Initializer &state);
  ir::Expr members(ir::Type &type, const Expression &list, size_t &next, Initializer &state);
  void assignMembers(const ir::Expr &place, ir::Expr value);

  // Functions.cpp
  void define(const Outline::Kernel &kernel);
  const ir::Function *lowered(Definition &definition, const Bindings &bindings, Range use);
  const ir::Function *lower(Definition &definition, const syntax::Function &function,
                            const Bindings &bindings);
  void attribute(const syntax::Function &function);
  void resultType(const syntax::Function &function);
  void decideLaunch(Definition &definition, const ir::Function &function);

  // Parameters.cpp
  void parameter(const syntax::Declaration &declaration,
                 const std::optional<ArrayBinding> &binding);
  void indexedParameter(ir::Variable &variable, const syntax::Declarator &declarator);
  ir::Variable &hiddenParameter(ir::Role role, const ir::Variable *of = nullptr);

  // Reductions.cpp
  void checkReduction();
  void studyReduction(ir::Kernel &kernel);
  void warnAboutGrouping(ir::Kernel &kernel);

  // Statements.cpp
  void emit(ir::Stmt stmt, Range range = {});
  ir::Block capture(const std::function<void()> &lowering);
  ir::Block scoped(const syntax::Statement &statement);
  void statement(const syntax::Statement &statement);
  void evaluateForEffect(const Expression &expression);
  ir::Expr condition(const Expression &expression);
  void loop(const syntax::Statement &statement);
  void switchStatement(const syntax::Statement &statement);
  void jump(const syntax::Statement &statement);

  // Expressions.cpp
  Value expression(const Expression &expression);
  Value dispatch(const Expression &expression);
  Value value(const Expression &expression) { return readable(this->expression(expression)); }
  Value readable(Value value);
  std::vector<Value> inOrder(size_t count, const std::function<Value(size_t)> &lowering);
  std::vector<Value> values(const std::vector<Expression> &expressions);
  ir::Variable &temporary(const ir::Type &type);
  /// Stores the value in a new temporary, and returns a read of that.
  ir::Expr spill(ir::Expr expr);
  /// For a value that is used several times. Variables and literals are cheap to repeat.
  ir::Expr spillUnlessTrivial(ir::Expr expr);
  Value member(const Expression &expression);
  Value cast(const Expression &expression);
  Value sizeOf(const Expression &expression);

  // Literals.cpp
  Value number(uint32_t token);
  Value character(uint32_t token);
  std::optional<std::string> stringValue(const Expression &expression);

  // Conversions.cpp
  void narrow(ir::Expr &expr);
  /// The expression with its final type, which for a flexible value is float.
  ir::Expr finalized(Value value);
  ir::Expr asScalar(Value value, ir::Scalar scalar);
  void widen(Value &vector, unsigned width);
  ir::Expr convertTo(Value value, const ir::Type &type, bool isCast = false);
  bool unify(std::vector<Value> &operands, ir::Scalar least, Range range);

  // Operators.cpp
  bool checkOperand(bool integers, const Value &operand, uint32_t token);
  Value arithmetic(ir::Op op, Value left, Value right, uint32_t token, Range range);
  Value prefix(const Expression &expression);
  Value binary(const Expression &expression);
  Value logical(const Expression &expression);
  Value conditional(const Expression &expression);

  // Places.cpp
  std::optional<ir::Expr> place(const Expression &expression, bool stable = false);
  bool checkWritable(const Expression &root, Range range);
  ir::Expr guardScatter(ir::Expr &place);
  void store(ir::Expr place, ir::Expr value, Range range);
  Value assignment(const Expression &expression, bool needsValue);
  Value index(const Expression &expression);
  ir::Expr indexValue(Value index, phrase otherwise = phrase::None);
  ir::Expr bounded(ir::Expr index, ir::Expr extent, uint32_t known, const Expression &array);
  Value access(const ir::Variable &indexed, const Expression &array, std::vector<Value> &indices,
               Range range);

  // Calls.cpp
  Value call(const Expression &expression);
  bool checkArity(const Expression &call, size_t wanted, const std::string &signature);
  Value construct(const ir::Type &type, std::vector<Value> parts, Range range);
  Value kernelCall(Definition &callee, const Expression &expression);
  bool bindArray(const ir::Variable &parameter, const Value &argument, const Expression &call,
                 std::optional<ArrayBinding> &binding);
  ir::Expr hiddenArgument(const ir::Variable &parameter, const ir::Variable *argument, Range range);

  // IntrinsicCalls.cpp
  const ir::Function &composite(const ir::Intrinsic &intrinsic, const ir::Type &type,
                                bool forOutParameter);
  Value intrinsicCall(const ir::Intrinsic &intrinsic, const Expression &expression);

  // Builtins.cpp
  struct Builtin;
  static std::span<const Builtin> builtins();
  /// Lets several rows of builtins() share a function, each with its own last argument.
  template <auto lowering, auto argument> Value lowerWith(const Expression &expression) {
    return (this->*lowering)(expression, argument);
  }
  std::optional<Value> builtinCall(const Expression &expression);
  ir::Expr position(ir::Role role, const ir::Variable *stream, Range range);
  Value indexOf(const Expression &expression);
  Value instance(const Expression &expression, ir::Role role);
  ir::Expr extentAlong(unsigned axis, const ir::Variable *stream);
  Value extent(const Expression &expression);
  Value syncGroup(const Expression &expression);
  Value push(const Expression &expression);
  ir::Expr takeTicket(const ir::Variable &vout, Range range);
  Value atomic(const Expression &expression, ir::Atomic operation);
  Value philox(const Expression &expression);
  Value sincos(const Expression &expression);

  // Reports.cpp
  Value assertion(const Expression &expression);
  Value print(const Expression &expression);

  // Shaders.cpp
  Value pack(const Expression &expression, Packing packing);
  Value unpack(const Expression &expression, Packing packing);
  void discardElement(Range range);

  const Source &source;
  const Outline &outline;
  const LanguageOptions &options;
  Diagnostics &diagnostics;
  Analysis &analysis;
  ir::Module &module;

  Context *context = nullptr;
  std::unordered_map<std::string_view, Definition> definitions;
  /// What file-scope declarations have bound, by the token of each name; and the last for each
  /// name.
  std::unordered_map<uint32_t, Symbol> globals;
  std::unordered_map<std::string_view, uint32_t> lastGlobals, lastTags;
  /// By their first token: false while a file-scope declaration is being analysed, then true.
  std::unordered_map<uint32_t, bool> resolved;
  std::unordered_map<std::string, const ir::Function *> composites;
  std::vector<std::string_view> callStack;
  unsigned definitionDepth = 0;
  /// Built when the first reduction needs it.
  std::optional<OrderedUses> orderedUses;
};

struct Analyzer::Builtin {
  std::string_view name;
  std::string_view signature;
  phrase summary;
  /// Negative if it varies.
  int arity;
  Value (Analyzer::*lower)(const Expression &);
};

/// The operation that C spells this way.
ir::Op binaryOperation(std::string_view spelling);

/// The one with the higher conversion rank.
ir::Scalar commonScalar(ir::Scalar a, ir::Scalar b);
/// C's integer promotion.
inline ir::Scalar promoted(ir::Scalar scalar) { return commonScalar(scalar, ir::Scalar::Int); }

inline std::string quotedName(const ir::Type &type) { return cat("'", type.name(), "'"); }
inline Value noValue() { return ir::node(ir::Op::Zero, ir::Type::none()); }

} // namespace brcc
