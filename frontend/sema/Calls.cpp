// Calls of kernels and constructors.
#include "frontend/sema/Analyzer.h"
#include "frontend/syntax/Classify.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Role;
using ir::Type;
using Kind = syntax::Expression::Kind;

namespace {

/// C's `sinf` is `sin` of a float.
const ir::Intrinsic *intrinsicNamed(std::string_view name) {
  const ir::Intrinsic *found = ir::findIntrinsic(name);
  if (found && found->isInternal)
    return nullptr;
  if (!found && name.ends_with('f'))
    if (found = ir::findIntrinsic(name.substr(0, name.size() - 1));
        found && found->domain != ir::Domain::Real)
      return nullptr;
  return found;
}

} // namespace

Value Analyzer::call(const Expression &expression) {
  uint32_t token = expression.token;
  std::string_view name = text(token);
  const Symbol *symbol = lookup(token);
  std::optional<Type> type =
      symbol ? symbol->type : builtinType(name == "unsigned" ? "uint" : name);
  auto kernel = definitions.find(name);
  if (symbol && symbol->variable) {
    (report(diag::NotCallable, at(token))
     << name << (symbol->variable->isIndexed() ? phrase::IndexedWithBrackets : phrase::AVariable))
            .note(diag::DeclaredHere, at(symbol->token))
        << name;
  } else if (!symbol && kernel != definitions.end()) {
    return kernelCall(kernel->second, expression);
  } else if (type) {
    return construct(*type, values(expression.operands), expression.range);
  } else if (std::optional<Value> result = builtinCall(expression)) {
    return std::move(*result);
  } else if (const ir::Intrinsic *intrinsic = intrinsicNamed(name)) {
    return intrinsicCall(*intrinsic, expression);
  } else if (auto host = outline.hostFunctions.find(name); host != outline.hostFunctions.end()) {
    (report(diag::HostFunction, at(token)) << name << phrase::DeclareKernel)
            .note(diag::DeclaredHere, at(host->second[0].token))
        << name;
  } else if (source[token].isOneOf("malloc", "calloc", "free", "rand", "memcpy", "memset", "exit",
                                   "puts", "fprintf", "streamRead", "streamWrite")) {
    report(diag::HostFunction, at(token)) << name << phrase::DoInHostCode;
    return {};
  } else if (context->poisoned.insert(name).second && !diagnostics.full()) {
    std::vector<std::string_view> candidates = builtinTypeNames();
    for (const ir::Intrinsic &each : ir::intrinsics())
      if (!each.isInternal)
        candidates.push_back(each.name);
    for (const Builtin &each : builtins())
      candidates.push_back(each.name);
    for (const auto &[other, definition] : definitions)
      if (other != context->function.name)
        candidates.push_back(other);
    suggest(report(diag::UnknownName, at(token)) << name, token, nearestSpelling(name, candidates));
  }
  for (const Expression &argument : expression.operands)
    if (argument.kind != Kind::String)
      this->expression(argument);
  return {};
}

bool Analyzer::checkArity(const Expression &call, size_t wanted, const std::string &signature) {
  if (call.operands.size() != wanted)
    (report(diag::WrongArity, call.range) << text(call.token) << wanted << call.operands.size())
            .note(diag::Signature, {})
        << signature;
  return call.operands.size() == wanted;
}

Value Analyzer::construct(const Type &type, std::vector<Value> parts, Range range) {
  if (type.isError() || std::ranges::any_of(parts, &Value::failed))
    return {};
  if (!type.isNumeric()) {
    report(diag::NotCallable, at(range.first))
        << text(range.first) << phrase::TypeWithoutConstructor;
    return {};
  }
  if (parts.size() == 1 && (!parts[0].type().isVector() || parts[0].type().width >= type.width))
    return convertTo(std::move(parts[0]), type, true);
  std::vector<Expr> components;
  for (Value &part : parts) {
    unsigned width = part.type().width;
    Expr converted = convertTo(std::move(part), Type(type.scalar, width), true);
    if (converted.type.isError())
      return {};
    if (width > 1)
      converted = spillUnlessTrivial(std::move(converted));
    for (unsigned i = 0; i < width; ++i)
      components.push_back(ir::component(converted, i));
  }
  if (components.size() == type.width)
    return ir::node(Op::Construct, type, std::move(components));
  report(diag::WrongComponents, range) << type << type.width << components.size();
  return {};
}

bool Analyzer::bindArray(const ir::Variable &parameter, const Value &argument,
                         const Expression &call, std::optional<ArrayBinding> &binding) {
  const Type &type = argument.type();
  const Expr &root = ir::rootOf(argument.expr);
  const ir::Variable *given = root.op == Op::Variable ? root.variable : nullptr;
  bool isStream = given && given->isIndexed();
  bool matches = given && type.base() == parameter.type && (given->writable || !parameter.writable);
  if (isStream)
    matches &= given->rank == parameter.rank && given->role == parameter.role;
  else
    matches &= type.extents.size() == parameter.rank &&
               (parameter.declaredExtents.empty() || parameter.declaredExtents == type.extents);
  if (matches && !isStream)
    binding = {type, given->space};
  if (!matches && !argument.failed())
    (report(diag::WrongArgument, argument.expr.range)
     << text(call.token) << cat("'", declarationOf(parameter), "'") << parameter.name
     << (given && &root == &argument.expr ? cat("'", declarationOf(*given), "'")
                                          : quotedName(argument.shownType())))
            .note(diag::DeclaredHere, parameter.range)
        << parameter.name;
  return matches;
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

Value Analyzer::kernelCall(Definition &callee, const Expression &expression) {
  callee.calledByKernel = true;
  const ir::Function *function = lowered(callee, {}, expression.range);
  if (function && !callee.info->defined)
    report(diag::UndefinedKernel, at(expression.token)) << function->name;
  if (!function || !callee.info->defined) {
    for (const Expression &argument : expression.operands)
      this->expression(argument);
    return {};
  }
  recordUse(expression.token, callee.info->name, [&] { return signatureOf(*function); });
  if (callee.hasDiscard)
    report(diag::NotCallable, at(expression.token)) << function->name << phrase::KernelWithDiscard;
  size_t arity = arityOf(*function);
  if (expression.operands.size() != arity) {
    (report(diag::WrongArity, expression.range)
     << function->name << arity << expression.operands.size())
            .note(diag::DeclaredHere, function->range)
        << function->name;
    return {};
  }

  Bindings bindings(arity);
  std::vector<std::optional<Expr>> targets(arity);
  std::vector<const ir::Variable *> origins(arity);
  bool failed = false;
  std::vector<Value> arguments = inOrder(arity, [&](size_t i) -> Value {
    const ir::Variable &parameter = *function->parameters[i];
    const Expression &given = expression.operands[i];
    if (parameter.isReference()) {
      targets[i] = place(given, true);
      origins[i] = targets[i] ? ir::rootOf(*targets[i]).variable : nullptr;
      failed |= !targets[i];
      return {};
    }
    Value argument = this->expression(given);
    origins[i] = ir::rootOf(argument.expr).variable;
    if (parameter.isIndexed()) {
      failed |= !bindArray(parameter, argument, expression, bindings[i]);
      return argument;
    }
    argument = convertTo(readable(std::move(argument)), parameter.type);
    failed |= argument.failed();
    return argument;
  });
  bool differs = std::ranges::any_of(bindings, &std::optional<ArrayBinding>::has_value) ||
                 (function->find(Role::VoutTickets) != nullptr) != context->takesTickets;
  for (size_t i = 0; i < arity && differs; ++i)
    if (function->parameters[i]->role == Role::Vout)
      bindings[i] = {.takesTickets = context->takesTickets};
  if (!failed && std::ranges::any_of(bindings, &std::optional<ArrayBinding>::has_value))
    function = lowered(callee, bindings, expression.range);
  if (failed || !function)
    return {};

  // A plain variable is passed by reference. Anything else is copied in, and copied back.
  std::vector<Expr> operands;
  std::vector<size_t> copied;
  for (size_t i = 0; i < arity; ++i) {
    const ir::Variable &parameter = *function->parameters[i];
    if (!targets[i]) {
      operands.push_back(std::move(arguments[i].expr));
      continue;
    }
    bool direct = targets[i]->op == Op::Variable && targets[i]->type == parameter.type &&
                  origins[i]->space == ir::Space::Private &&
                  std::ranges::count(origins, origins[i]) == 1;
    if (parameter.role == Role::Vout && (!direct || origins[i]->role != Role::Vout)) {
      report(diag::WrongArgument, targets[i]->range)
          << function->name << cat("'", declarationOf(parameter), "'") << parameter.name
          << quotedName(targets[i]->type);
      return {};
    }
    if (direct) {
      operands.push_back(std::move(*targets[i]));
      continue;
    }
    bool widens = targets[i]->type.isNumeric() && targets[i]->type.width < parameter.type.width;
    operands.push_back(spill(parameter.overwritten || widens
                                 ? ir::zero(parameter.type)
                                 : convertTo(readable(*targets[i]), parameter.type, true)));
    operands.back().range = targets[i]->range;
    copied.push_back(i);
  }
  for (const ir::Variable *parameter : std::span(function->parameters).subspan(arity)) {
    size_t of =
        std::ranges::find(function->parameters, parameter->source) - function->parameters.begin();
    operands.push_back(
        hiddenArgument(*parameter, of < arity ? origins[of] : nullptr, expression.range));
  }
  if (std::ranges::any_of(operands, &Type::isError, &Expr::type))
    return {};
  if (function->effects.barrier && context->isReduction)
    report(diag::NotInReduction, expression.range) << "'syncGroup()'";
  else if (function->effects.barrier)
    context->needsGroup = expression.range;

  Expr invocation = ir::call(*function, operands);
  invocation.range = expression.range;
  const ir::Effects &effects = function->effects;
  if (!effects.writes && !effects.reports && !effects.barrier)
    return function->result.isVoid() ? noValue() : invocation;
  ++context->sideEffects;
  Value result = function->result.isVoid() ? noValue() : spill(invocation);
  if (function->result.isVoid())
    emit(ir::statement(ir::Stmt::Kind::Evaluate, ir::listOf(std::move(invocation))),
         expression.range);
  for (size_t i : copied)
    store(*targets[i], convertTo(readable(operands[i]), targets[i]->type), expression.range);
  return result;
}

} // namespace brcc
