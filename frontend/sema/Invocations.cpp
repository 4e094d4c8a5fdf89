// A call of a function that has been chosen: its arguments, its variant and its result.
#include "frontend/sema/Analyzer.h"
#include "frontend/sema/PlacePaths.h"
#include "ir/Walk.h"

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Role;
using ir::Type;
using Reference = Parameter::Reference;

struct Analyzer::Passed {
  enum class Kind : uint8_t {
    Copy,
    /// A const reference, which is read only when all arguments have been evaluated.
    View,
    Target,
    Array,
    /// The object of a method that is not const, where nothing may change it.
    Guarded,
  };

  Kind kind = Kind::Copy;
  Value value;
  const Expression *syntax = nullptr;
  std::optional<Binding> binding;
  /// What a copy was made from, which gives a stream its position.
  const ir::Variable *source = nullptr;

  const ir::Variable *origin() const { return ir::rootOf(value.expr).variable; }
  bool writes() const { return kind == Kind::Target || (binding && binding->isWritable); }
  bool clashesWith(const Passed &other) const {
    return this != &other && kind != Kind::Copy && other.kind != Kind::Copy &&
           (writes() || other.writes()) && mayOverlap(value.expr, other.value.expr);
  }
};

bool Analyzer::changesState(const Expression &argument) {
  if (argument.kind == Expression::Kind::List)
    return true;
  prepare(argument);
  return context->prepared.at(&argument.ungrouped()).changesState;
}

/// The instance that has the body. Null after a message.
Instance *Analyzer::checkCallee(Instance &declared, size_t arguments, const CallSite &site) {
  const Callable &callable = *declared.callable;
  std::string name = nameAt(callable.name);
  Instance *callee = definitionOf(declared);
  (callee ? *callee : declared).callable->isCalled = declared.callable->isCalled = true;
  const Signature &signature = signatureOf(declared);
  if (callable.isKernel && callee) {
    const Variant *base = lowered(*callee, {}, site.range);
    if (!base || !base->function)
      return nullptr;
    if (callee->hasDiscard)
      report(diag::NotCallable, at(site.token)) << name << phrase::KernelWithDiscard;
  } else if (!callable.isKernel &&
             std::ranges::any_of(signature.diagnostics, &Diagnostic::isError)) {
    repeat({*std::ranges::find_if(signature.diagnostics, &Diagnostic::isError)}, declared,
           site.range);
    return nullptr;
  } else if (!callee) {
    if (callable.isKernel && syntaxOf(callable))
      report(diag::UndefinedKernel, at(site.token)) << name;
    else if (!callable.isKernel)
      (report(diag::HostFunction, at(site.token))
       << name
       << (callable.head && callable.head->isDeleted ? phrase::IsDeleted : phrase::ShowDefinition))
              .note(diag::DeclaredHere, at(callable.name))
          << name;
    return nullptr;
  }
  size_t most = signature.parameters.size();
  if (arguments > most || (arguments < most && !signature.parameters[arguments].fallback)) {
    (report(diag::WrongArity, site.range)
     << name << most - callable.takesObject << arguments - callable.takesObject)
            .note(diag::DeclaredHere, at(callee->callable->name))
        << name;
    return nullptr;
  }
  return callee;
}

bool Analyzer::bindArray(const Instance &callee, const Parameter &declared, Passed &passed,
                         const CallSite &site) {
  const ir::Variable &parameter = declared.variable;
  Value &argument = passed.value;
  bool isKernel = callee.callable->isKernel;
  bool writes = isKernel ? parameter.writable : !declared.isConst && isWritable(argument);
  Expr &root = ir::rootOf(argument.expr);
  if (argument.type().isArray() && root.op != Op::Variable && !writes)
    root = spill(std::move(root));
  const Type &type = argument.type();
  const ir::Variable *given = root.op == Op::Variable ? root.variable : nullptr;
  bool isStream = given && given->isIndexed();
  bool matches = given && readType(type.base()) == readType(parameter.type) &&
                 ir::isFixed(type.scalar) == ir::isFixed(parameter.type.scalar) &&
                 (!writes || isWritable(argument));
  if (isStream)
    matches &= given->rank == parameter.rank && (given->role == parameter.role || !isKernel);
  else if (isKernel)
    matches &= type.extents.size() == parameter.rank &&
               (parameter.declaredExtents.empty() || parameter.declaredExtents == type.extents);
  else
    matches &= rankOf({.type = type, .rank = static_cast<unsigned>(type.extents.size())}, declared,
                      false) == Rank::Exact;
  if (matches && writes)
    checkWritable(argument, *passed.syntax);
  if (matches && !isStream)
    passed.binding = {Binding::Kind::Array, type, given->space, writes};
  else if (matches && !isKernel)
    passed.binding = {Binding::Kind::Stream, type, given->space, given->writable};
  if (!matches && !argument.failed())
    (report(diag::WrongArgument, argument.expr.range)
     << text(site.token) << cat("'", declarationOf(parameter), "'") << parameter.name
     << (given && &root == &argument.expr ? cat("'", declarationOf(*given), "'")
                                          : quotedName(argument.shownType())))
            .note(diag::DeclaredHere, parameter.range)
        << parameter.name;
  return matches;
}

/// With `staysPut`, no later argument can change the indices in this one.
Analyzer::Passed Analyzer::pass(Instance &callee, size_t number, const Expression &given,
                                bool staysPut, const CallSite &site) {
  const Parameter &parameter = signatureOf(callee).parameters[number];
  const ir::Variable &variable = parameter.variable;
  Passed passed{.syntax = &given};
  if (given.kind == Expression::Kind::List && !variable.isReference() && !variable.isIndexed()) {
    passed.value = valueFor(variable.type, given);
    return passed;
  }
  const Value &peeked = prepare(given);
  bool isStream = peeked.expr.op == Op::Variable && peeked.expr.variable->isIndexed();
  bool hasType = readType(peeked.type()) == readType(variable.type) && !isStream;
  bool isObject = number == 0 && callee.callable->takesObject;
  bool forwards = parameter.reference == Reference::Forwarding && hasType && isWritable(peeked);
  if (variable.isIndexed()) {
    passed.kind = Passed::Kind::Array;
    passed.value = expression(given);
    if (!bindArray(callee, parameter, passed, site))
      passed.value = {};
  } else if (isObject && variable.isReference() && !isWritable(peeked)) {
    passed.value = expression(given);
    passed.kind = passed.value.isPlace() || passed.value.constView != 0 ? Passed::Kind::Guarded
                                                                        : Passed::Kind::Target;
    if (!passed.value.isPlace())
      passed.value.expr = spill(std::move(passed.value.expr));
  } else if (variable.isReference() || forwards) {
    if (parameter.reference == Reference::Mutable && !hasType && isWritable(peeked)) {
      report(diag::BadReference, given.range) << variable.name << variable.type;
      return passed;
    }
    passed.kind = Passed::Kind::Target;
    ir::Variable *named = peeked.named;
    if (std::optional<Expr> target = place(given, true))
      (passed.value = std::move(*target)).named = named;
    if (forwards)
      passed.binding = {.kind = Binding::Kind::Forward, .isWritable = true};
    return passed;
  } else if (parameter.reference != Reference::None && hasType && peeked.isPlace() &&
             peeked.type().nominal == variable.type.nominal && peeked.type() == variable.type) {
    passed.kind = Passed::Kind::View;
    passed.value = expression(given);
  } else {
    Value argument = expression(given);
    passed.source = ir::rootOf(argument.expr).variable;
    passed.value = convertTo(readable(std::move(argument)), variable.type);
    return passed;
  }
  if (!staysPut && !passed.value.failed())
    stabilize(passed.value.expr, true);
  return passed;
}

// References that may reach the same memory cannot be copied in and out, so the callee gets the
// whole variable once.
void Analyzer::bindOverlaps(const Signature &signature, std::vector<Passed> &passed) {
  auto isReference = [&](size_t i) {
    const Parameter &parameter = signature.parameters[i];
    const Expr &root = ir::rootOf(passed[i].value.expr);
    return (parameter.reference != Reference::None || passed[i].kind == Passed::Kind::Array) &&
           passed[i].kind != Passed::Kind::Copy && root.op == Op::Variable &&
           !root.variable->isIndexed() && root.variable->space == ir::Space::Private &&
           (passed[i].kind != Passed::Kind::Target ||
            passed[i].value.type() == parameter.variable.type);
  };
  std::set<const ir::Variable *> shared;
  for (size_t i = 0; i < passed.size(); ++i)
    for (size_t j = 0; j < i; ++j)
      if (isReference(i) && isReference(j) && passed[i].clashesWith(passed[j]) &&
          (passed[i].kind != Passed::Kind::Array || passed[j].kind != Passed::Kind::Array))
        shared.insert(passed[i].origin());
  std::map<const ir::Variable *, size_t> leaders;
  for (size_t i = 0; i < passed.size(); ++i) {
    if (isReference(i) && shared.contains(passed[i].origin()))
      passed[i].binding = {.kind = Binding::Kind::Overlap,
                           .type = passed[i].origin()->type,
                           .isWritable = passed[i].writes(),
                           .leader = leaders.try_emplace(passed[i].origin(), i).first->second,
                           .path = pathOf(passed[i].value.expr),
                           .place = passed[i].value.expr};
  }
}

Bindings Analyzer::bindingsFor(Instance &callee, std::vector<Passed> &passed) {
  const Signature &signature = signatureOf(callee);
  bindOverlaps(signature, passed);
  Bindings bindings;
  for (const Passed &each : passed)
    bindings.push_back(each.binding);
  bool differs = std::ranges::any_of(bindings, &std::optional<Binding>::has_value);
  if (callee.callable->isKernel)
    differs |=
        (callee.variants[0].function->find(Role::VoutTickets) != nullptr) != context->takesTickets;
  for (size_t i = 0; i < passed.size() && differs; ++i)
    if (signature.parameters[i].variable.role == Role::Vout)
      bindings[i] = {.kind = Binding::Kind::Vout, .takesTickets = context->takesTickets};
  return std::ranges::any_of(bindings, &std::optional<Binding>::has_value) ? bindings : Bindings();
}

Expr Analyzer::hiddenArgument(const ir::Variable &parameter, const ir::Variable *argument,
                              Range range) {
  if (parameter.extentAxis) {
    bool isElement = argument && argument->isIndexed() && !parameter.source->isIndexed();
    return extentAlong(*parameter.extentAxis, isElement ? nullptr : argument);
  }
  if (parameter.source && parameter.source->role == Role::Vout)
    return ir::read(hiddenParameter(parameter.role, argument));
  if (parameter.role != Role::Shared)
    return position(parameter.role, argument, range);
  report(diag::NotCallable, at(range.first)) << text(range.first) << phrase::KernelWithShared;
  return {};
}

Value Analyzer::invoke(Instance &declared, const Expressions &arguments, const CallSite &site) {
  Instance *callee = checkCallee(declared, arguments.size(), site);
  if (!callee) {
    for (const Expression *argument : arguments)
      if (argument->kind != Expression::Kind::List && argument->kind != Expression::Kind::String)
        expression(*argument);
    return {};
  }
  const std::vector<Parameter> &parameters = signatureOf(declared).parameters;
  size_t lastChange = 0;
  for (size_t i = 0; i < arguments.size(); ++i)
    lastChange = changesState(*arguments[i]) ? i : lastChange;
  std::vector<Passed> passed;
  std::vector<Value> copies = inOrder(
      parameters.size(),
      [&](size_t i) {
        const Parameter &parameter = parameters[i];
        const Expression &given =
            i < arguments.size()
                ? *arguments[i]
                : fabricate(
                      readable(valueIn(*declared.environment, declared.callable->isKernel, {},
                                       parameter.variable.type, *parameter.fallback, site.range)));
        Passed &added = passed.emplace_back(pass(*callee, i, given, i >= lastChange, site));
        return added.kind == Passed::Kind::Copy ? std::move(added.value) : Value();
      },
      site.isOrdered);
  for (size_t i = 0; i < passed.size(); ++i)
    if (passed[i].kind == Passed::Kind::Copy)
      passed[i].value = std::move(copies[i]);
  if (std::ranges::any_of(passed, &Value::failed, &Passed::value))
    return {};
  return callForEachArm(*callee, std::move(passed), site);
}

// A choice is copied in and out, unless another reference may reach the same memory. Then each of
// its arms gets a call of its own.
Value Analyzer::callForEachArm(Instance &callee, std::vector<Passed> passed, const CallSite &site) {
  size_t number = 0, calls = 1;
  for (const Passed &each : passed)
    if (isChoice(each.value.expr) && calls <= limits::alternatives &&
        std::ranges::any_of(passed, [&](const Passed &other) { return each.clashesWith(other); })) {
      number = &each - passed.data();
      calls *= alternativesOf(each.value.expr).size();
    }
  if (calls == 1)
    return callVariant(callee, passed, site);
  if (calls > limits::alternatives) {
    report(diag::Limit, site.range) << phrase::Alternatives << limits::alternatives;
    return {};
  }
  Expr choice = passed[number].value.expr, condition = spill(conditionOf(choice));
  ir::Block arms[2];
  Value results[2];
  for (int i = 0; i < 2; ++i) {
    passed[number].value.expr = armOf(choice, i == 0);
    arms[i] = capture([&] { results[i] = callForEachArm(callee, passed, site); });
    if (results[i].failed())
      return {};
  }
  Value result = noValue();
  if (areAlternatives(results[0], results[1])) {
    // The indices of each result must outlive its arm.
    for (ir::Block &arm : arms)
      for (ir::Stmt &stmt : arm)
        if (const ir::Variable *saved = stmt.variable; stmt.kind == ir::Stmt::Kind::Declare) {
          emit(ir::declare(*saved, ir::zero(saved->type)));
          stmt = ir::assign(ir::read(*saved), std::move(stmt.operands[0]));
        }
    result = either(condition, std::move(results[0]), std::move(results[1]));
  } else if (!results[0].type().isVoid()) {
    result = spill(ir::zero(results[0].type()));
    result.constView = signatureOf(callee).returnsPlace ? callee.callable->name : 0;
    for (int i = 0; i < 2; ++i)
      arms[i].push_back(ir::assign(result.expr, std::move(results[i].expr)));
  }
  emit(ir::branch(condition, std::move(arms[0]), std::move(arms[1])), site.range);
  return result;
}

Value Analyzer::callVariant(Instance &callee, std::vector<Passed> &passed, const CallSite &site) {
  const Variant *variant = lowered(callee, bindingsFor(callee, passed), site.range);
  if (!variant)
    return {};
  repeat(variant->diagnostics, callee, site.range);
  if (!variant->function || (!variant->isSound && !callee.callable->isKernel) ||
      std::ranges::any_of(variant->diagnostics, &Diagnostic::isError))
    return {};
  if (site.token >= site.range.first && !site.isConversion)
    recordUse(site.token, callee.callable->name, [&] { return describe(callee); });
  Value result = emitCall(callee, *variant, passed, site);
  return variant->recursion.empty() || result.failed()
             ? result
             : runEarly(std::move(result), callee, *variant, site.range);
}

Value Analyzer::returnedPlace(const Variant &variant, const std::vector<Passed> &passed,
                              std::span<const Expr> indices) const {
  const auto &parameters = variant.function->parameters;
  Value result;
  for (size_t i = variant.returned.size(); i-- > 0;) {
    const Expr &path = variant.returned[i];
    const Passed &whole =
        passed[std::ranges::find(parameters, ir::rootOf(path).variable) - parameters.begin()];
    bool isRoot = whole.binding && whole.binding->kind == Binding::Kind::Overlap;
    Value part = whole.value;
    part.expr = followed(path, isRoot ? ir::read(*whole.origin()) : whole.value.expr, indices);
    result = result.failed()
                 ? std::move(part)
                 : either(ir::binary(Op::Equal, indices.back(), ir::integer(ir::Scalar::Int, i)),
                          std::move(part), std::move(result));
  }
  return result;
}

// A plain variable is passed by reference. Anything else is copied in, and copied back.
Expr Analyzer::operandFor(const ir::Variable &parameter, const std::vector<Passed> &passed,
                          size_t number, const CallSite &site, std::vector<size_t> &copied) {
  const Passed &argument = passed[number];
  const Expr &target = argument.value.expr;
  if (argument.binding && argument.binding->kind == Binding::Kind::Overlap)
    return argument.binding->leader == number ? ir::read(*argument.origin())
                                              : ir::zero(parameter.type);
  if (argument.kind != Passed::Kind::Target)
    return target;
  if (!parameter.writable)
    return convertTo(readable(target), parameter.type);
  bool direct = target.op == Op::Variable && target.type == parameter.type &&
                target.variable->space == ir::Space::Private &&
                std::ranges::count_if(passed, [&](const Passed &other) {
                  return (other.kind == Passed::Kind::Copy ? other.source : other.origin()) ==
                         target.variable;
                }) == 1;
  if (parameter.role == Role::Vout && (!direct || target.variable->role != Role::Vout)) {
    report(diag::WrongArgument, target.range)
        << text(site.token) << cat("'", declarationOf(parameter), "'") << parameter.name
        << quotedName(target.type);
    return {};
  }
  if (direct)
    return target;
  bool widens = target.type.isNumeric() && target.type.width < parameter.type.width;
  Expr copy =
      spill(parameter.overwritten || widens ? ir::zero(parameter.type)
                                            : convertTo(readable(target), parameter.type, true));
  copy.range = target.range;
  copied.push_back(number);
  return copy;
}

Value Analyzer::emitCall(Instance &callee, const Variant &variant, std::vector<Passed> &passed,
                         const CallSite &site) {
  const ir::Function &function = *variant.function;
  if (!passed.empty() && passed[0].kind == Passed::Kind::Guarded &&
      function.parameters[0]->writable) {
    (report(diag::MethodChanges, passed[0].syntax->range)
     << nameAt(callee.callable->name) << source.spelling(passed[0].syntax->range))
            .note(diag::DeclaredHere, function.range)
        << nameAt(callee.callable->name);
    return {};
  }
  std::vector<Expr> operands, returnedIndices;
  std::vector<size_t> copied;
  for (size_t i = 0; i < passed.size(); ++i)
    operands.push_back(operandFor(*function.parameters[i], passed, i, site, copied));
  for (const Passed &each : passed)
    if (each.binding && each.binding->kind == Binding::Kind::Overlap)
      std::ranges::move(indicesOf(each.value.expr), std::back_inserter(operands));
  while (operands.size() < arityOf(function))
    operands.push_back(returnedIndices.emplace_back(spill(ir::zero(ir::Scalar::Int))));
  auto numberOf = [&](const ir::Variable *parameter) -> size_t {
    return std::ranges::find(function.parameters, parameter) - function.parameters.begin();
  };
  for (const ir::Variable *parameter : std::span(function.parameters).subspan(operands.size())) {
    const Passed *of = numberOf(parameter->source) < passed.size()
                           ? &passed[numberOf(parameter->source)]
                           : nullptr;
    operands.push_back(hiddenArgument(*parameter,
                                      !of                              ? nullptr
                                      : of->kind == Passed::Kind::Copy ? of->source
                                                                       : of->origin(),
                                      site.range));
  }
  if (std::ranges::any_of(operands, &Type::isError, &Expr::type))
    return {};
  const ir::Effects &effects = function.effects;
  if (effects.barrier && context->isReduction)
    report(diag::NotInReduction, site.range) << "'syncGroup()'";
  else if (effects.barrier)
    context->needsGroup = site.range;

  Expr invocation = ir::call(function, operands);
  invocation.range = site.range;
  Value result = function.result.isVoid() ? noValue() : invocation;
  if (effects.writes || effects.reports || effects.barrier) {
    ++context->sideEffects;
    if (function.result.isVoid())
      emit(ir::statement(ir::Stmt::Kind::Evaluate, ir::listOf(std::move(invocation))), site.range);
    else
      result = spill(std::move(invocation));
  }
  for (size_t i : copied)
    store(passed[i].value.expr, convertTo(readable(operands[i]), passed[i].value.type()),
          site.range);
  if (!variant.returned.empty())
    return returnedPlace(variant, passed, returnedIndices);
  if (signatureOf(callee).returnsPlace)
    result.constView = callee.callable->name;
  return result;
}

} // namespace brcc
