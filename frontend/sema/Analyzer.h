// Semantic analysis. One walk over the syntax checks it and builds the IR; its parts are in the
// files named below. An expression's side effects become statements before it, left to right.
// A faulty expression has the error type, which absorbs later checks, so one mistake gives one
// message.
#pragma once

#include "frontend/Limits.h"
#include "frontend/sema/Analysis.h"
#include "frontend/sema/Entities.h"
#include "frontend/sema/OrderedUses.h"
#include "frontend/syntax/Classify.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"

#include <algorithm>
#include <functional>
#include <unordered_set>
#include <utility>

namespace brcc {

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

  using Expressions = std::vector<const Expression *>;
  using Callables = std::vector<Callable *>;

  /// An expression that was analysed early, to choose among overloads. Its effects wait until
  /// expression() comes to it.
  struct Prepared {
    Value value;
    ir::Block effects;
    bool changesState = false;
  };

  /// The state of one function, or of one declaration outside functions.
  struct Context {
    Environment *environment = nullptr;
    /// It is in a kernel. All else is host code too, and follows C++.
    bool isKernel = false;
    ir::Function function;
    std::vector<ir::Variable *> parameters;
    const syntax::Function *syntax = nullptr;
    const Instance *instance = nullptr;
    /// What its calls of itself use, and what it ends up in; and as Variant::recursion.
    std::optional<Variant> itself;
    ir::Function *recursive = nullptr;
    std::vector<Diagnostic> recursion;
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
    /// `*this`
    std::optional<Symbol> object;
    bool deducesResult = false, isUnevaluated = false;
    /// It returns a reference; and one through which nothing may be changed after all.
    bool returnsPlace = false, returnsConst = false;
    /// The parameters that it may change, as its own copies.
    std::unordered_set<const ir::Variable *> copies;
    std::unordered_map<const Expression *, Prepared> prepared;
    /// These stand for values that no syntax spells.
    std::deque<Expression> fabricated;
  };

  /// Makes a new context the current one while it lives.
  class Within : public Context {
  public:
    Within(Analyzer &analyzer, Environment *names)
        : current(analyzer.context), outer(std::exchange(current, this)) {
      environment = names;
    }
    Within(const Within &) = delete;
    ~Within() { current = outer; }

  private:
    Context *&current, *outer;
  };

  /// What the part of a path before its last `::` names.
  struct Qualifier {
    std::optional<Namespaces::Id> space;
    Environment *members = nullptr;
    /// The parts that follow `std::`, the last one too.
    std::span<const syntax::Path::Part> standard;

    bool failed() const { return !space && !members && standard.empty(); }
  };

  /// A use of a function or of an operator.
  struct CallSite {
    uint32_t token;
    Range range;
    /// With its template arguments, if it has any.
    const syntax::Path::Part *part = nullptr;
    /// The first argument is the object before the `.`, which functions that are no members lack.
    bool hasObject = false;
    /// It converts a value, so its argument may not need a conversion of the same kind.
    bool isConversion = false;
    /// Its arguments are in braces, or belong to an operator that orders them.
    bool isOrdered = false;
  };

  enum class DeclarationSite : uint8_t { Local, File, Field, Parameter, Result, Cast };

  Diagnostic &report(diag id, Range range = {}) { return diagnostics.report(id, range); }
  std::string_view text(uint32_t token) const { return source[token].text; }

  /// With an operator's symbol, if it is `operator`.
  std::string nameAt(uint32_t token) const;
  /// Runs the work, and returns its errors in place of reporting them.
  std::vector<Diagnostic> errorsOf(const std::function<void()> &work);

  // Names.cpp
  void openScope();
  void closeScope();
  void bind(uint32_t token, Symbol symbol, bool isTag = false);
  /// In the function, and in the structs and templates around it.
  const Symbol *lookupNear(uint32_t token, bool isTag = false);
  const Symbol *lookup(uint32_t token, bool isTag = false);
  const Symbol *memberOf(Environment &environment, uint32_t token);
  const Symbol *atFileScope(const DeclaredName &name, uint32_t use);
  Excerpt excerptOf(Range range, const Environment &around) const;
  const Parsed<syntax::Declaration> &declarationAt(Range range, const Environment &around);
  void reportUnreadable(const Parsed<syntax::Declaration> &parsed, uint32_t use);
  void resolve(Range declaration, Environment &home, uint32_t use);
  std::vector<std::string_view> visibleNames() const;
  std::optional<Value> systemConstant(uint32_t token);
  void reportUnknown(uint32_t token);
  void recordUse(uint32_t token, uint32_t declaration,
                 const std::function<std::string()> &describe);
  Value valueOf(const Symbol &symbol, uint32_t token);
  Value name(const Expression &expression);

  // Paths.cpp
  Qualifier qualifierOf(const syntax::Path &path);
  /// Null, with no message, if there is no such name.
  const Symbol *lookupIn(const Qualifier &qualifier, uint32_t token);
  void reportNoMember(const syntax::Path &path, size_t part);
  /// What a path names, or the instance of that. It has the error type after a message.
  Symbol named(const syntax::Path &path);
  Symbol instanceIfTemplate(const Symbol &symbol, const syntax::Path::Part &part);

  // Standard.cpp
  Symbol reportStandard(uint32_t token);
  ir::Type standardRecord(std::string_view name, const TemplateArguments &arguments, Range range);
  Value makePair(const Expression &call);
  Symbol standardName(std::span<const syntax::Path::Part> parts);
  Value standardCall(const Expression &call, std::span<const syntax::Path::Part> parts);
  Value standardChoice(const Expression &call);
  Value standardSwap(const Expression &call);

  // Templates.cpp
  Environment &environmentIn(Environment &outer);
  std::optional<TemplateArgument> templateArgument(const Expression &expression);
  /// Gives each parameter its argument in a new environment, with defaults for those that have
  /// none.
  Environment *bindArguments(const std::vector<syntax::TemplateParameter> &parameters,
                             std::vector<std::optional<TemplateArgument>> arguments,
                             Environment &outer, uint32_t use);
  std::optional<std::vector<std::optional<TemplateArgument>>>
  givenArguments(const syntax::Path::Part *part, size_t parameters);
  bool countInstance(const TemplateArguments &arguments, uint32_t use);
  Symbol instantiate(const DeclaredName &pattern, Environment &home,
                     const syntax::Path::Part &part);
  std::pair<Range, Environment *> specialisationOf(const DeclaredName &pattern,
                                                   Environment &primary, uint32_t use);
  /// Null after a message.
  Instance *instanceOf(Callable &callable, std::vector<std::optional<TemplateArgument>> arguments,
                       uint32_t use);

  // Deduction.cpp
  struct Deduction;
  bool mentionsParameter(const Deduction &deduction, Range range) const;
  void deduce(Deduction &deduction, uint32_t name, const syntax::Path *path, Range range,
              const TemplateArgument &actual);
  void deduce(Deduction &deduction, const syntax::Specifiers &pattern,
              const TemplateArgument &actual);
  void deduce(Deduction &deduction, const Expression &pattern, const TemplateArgument &actual);
  void deduceFromInstance(Deduction &deduction, const syntax::Path &pattern,
                          const ir::Type &actual);
  void deduceFromArgument(Deduction &deduction, const syntax::Declaration &parameter,
                          const Argument &argument);

  // Types.cpp
  uint32_t qualifier(const syntax::Specifiers &specifiers, std::string_view word) const;
  bool isAuto(const syntax::Specifiers &specifiers) const;
  void checkQualifiers(const syntax::Specifiers &specifiers, DeclarationSite site);
  ir::Type typeOf(const syntax::Specifiers &specifiers, uint32_t declaredName = 0);
  ir::Type namedType(uint32_t token, uint32_t declaredName);
  /// Also for a keyword, as in `int(x)`.
  ir::Type typeNamed(uint32_t token);
  ir::Type typeOf(const Symbol &symbol, uint32_t token);
  ir::Type typeOfModel(const Expression &expression, uint32_t keyword);
  ir::Type keywordType(const syntax::Specifiers &specifiers);
  std::string hostNameOf(uint32_t declared) const;
  std::optional<ir::Expr> knownValue(const ir::Block &effects, const ir::Expr &value);
  std::optional<ir::Expr> integerLiteral(const Expression &expression, phrase what);
  std::optional<int64_t> constantInteger(const Expression &expression, phrase what);
  std::optional<uint32_t> arraySize(const Expression &expression);
  ir::Type declaredType(ir::Type base, const syntax::Declarator &declarator, phrase what);
  bool fitsLimit(const ir::Type &type, Range range);

  // Enums.cpp
  std::optional<ir::Scalar> underlyingType(const syntax::Tagged &tagged);
  ir::Type enumType(const syntax::Tagged &tagged, uint32_t declaredName);

  // Classes.cpp
  Class *classOf(const ir::Type &type);
  Class &newClass(ir::Record &record, Environment &around);
  Environment &constantsInScope();
  ir::Type recordType(const syntax::Tagged &tagged, uint32_t declaredName);
  void declareMembers(Class &owner);
  void addFields(Class &owner, ir::Record &record, const syntax::Declaration &declaration);
  void checkAssertions(Class &owner);
  Value staticAssertion(const Expression &call);

  // Declarations.cpp
  void declaration(const syntax::Declaration &declaration);
  void variable(const syntax::Specifiers &specifiers, ir::Type type,
                const syntax::Declarator &declarator, const Expression &initializer);
  /// Returns false if it is to be a variable of its own.
  bool reference(const syntax::Specifiers &specifiers, const ir::Type &type,
                 const syntax::Declarator &declarator, const Expression &initializer);
  void declare(const syntax::Specifiers &specifiers, ir::Type base,
               const syntax::Declarator &declarator, const Expression &initializer);
  void decompose(Value whole, bool isConst, const syntax::Declarator &declarator);
  void declareHere(const ir::Variable &variable, ir::Expr value);
  void fixIndices(ir::Expr &place);
  void sharedArray(ir::Variable &variable, const syntax::Declarator &declarator);
  void assignMembers(const ir::Expr &place, ir::Expr value);

  // Initializers.cpp
  struct Initializer;
  ir::Expr firstValue(ir::Type &type, const Expression &initializer);
  /// For an argument, a result, or the right side of an assignment.
  ir::Expr valueFor(ir::Type type, const Expression &given) { return firstValue(type, given); }
  ir::Expr aggregate(ir::Type &type, const Expression &list);
  ir::Expr braced(ir::Type &type, const Expression &list, Initializer &state);
  ir::Expr members(ir::Type &type, const Expression &list, size_t &next, Initializer &state);
  bool hasDefault(const ir::Type &type);
  ir::Expr defaultValue(const ir::Type &type, Range range);
  ir::Expr defaultOfField(Class &owner, size_t field, const std::optional<Symbol> &object,
                          Range range);
  ir::Expr nextDefault(const ir::Type &whole, std::vector<ir::Expr> &parts, Range range);
  ir::Expr valueIn(Environment &environment, bool isKernel, const std::optional<Symbol> &object,
                   const ir::Type &type, const Expression &given, Range use);
  Value construct(const ir::Type &type, const Expression &values, CallSite site);
  Value constructNumber(const ir::Type &type, std::vector<Value> parts, Range range);
  void initializeMembers(Class &owner, const syntax::Function &constructor);

  // Kernels.cpp
  Callables kernelsFor(const Callable &kernel);
  void declareKernel(const Outline::Kernel &kernel);
  void checkKernel(Callable &kernel, KernelInfo &info);
  void readRequest(const Outline::Kernel &request);
  void makeInstances(const syntax::Path &path, Range request);
  void makeUsualInstances(Callable &kernel, KernelInfo &info);
  void decideLaunch(Instance &instance, const ir::Function &function);

  // Exports.cpp
  std::vector<size_t> parametersWith(const syntax::Function &function, size_t number) const;
  void describeTemplate(const Callable &kernel, ir::HostKernel &host);
  void describeInstance(const Instance &instance, const ir::Function &function, bool isOverloaded,
                        ir::HostKernel::Instance &offered);
  void addOrigins(const ir::Type &type, std::set<uint32_t> &origins);
  void offer(Instance &declared, KernelInfo &info);

  // Signatures.cpp
  Callable &callableOf(const DeclaredName &name);
  const Parsed<syntax::Function> &parsed(const Callable &callable);
  const syntax::Function *syntaxOf(const Callable &callable);
  /// None for `(void)`.
  std::span<const syntax::Declaration> declaredParameters(const syntax::Function &function) const;
  std::string nameOf(const Instance &instance) const;
  std::string describe(Instance &instance);
  const Signature &signatureOf(Instance &instance);
  void resultType(const syntax::Function &function, Signature &signature);
  bool haveOneSignature(Instance &a, Instance &b);
  Instance *asDefinitionOf(Instance &declared, const DeclaredName &other);
  Instance *definitionOf(Instance &instance);

  // Functions.cpp
  /// Says again what is wrong with a function, and that this call leads there.
  void repeat(const std::vector<Diagnostic> &earlier, const Instance &callee, Range use);
  /// Null after a message.
  const Variant *lowered(Instance &instance, const Bindings &bindings, Range use);
  void lower(Instance &instance, Variant &variant);
  void checkBody(Instance &instance, const Variant &variant);
  void attribute(const syntax::Function &function);

  // Recursion.cpp
  bool mayBeRecursive() const;
  /// For a call of a function that is being analysed. Null after a message.
  const Variant *recursiveVariant(const Instance &instance, const Bindings &bindings, Range use);
  Value runEarly(Value call, const Instance &callee, const Variant &variant, Range use);

  // References.cpp
  bool areAlternatives(const Value &a, const Value &b) const;
  Value either(ir::Expr condition, Value a, Value b) const;
  std::vector<ir::Expr> returnIndices(size_t visible);

  // Parameters.cpp
  std::optional<Parameter> parameter(const syntax::Declaration &declaration);
  void indexedParameter(ir::Variable &variable, const syntax::Declarator &declarator);
  void bindParameters(const Instance &instance, const Bindings &bindings);
  void addVoutParameters(const Bindings &bindings);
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
  /// The bool that C++ makes of a struct, or of two vectors' `==` or `!=`; anything else as it is.
  Value truthOf(Value test);
  ir::Expr condition(const Expression &expression);
  void loop(const syntax::Statement &statement);
  void rangeLoop(const syntax::Statement &statement);
  void branch(const syntax::Statement &statement);
  void returnValue(const syntax::Statement &statement);
  void switchStatement(const syntax::Statement &statement);
  void jump(const syntax::Statement &statement);

  // Expressions.cpp
  Value expression(const Expression &expression);
  Value dispatch(const Expression &expression);
  Value value(const Expression &expression) { return readable(this->expression(expression)); }
  Value readable(Value value);
  const Value &prepare(const Expression &expression);
  const Expression &fabricate(Value value);
  /// With `isOrdered`, C++ too evaluates them from left to right.
  std::vector<Value> inOrder(size_t count, const std::function<Value(size_t)> &lowering,
                             bool isOrdered = false);
  std::vector<Value> values(const std::vector<Expression> &expressions);
  ir::Variable &temporary(const ir::Type &type);
  /// Stores the value in a new temporary, and returns a read of that.
  ir::Expr spill(ir::Expr expr);
  /// For a value that is used several times. Variables and literals are cheap to repeat.
  ir::Expr spillUnlessTrivial(ir::Expr expr);
  /// Whether it is the pointer `this`.
  bool isThis(const Expression &expression);
  /// What stands before a `.` or `->`.
  Value objectOf(const Expression &expression);
  void reportUnknownMember(const Class &owner, uint32_t token);
  Value member(const Expression &expression);
  Value cast(const Expression &expression);
  /// Only its type counts.
  Value unevaluated(const Expression &expression);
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
  /// Whether `a * b + c` becomes an fma here. The host compiler makes none of a plain function's.
  bool contracts() const {
    return options.contract &&
           (context->isKernel || (options.math == ir::Math::Fast && context->syntax));
  }
  bool checkOperand(bool integers, const Value &operand, uint32_t token);
  Value arithmetic(ir::Op op, Value left, Value right, uint32_t token, Range range);
  Value prefix(const Expression &expression);
  Value binary(const Expression &expression);
  Value logical(const Expression &expression);
  Value conditional(const Expression &expression);

  // Places.cpp
  std::optional<ir::Expr> place(const Expression &expression, bool stable = false);
  bool isWritable(const Value &target) const;
  bool checkWritable(const Value &target, const Expression &expression);
  void stabilize(ir::Expr &place, bool stable);
  ir::Expr guardScatter(ir::Expr &place);
  void store(ir::Expr place, ir::Expr value, Range range);
  Value assignment(const Expression &expression, bool needsValue);
  Value index(const Expression &expression);
  Value subscript(Value whole, Value index, const Expression &subscript);
  ir::Expr indexValue(Value index, phrase otherwise = phrase::None);
  ir::Expr bounded(ir::Expr index, ir::Expr extent, uint32_t known, const Expression &array);
  Value access(const ir::Variable &indexed, const Expression &array, std::vector<Value> &indices,
               Range range);

  // Calls.cpp
  static CallSite siteOf(const Expression &call);
  struct Builtin;
  static const Builtin *builtinNamed(std::string_view name);
  Value call(const Expression &expression);
  Value qualifiedCall(const Expression &expression);
  Value callOf(const Symbol &found, const Expression &expression);
  void addCandidate(Callables &candidates, const DeclaredName &name);
  Callables functionsNamed(std::string_view key, uint32_t token, const Expressions &arguments);
  std::optional<Value> callFunction(const Callables &candidates, const Expression &expression);
  bool fitsBuiltIn(const Expression &expression);
  std::optional<Value> builtInCall(const Expression &expression);
  Value unknownCall(const Expression &expression);
  /// After an error, so that the arguments' own mistakes are reported too.
  Value skipArguments(const Expression &call);
  bool checkArity(const Expression &call, size_t wanted, const std::string &signature);

  // Methods.cpp
  Value methodCall(const Expression &expression);
  /// Nothing if a `std::array` has no such method.
  std::optional<Value> arrayMethod(const Expression &call, const Expression &object);
  Value ownMethodCall(Class &owner, const Expression &expression);
  /// The first argument is the object.
  Value memberCall(Class &owner, std::string_view key, const Expressions &arguments, CallSite site);
  Value apply(const Expression &object, const Expression &call, size_t first);
  /// Nothing unless the program's own operator applies.
  std::optional<Value> overloadedOperator(const Expression &expression);
  Callable *conversionOf(const ir::Type &from, const ir::Type &to, bool isCast);
  Callables convertingConstructors(const ir::Type &type, bool isCast);
  std::optional<ir::Expr> userConversion(Value &value, const ir::Type &type, bool isCast);

  // Overloads.cpp
  enum class Rank : uint8_t { Exact, Promotion, Conversion, User, Brook, None };
  struct Candidate;
  struct Choice;
  Argument argumentOf(const Expression &expression);
  Rank rankOfValue(const Argument &argument, const ir::Type &type, bool isConversion);
  Rank rankOf(const Argument &argument, const Parameter &parameter, bool isConversion);
  Instance *instanceFor(Candidate &candidate, std::span<const Argument> arguments,
                        const TemplateArguments &given, uint32_t use);
  Candidate weigh(Callable &callable, std::span<const Argument> arguments,
                  const TemplateArguments &given, const CallSite &site);
  bool isBetter(const Candidate &a, const Candidate &b);
  Choice choose(const Callables &callables, const std::vector<Argument> &arguments,
                const CallSite &site);
  Choice choose(const Callables &callables, const Expressions &arguments, const CallSite &site);
  /// Calls what was chosen, or says why nothing was.
  Value invoke(const Choice &choice, Expressions arguments, const CallSite &site);
  void reportChoice(const Choice &choice, const CallSite &site);

  // Invocations.cpp
  struct Passed;
  Value invoke(Instance &declared, const Expressions &arguments, const CallSite &site);
  Instance *checkCallee(Instance &declared, size_t arguments, const CallSite &site);
  Passed pass(Instance &callee, size_t number, const Expression &given, bool staysPut,
              const CallSite &site);
  bool changesState(const Expression &argument);
  bool bindArray(const Instance &callee, const Parameter &declared, Passed &passed,
                 const CallSite &site);
  void bindOverlaps(const Signature &signature, std::vector<Passed> &passed);
  ir::Expr operandFor(const ir::Variable &parameter, const std::vector<Passed> &passed,
                      size_t number, const CallSite &site, std::vector<size_t> &copied);
  Bindings bindingsFor(Instance &callee, std::vector<Passed> &passed);
  Value callForEachArm(Instance &callee, std::vector<Passed> passed, const CallSite &site);
  Value callVariant(Instance &callee, std::vector<Passed> &passed, const CallSite &site);
  Value returnedPlace(const Variant &variant, const std::vector<Passed> &passed,
                      std::span<const ir::Expr> indices) const;
  Value emitCall(Instance &callee, const Variant &variant, std::vector<Passed> &passed,
                 const CallSite &site);
  ir::Expr hiddenArgument(const ir::Variable &parameter, const ir::Variable *argument, Range range);

  // IntrinsicCalls.cpp
  const ir::Function &composite(const ir::Intrinsic &intrinsic, const ir::Type &type,
                                bool forOutParameter);
  void noteHostMeaning(const Expression &call, const std::vector<Value> &arguments);
  /// With `isStandard`, it means what `std::name` does.
  Value intrinsicCall(const Expression &expression, bool isStandard);

  // Builtins.cpp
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
  Environment file;
  /// What file-scope declarations have bound, by the token of each name; and the last for each
  /// name.
  std::unordered_map<uint32_t, Symbol> globals;
  std::unordered_map<std::string_view, uint32_t> lastGlobals, lastTags;
  /// These three are by the first token of a declaration.
  std::unordered_map<uint32_t, Parsed<syntax::Declaration>> declarationTrees;
  std::unordered_map<uint32_t, Parsed<syntax::Function>> functionTrees;
  std::unordered_map<uint32_t, Parsed<Expression>> assertionTrees;
  /// Those at file scope, by the token of each name.
  std::unordered_map<uint32_t, Callable> callables;
  std::deque<Callable> memberFunctions;
  /// They stay out of the module.
  std::deque<ir::Function> recursiveFunctions;
  /// Definitions first.
  std::unordered_map<const KernelInfo *, Callables> kernelGroups;
  std::deque<Environment> environments;
  std::unordered_map<const ir::Record *, Class> classes;
  std::unordered_map<const ir::Nominal *, Environment *> enumerators;
  std::unordered_map<std::string, ir::Type> standardRecords;
  /// The kernels that host code may call for their value.
  size_t callCount = 0;
  /// What the limits count.
  unsigned instanceCount = 0, templateDepth = 0;
  uint64_t defaultCount = 0, stepsLeft = limits::evaluationSteps;
  std::unordered_map<std::string, const ir::Function *> composites;
  std::vector<std::string> callStack;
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
  /// A plain function of this name hides it in kernels too.
  bool givesWay = false;
};

struct Analyzer::Deduction {
  const std::vector<syntax::TemplateParameter> &parameters;
  std::vector<std::optional<TemplateArgument>> found;
  /// So many were given, and are not deduced.
  size_t given = 0;
  /// The first parameter for which two arguments differ, and the second of them.
  std::optional<std::pair<size_t, TemplateArgument>> conflict;
  /// The argument is a literal, which suits any floating-point type that is already known.
  bool isWeak = false;
  /// Of two patterns that match, the one with more is the more specialised.
  unsigned constraints = 0;
};

struct Analyzer::Candidate {
  Callable *callable;
  /// Null unless it is viable.
  Instance *instance = nullptr;
  std::vector<Rank> ranks;
  /// For each argument, the reference that takes it, if another might suit it better.
  std::vector<Parameter::Reference> references;
  unsigned constraints = 0;
  /// Why it is not viable.
  std::string obstacle;
  /// It might be viable, if brcc could read it.
  bool isObscure = false;

  bool isExact() const { return std::ranges::count(ranks, Rank::Exact) == std::ssize(ranks); }
};

struct Analyzer::Choice {
  std::vector<Argument> arguments;
  std::vector<Candidate> candidates;
  /// Those that no other is better than.
  std::vector<size_t> best;
  /// An argument has had its error.
  bool failed = false;

  const Candidate &chosen() const { return candidates[best[0]]; }
};

/// The operation that C spells this way.
ir::Op binaryOperation(std::string_view spelling);

/// The one with the higher conversion rank.
ir::Scalar commonScalar(ir::Scalar a, ir::Scalar b);
/// C's integer promotion.
inline ir::Scalar promoted(ir::Scalar scalar) { return commonScalar(scalar, ir::Scalar::Int); }

/// What reading a value of this type gives.
ir::Type readType(const ir::Type &type);
inline bool isScopedEnum(const ir::Type &type) {
  return type.nominal && type.nominal->kind == ir::Nominal::Kind::ScopedEnum;
}

/// Such as "<float, 3>"; empty if there are none.
std::string spellingOf(const TemplateArguments &arguments);
/// The same for host code; empty also if it cannot name one.
std::string hostSpellingOf(const TemplateArguments &arguments);
std::string hostSpellingOf(const TemplateArgument &argument);
/// Differs where two lists do.
std::string keyOf(const TemplateArguments &arguments);
/// The one that has this name.
std::optional<size_t> numberOf(const Source &source,
                               const std::vector<syntax::TemplateParameter> &parameters,
                               uint32_t name);

/// Whether host code can pass a value of this type to a kernel.
bool isHostType(const ir::Type &type);
std::string declarationOf(const Parameter &parameter);
/// Whether an error says that brcc cannot tell, not that C++ would refuse.
bool isObscurity(const Diagnostic &error);

/// Whether kernels have `std::name` as a function; and whether that is `min`, `max` or `clamp`.
bool isStandardFunction(std::string_view name);
bool isStandardChoice(std::string_view name);
/// C's `sinf` is `sin` of a float.
const ir::Intrinsic *intrinsicNamed(std::string_view name);

inline std::vector<const syntax::Expression *> operandsOf(const syntax::Expression &expression) {
  std::vector<const syntax::Expression *> operands;
  operands.reserve(expression.operands.size());
  for (const syntax::Expression &operand : expression.operands)
    operands.push_back(&operand);
  return operands;
}

inline std::string quotedName(const ir::Type &type) { return cat("'", argumentText(type), "'"); }
inline Value noValue() { return ir::node(ir::Op::Zero, ir::Type::none()); }

} // namespace brcc
