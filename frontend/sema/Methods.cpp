// Methods, overloaded operators, and the conversions that structs define.
#include "frontend/sema/Analyzer.h"

namespace brcc {

using ir::Scalar;
using ir::Type;
using Kind = syntax::Expression::Kind;

Value Analyzer::methodCall(const Expression &expression) {
  std::string_view name = text(expression.token);
  const Expression &before = expression.operands[0];
  Expressions arguments = operandsOf(expression);
  if (source[before.range.last + 1] == "->")
    arguments[0] = &fabricate(objectOf(expression));
  const Value &object = prepare(*arguments[0]);
  bool isStream = object.expr.op == ir::Op::Variable && object.expr.variable->isIndexed();
  Class *owner = isStream ? nullptr : classOf(object.type());
  if (object.failed())
    return {};
  if (owner && owner->isStandardArray)
    if (std::optional<Value> result = arrayMethod(expression, *arguments[0]))
      return std::move(*result);
  if (!owner) {
    bool asksSize = source[expression.token].isOneOf("size", "extent", "count", "width", "height");
    report(diag::NoMethods, {before.range.last + 1, expression.token})
        << source.spelling(before.range)
        << (intrinsicNamed(name) ? phraseText(phrase::CallIntrinsic, name)
            : asksSize           ? phraseText(phrase::UseExtent, source.spelling(before.range))
                                 : phraseText(phrase::WriteFunction));
    return {};
  }
  const Symbol *symbol = memberOf(owner->scope, expression.token);
  if (!symbol) {
    reportUnknownMember(*owner, expression.token);
    return {};
  }
  if (!symbol->owner || symbol->field) {
    Value member =
        symbol->field ? this->expression(*arguments[0]) : valueOf(*symbol, expression.token);
    if (symbol->field)
      member.expr = ir::field(std::move(member.expr), *symbol->field);
    member.expr.range = {before.range.first, expression.token};
    return apply(fabricate(std::move(member)), expression, 1);
  }
  return memberCall(*owner, name, arguments, siteOf(expression));
}

std::optional<Value> Analyzer::arrayMethod(const Expression &call, const Expression &object) {
  const Token &name = source[call.token];
  const Type elements = prepare(object).type().record->fields[0].type;
  uint32_t size = elements.extents[0];
  if (call.operands.size() != 1U + name.isOneOf("at", "fill") ||
      !name.isOneOf("size", "front", "back", "at", "fill"))
    return {};
  if (name == "size")
    return ir::integer(Scalar::ULong, size);
  if (name != "fill") {
    Value whole = expression(object);
    Value index = name == "at" ? value(call.operands[1])
                               : ir::integer(Scalar::Int, name == "back" ? size - 1 : 0);
    return index.failed() ? Value() : subscript(std::move(whole), std::move(index), call);
  }
  std::optional<ir::Expr> target = place(object, true);
  ir::Expr each = spill(valueFor(elements.element(), call.operands[1]));
  if (!target || each.type.isError())
    return Value();
  store(*target,
        ir::node(ir::Op::Construct, target->type,
                 {ir::node(ir::Op::Construct, elements, std::vector(size, each))}),
        call.range);
  return noValue();
}

/// A method's name alone, or after its struct's.
Value Analyzer::ownMethodCall(Class &owner, const Expression &expression) {
  std::string_view name = text(expression.token);
  Expressions arguments = operandsOf(expression);
  CallSite site = siteOf(expression);
  if (Value object = context->object ? valueOf(*context->object, 0) : Value();
      object.type() == owner.type) {
    object.expr.range = at(expression.token);
    arguments.insert(arguments.begin(), &fabricate(std::move(object)));
    return memberCall(owner, name, arguments, site);
  }
  Callables statics = owner.methods[name];
  std::erase_if(statics, [](const Callable *each) { return each->takesObject; });
  if (!statics.empty())
    return invoke(choose(statics, arguments, site), arguments, site);
  report(diag::NeedsObject, at(expression.token)) << name << owner.type;
  return {};
}

Value Analyzer::memberCall(Class &owner, std::string_view key, const Expressions &arguments,
                           CallSite site) {
  const Callables &methods = owner.methods[key];
  site.hasObject = true;
  if (methods.size() == 1 && !methods[0]->isTemplate && methods[0]->takesObject && !site.part)
    return invoke(*instanceOf(*methods[0], {}, site.token), arguments, site);
  return invoke(choose(methods, arguments, site), arguments, site);
}

/// The call's operands from `first` on are the arguments.
Value Analyzer::apply(const Expression &object, const Expression &call, size_t first) {
  Type type = prepare(object).type();
  Class *owner = classOf(type);
  if (!owner || !owner->methods.contains("(")) {
    if (!type.isError())
      report(diag::NotCallable, object.range)
          << source.spelling(object.range) << phraseText(phrase::AValueOf, type);
    return {};
  }
  Expressions arguments = operandsOf(call);
  arguments.erase(arguments.begin(), arguments.begin() + first);
  arguments.insert(arguments.begin(), &object);
  return memberCall(*owner, "(", arguments, {call.token, call.range});
}

std::optional<Value> Analyzer::overloadedOperator(const Expression &expression) {
  std::string_view symbol = text(expression.token);
  if (!outline.operators.contains(symbol) && !outline.operators.contains("operator"))
    return {};
  Expressions arguments = operandsOf(expression);
  if (expression.kind == Kind::Postfix)
    arguments.push_back(&fabricate(ir::integer(Scalar::Int, 0)));
  bool hasRecord = false, hasVector = false, hasEnum = false, hasScoped = false;
  for (const Expression *argument : arguments) {
    Type type = argument->kind == Kind::List ? Type() : readType(prepare(*argument).type());
    hasRecord |= type.isRecord();
    hasVector |= type.isVector();
    hasEnum |= type.nominal != nullptr;
    hasScoped |= isScopedEnum(type);
  }
  // Old programs give host code the operators that kernels have built in.
  if (!hasRecord && !hasScoped && (context->isKernel || (!hasVector && !hasEnum)))
    return {};
  Callables candidates = functionsNamed(symbol, expression.token, arguments);
  Type left = prepare(*arguments[0]).type();
  if (Class *owner = classOf(left); owner && owner->methods.contains(symbol))
    std::ranges::copy(owner->methods[symbol], std::back_inserter(candidates));
  bool assigns = expression.kind == Kind::Assign;
  CallSite site{expression.token, expression.range};
  site.isOrdered = assigns || source[expression.token].isOneOf("<<", ">>", "&&", "||");
  Choice choice = choose(candidates, arguments, site);
  if (choice.failed)
    return Value();
  bool isBuiltInBetter =
      symbol == "=" ? choice.arguments[1].isList || choice.arguments[1].type == left
                    : !hasRecord && !hasVector &&
                          (!hasScoped || symbol.ends_with('=') || symbol == "<" || symbol == ">");
  if (!choice.best.empty() && (choice.chosen().isExact() || !isBuiltInBetter)) {
    // The right side of an assignment goes first.
    if (assigns && arguments[1]->kind != Kind::List && changesState(*arguments[1]))
      arguments[1] = &fabricate(this->expression(*arguments[1]));
    return invoke(choice, arguments, site);
  }
  bool converts = false, isLogical = source[expression.token].isOneOf("!", "&&", "||");
  for (size_t i = assigns; i < expression.operands.size() && symbol != "="; ++i)
    if (Callable *conversion = conversionOf(choice.arguments[i].type,
                                            isLogical ? Scalar::Bool : Scalar::Double, isLogical)) {
      Prepared converted;
      unsigned before = context->sideEffects;
      converted.effects = capture([&] {
        converted.value = invoke(*instanceOf(*conversion, {}, site.token), {arguments[i]}, site);
      });
      converted.changesState = std::exchange(context->sideEffects, before) != before;
      converted.value.expr.range = arguments[i]->range;
      context->prepared[&arguments[i]->ungrouped()] = std::move(converted);
      converts = true;
    }
  if (!hasRecord || converts || candidates.empty() || symbol == "=")
    return {};
  return invoke(choice, arguments, site);
}

/// The operator that turns a struct into this type, or else its only one that gives a number.
Callable *Analyzer::conversionOf(const Type &from, const Type &to, bool isCast) {
  Class *owner = classOf(from);
  if (!owner || !owner->methods.contains("operator"))
    return nullptr;
  Callables near;
  for (Callable *each : owner->methods["operator"]) {
    bool isExplicit = each->head->has(source, "explicit");
    if (each->isTemplate || !syntaxOf(*each) || (isExplicit && !isCast))
      continue;
    const Type &result = signatureOf(*instanceOf(*each, {}, each->name)).result;
    if (result == to)
      return each;
    if (result.isNumeric() && to.isNumeric() && !isExplicit)
      near.push_back(each);
  }
  return near.size() == 1 ? near[0] : nullptr;
}

Analyzer::Callables Analyzer::convertingConstructors(const Type &type, bool isCast) {
  Callables found;
  if (const Class *owner = classOf(type))
    std::ranges::copy_if(owner->constructors, std::back_inserter(found), [&](const Callable *each) {
      return isCast || !each->head->has(source, "explicit");
    });
  return found;
}

std::optional<ir::Expr> Analyzer::userConversion(Value &value, const Type &type, bool isCast) {
  Callable *conversion = conversionOf(value.type(), type, isCast);
  Callables constructors = convertingConstructors(type, isCast);
  if (!conversion && constructors.empty())
    return {};
  CallSite site{.token = value.expr.range.first, .range = value.expr.range, .isConversion = true};
  Expressions argument{&fabricate(value)};
  if (conversion)
    return convertTo(invoke(*instanceOf(*conversion, {}, site.token), argument, site), type,
                     isCast);
  Choice choice = choose(constructors, argument, site);
  return choice.best.empty() ? std::nullopt : std::optional(invoke(choice, argument, site).expr);
}

} // namespace brcc
