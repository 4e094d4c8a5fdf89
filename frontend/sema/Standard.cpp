// The part of C++'s library that kernels have.
#include "frontend/sema/Analyzer.h"
#include "ir/Walk.h"

#include <limits>

namespace brcc {

using ir::Expr;
using ir::Scalar;
using ir::Type;
using Parts = std::span<const syntax::Path::Part>;

namespace {

template <class Real> std::optional<Expr> realLimit(Scalar scalar, std::string_view name) {
  using Limits = std::numeric_limits<Real>;
  static const std::map<std::string_view, Real> values = {{"max", Limits::max()},
                                                          {"min", Limits::min()},
                                                          {"lowest", Limits::lowest()},
                                                          {"epsilon", Limits::epsilon()},
                                                          {"infinity", Limits::infinity()},
                                                          {"quiet_NaN", Limits::quiet_NaN()},
                                                          {"denorm_min", Limits::denorm_min()}};
  if (name == "digits")
    return ir::integer(Scalar::Int, Limits::digits);
  return values.contains(name) ? std::optional(ir::real(scalar, values.at(name))) : std::nullopt;
}

std::optional<Expr> numericLimit(Scalar scalar, std::string_view name) {
  bool isReal = ir::isReal(scalar);
  if (name == "is_signed" || name == "is_integer" || name == "has_infinity")
    return ir::integer(Scalar::Bool, name == "is_signed" ? ir::isSigned(scalar)
                                                         : (name == "is_integer") != isReal);
  if (isReal)
    return scalar == Scalar::Float ? realLimit<float>(scalar, name)
                                   : realLimit<double>(scalar, name);
  if (name == "digits")
    return ir::integer(Scalar::Int, std::bit_width(ir::highestOf(scalar)));
  if (name == "max")
    return ir::integer(scalar, ir::highestOf(scalar));
  if (name == "min" || name == "lowest")
    return ir::integer(scalar, ir::lowestOf(scalar));
  if (Token{name}.isOneOf("epsilon", "infinity", "quiet_NaN", "denorm_min"))
    return ir::integer(scalar, 0);
  return {};
}

bool isArithmetic(const TemplateArgument &argument) {
  const Type &type = argument.type;
  return !argument.value && type.isScalar() && !type.nominal && !ir::isFixed(type.scalar);
}

std::optional<bool> predicate(std::string_view name, const TemplateArguments &arguments) {
  if (name == "is_same" && arguments.size() == 2)
    return arguments[0] == arguments[1];
  if (arguments.size() != 1)
    return {};
  const Type &type = arguments[0].type;
  bool isNumber = isArithmetic(arguments[0]);
  const std::map<std::string_view, bool> answers = {
      {"is_arithmetic", isNumber},
      {"is_floating_point", isNumber && ir::isReal(type.scalar)},
      {"is_integral", isNumber && ir::isInteger(type.scalar)},
      {"is_signed", isNumber && ir::isSigned(type.scalar)},
      {"is_unsigned", isNumber && !ir::isSigned(type.scalar)},
      {"is_enum", type.nominal != nullptr},
      {"is_class", type.isRecord() || type.isVector()}};
  return answers.contains(name) ? std::optional(answers.at(name)) : std::nullopt;
}

std::optional<Type> transformed(std::string_view name, const TemplateArguments &arguments) {
  const Token word{name};
  size_t count = arguments.size();
  if (name == "enable_if" && arguments[0].value && count <= 2)
    return arguments[0].value == 0 ? Type() : count == 2 ? arguments[1].type : Type::none();
  if (name == "conditional" && count == 3 && arguments[0].value)
    return arguments[arguments[0].value != 0 ? 1 : 2].type;
  Type type = arguments[0].type;
  if (name == "common_type" && std::ranges::all_of(arguments, isArithmetic)) {
    for (const TemplateArgument &each : arguments)
      if (each.type != type)
        type = promoted(commonScalar(type.scalar, each.type.scalar));
    return type;
  }
  if (count != 1 || arguments[0].value)
    return {};
  if (word.isOneOf("decay", "remove_cv", "remove_const", "remove_reference", "remove_cvref"))
    return type;
  // The host compiler chooses that of a plain enum, unless it is written.
  if (name == "underlying_type" && type.nominal &&
      (isScopedEnum(type) || type.scalar != Scalar::Int))
    return type.scalar;
  if (word.isOneOf("make_signed", "make_unsigned") && type.isScalar() && ir::isInteger(type.scalar))
    return ir::integerOfSize(ir::sizeOf(type.scalar), name == "make_signed");
  return {};
}

} // namespace

Symbol Analyzer::reportStandard(uint32_t token) {
  report(diag::StandardName, at(token)) << text(token);
  return {};
}

/// An `array` or a `pair`.
Type Analyzer::standardRecord(std::string_view name, const TemplateArguments &arguments,
                              Range range) {
  Type &known = standardRecords[keyOf(arguments)];
  if (!known.isError())
    return known;
  std::vector<std::pair<std::string_view, Type>> fields{{"first", arguments[0].type},
                                                        {"second", arguments[1].type}};
  if (name == "array") {
    int64_t size = *arguments[1].value;
    if (size <= 0) {
      report(diag::BadArraySize, range) << size;
      return {};
    }
    fields = {{"elements", arguments[0].type}};
    fields[0].second.extents.insert(fields[0].second.extents.begin(),
                                    std::min<int64_t>(size, INT32_MAX));
  }
  ir::Record &record = module.records.emplace_back(cat(name, spellingOf(arguments)));
  if (std::string host = hostSpellingOf(arguments); !host.empty())
    record.hostName = cat("::std::", name, host);
  Environment &instance = environmentIn(file);
  instance.arguments = arguments;
  Class &owner = newClass(record, instance);
  (name == "array" ? owner.isStandardArray : owner.isStandardPair) = true;
  for (auto &[field, given] : fields) {
    static const syntax::Declarator withoutValue;
    Type type = storedType(given);
    if (type.isVoid() || type.contains(Scalar::Bool))
      report(diag::BadElement, range) << phrase::AField << given;
    if (type.isVoid() || type.contains(Scalar::Bool) || !fitsLimit(type, range))
      return {};
    if (owner.isStandardPair) {
      owner.scope.names[field] = {.owner = &owner, .field = owner.fields.size()};
      owner.fields.push_back(&withoutValue);
    }
    owner.hasDefaults |= hasDefault(type);
    record.add(std::string(field), type);
  }
  if (record.depth <= limits::structDepth)
    return fitsLimit(owner.type, range) ? known = owner.type : Type();
  report(diag::Limit, range) << phrase::StructDepth << limits::structDepth;
  return {};
}

Value Analyzer::makePair(const Expression &call) {
  if (!checkArity(call, 2, "pair<A, B> make_pair(A first, B second)"))
    return {};
  TemplateArguments types;
  for (const Expression &part : call.operands)
    if (types.emplace_back(readType(prepare(part).type())).type.isError())
      return {};
  return construct(standardRecord("pair", types, call.range), call, siteOf(call));
}

Symbol Analyzer::standardName(Parts parts) {
  uint32_t token = parts[0].name;
  std::string_view name = text(token), member = parts.size() == 2 ? text(parts[1].name) : "";
  if (parts.size() == 1 && !parts[0].hasArguments && name.ends_with("_t"))
    if (auto type = builtinType(name == "ptrdiff_t" ? "long" : name))
      return {.type = *type};
  if (!parts[0].hasArguments && (name == "array" || name == "pair")) {
    report(diag::TemplateArguments, at(token)) << name << phrase::NeedsArguments;
    return {};
  }
  if (parts.size() > 2 || parts[0].arguments.empty() ||
      !(name.ends_with("_t") || name.ends_with("_v") || isStandardType(name) || !member.empty()))
    return reportStandard(token);
  auto given = givenArguments(parts.data(), parts[0].arguments.size());
  if (!given)
    return {};
  TemplateArguments arguments;
  for (std::optional<TemplateArgument> &each : *given)
    arguments.push_back(std::move(*each));
  std::string_view stem = member.empty() ? name.substr(0, name.size() - 2) : name;
  std::optional<Expr> constant;
  if (name == "array" && member.empty() && arguments.size() == 2 && !arguments[0].value &&
      arguments[1].value) {
    arguments[1].type = Scalar::ULong;
    return {.type = standardRecord(name, arguments, at(token))};
  }
  if (name == "pair" && member.empty() && arguments.size() == 2 && !arguments[0].value &&
      !arguments[1].value)
    return {.type = standardRecord(name, arguments, at(token))};
  if (name == "numeric_limits" && isArithmetic(arguments[0])) {
    constant = numericLimit(arguments[0].type.scalar, member);
  } else if (member == "value" || (member.empty() && name.ends_with("_v"))) {
    if (std::optional<bool> holds = predicate(stem, arguments))
      constant = ir::integer(Scalar::Bool, *holds);
  } else if (auto type =
                 member == "type" || member.empty() ? transformed(stem, arguments) : std::nullopt) {
    if (type->isError())
      report(diag::TemplateArguments, at(token)) << name << phrase::IsDisabled;
    return {.type = *type};
  }
  if (!constant)
    return reportStandard(token);
  return {&module.add(ir::Variable{.name = std::string(text(parts.back().name)),
                                   .type = constant->type,
                                   .role = ir::Role::Table,
                                   .writable = false,
                                   .value = constant})};
}

bool isStandardChoice(std::string_view name) { return Token{name}.isOneOf("min", "max", "clamp"); }

bool isStandardFunction(std::string_view name) {
  if (isStandardChoice(name) || Token{name}.isOneOf("swap", "move", "size", "make_pair"))
    return true;
  const ir::Intrinsic *intrinsic = intrinsicNamed(name);
  return intrinsic &&
         (name == "abs" ||
          (intrinsic->domain == ir::Domain::Real &&
           !Token{intrinsic->name}.isOneOf("degrees", "distance", "frac", "frc", "len", "length",
                                           "lerp", "normalize", "radians", "reflect", "rsqrt",
                                           "saturate", "smoothstep", "step")));
}

Value Analyzer::standardCall(const Expression &call, Parts parts) {
  std::string_view name = text(call.token);
  if (parts.size() > 1 || !(isStandardFunction(name) || name == "printf")) {
    Symbol symbol = standardName(parts);
    if (symbol.variable &&
        checkArity(call, 0, cat(typeText(symbol.variable->type), ' ', name, "()")))
      return *symbol.variable->value;
    return symbol.isType() ? construct(symbol.type, call, siteOf(call)) : Value();
  }
  if (isStandardChoice(name))
    return standardChoice(call);
  if (name == "make_pair")
    return makePair(call);
  if (name == "swap")
    return standardSwap(call);
  if (name == "printf")
    return print(call);
  if (intrinsicNamed(name))
    return intrinsicCall(call, true);
  if (!checkArity(call, 1, cat("T ", name, "(T x)")))
    return {};
  if (name == "move")
    return value(call.operands[0]);
  Value items = expression(call.operands[0]);
  const Class *owner = classOf(items.type());
  Type type = owner && owner->isStandardArray ? owner->type.record->fields[0].type : items.type();
  if (type.isArray())
    return ir::integer(Scalar::ULong, type.extents[0]);
  if (!items.failed())
    report(diag::BadOperand, call.operands[0].range)
        << "'size'" << phrase::AnArray << type << phrase::HintExtent;
  return {};
}

// Unlike the intrinsics, these keep their first argument unless a comparison says otherwise, which
// shows with a NaN or a negative zero.
Value Analyzer::standardChoice(const Expression &call) {
  std::string_view name = text(call.token);
  bool isList = name != "clamp" && call.operands.size() == 1 &&
                call.operands[0].kind == Expression::Kind::List &&
                !call.operands[0].operands.empty();
  std::string signature =
      name == "clamp" ? "T clamp(T x, T low, T high)" : cat("T ", name, "(T a, T b)");
  recordUse(call.token, 0, [&] { return signature; });
  if (!isList && !checkArity(call, name == "clamp" ? 3 : 2, signature))
    return {};
  std::vector<Value> operands = values(isList ? call.operands[0].operands : call.operands);
  auto given = givenArguments(siteOf(call).part, 1);
  for (Value &operand : operands) {
    if (given && (*given)[0])
      operand = convertTo(std::move(operand), (*given)[0]->type, true);
    if (operand.type().isVector()) {
      report(diag::BadOperand, operand.expr.range) << cat("'std::", name, "'") << phrase::Scalars
                                                   << operand.shownType() << phrase::HintDropStd;
      return {};
    }
  }
  bool takesStructs =
      operands[0].type().isRecord() &&
      std::ranges::count(operands, operands[0].type(), &Value::type) == std::ssize(operands);
  auto isScalar = [&](const Value &operand) { return checkOperand(false, operand, call.token); };
  if (!given || (!takesStructs && (!std::ranges::all_of(operands, isScalar) ||
                                   !unify(operands, Scalar::Bool, call.range))))
    return {};
  auto less = [&](const Expr &a, const Expr &b) {
    Class *owner = classOf(a.type);
    if (!owner)
      return ir::binary(ir::Op::Less, ir::convert(a, promoted(a.type.scalar)),
                        ir::convert(b, promoted(b.type.scalar)));
    Expressions arguments{&fabricate(a), &fabricate(b)};
    Callables candidates = functionsNamed("<", call.token, arguments);
    if (owner->methods.contains("<"))
      std::ranges::copy(owner->methods["<"], std::back_inserter(candidates));
    if (candidates.empty()) {
      checkOperand(false, a, call.token);
      return Expr();
    }
    CallSite site{call.token, call.range};
    return convertTo(readable(invoke(choose(candidates, arguments, site), arguments, site)),
                     Scalar::Bool);
  };
  bool flexible = operands[0].flexible;
  auto pick = [&](std::string_view which, const Expr &kept, const Expr &other) {
    // A reduction's terms are combined by the intrinsic.
    if (context->isReduction && !takesStructs && kept.type.scalar != Scalar::Bool)
      return ir::apply(cat(ir::isReal(kept.type.scalar) ? 'f' : '$', which), {kept, other});
    Expr takesOther = which == "min" ? less(other, kept) : less(kept, other);
    return takesOther.type.isError() ? takesOther : ir::select(std::move(takesOther), other, kept);
  };
  auto reusable = [&](Expr expr) {
    std::optional<Expr> constant = ir::constantValue(expr);
    return constant ? *constant : context->isReduction ? expr : spillUnlessTrivial(std::move(expr));
  };
  Expr result = std::move(operands[0].expr);
  for (size_t i = 1; i < operands.size(); ++i) {
    Expr kept = reusable(std::move(result));
    result = pick(name != "clamp" ? name
                  : i == 1        ? "max"
                                  : "min",
                  kept, reusable(std::move(operands[i].expr)));
    if (result.type.isError())
      return {};
  }
  std::optional<Expr> constant = ir::constantValue(result);
  return {constant.value_or(result), flexible && constant};
}

Value Analyzer::standardSwap(const Expression &call) {
  if (!checkArity(call, 2, "void swap(T &a, T &b)"))
    return {};
  std::optional<Expr> a = place(call.operands[0], true), b = place(call.operands[1], true);
  if (!a || !b)
    return {};
  if (readType(a->type) != readType(b->type)) {
    report(diag::TypeMismatch, call.operands[1].range) << b->type << a->type;
    return {};
  }
  Expr first = spill(readable(*a).expr), second = spill(readable(*b).expr);
  store(*a, convertTo(second, a->type), call.range);
  store(*b, convertTo(first, b->type), call.range);
  return noValue();
}

} // namespace brcc
