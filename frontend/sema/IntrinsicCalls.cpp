// Calls of the functions in the table of intrinsics.
#include "frontend/sema/Analyzer.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Role;
using ir::Scalar;
using ir::Type;

namespace {

bool accepts(ir::Domain domain, const Type &type) {
  switch (domain) {
  case ir::Domain::Real:
  case ir::Domain::Number: return type.isNumeric();
  case ir::Domain::Integer: return type.isNumeric() && ir::isInteger(type.scalar);
  case ir::Domain::Real3: return type.isNumeric() && type.width == 3;
  case ir::Domain::Word: return type.isNumeric() && ir::sizeOf(type.scalar) == 4;
  case ir::Domain::Long: return type.isNumeric() && ir::sizeOf(type.scalar) == 8;
  }
  return false;
}

phrase phraseFor(ir::Domain domain) {
  switch (domain) {
  case ir::Domain::Real:
  case ir::Domain::Number: break;
  case ir::Domain::Integer: return phrase::AnInteger;
  case ir::Domain::Real3: return phrase::AVectorOf3;
  case ir::Domain::Word: return phrase::A32BitType;
  case ir::Domain::Long: return phrase::A64BitType;
  }
  return phrase::ANumber;
}

} // namespace

const ir::Function &Analyzer::composite(const ir::Intrinsic &intrinsic, const Type &type,
                                        bool forOutParameter) {
  std::string name = cat("brook_", intrinsic.name, forOutParameter ? "_out_" : "_", type.name());
  const ir::Function *&known = composites[name];
  if (known)
    return *known;
  ir::Function function{.name = name, .synthetic = true, .implements = &intrinsic};
  std::vector<Expr> arguments;
  std::vector<std::string_view> inputs = intrinsic.parameterNames();
  if (intrinsic.expandOut)
    inputs.pop_back();
  for (std::string_view parameter : inputs) {
    function.parameters.push_back(&module.add(ir::Variable{
        .name = std::string(parameter), .type = type, .role = Role::Constant, .writable = false}));
    arguments.push_back(ir::read(*function.parameters.back()));
  }
  Expr result = (forOutParameter ? intrinsic.expandOut : intrinsic.expand)(arguments);
  ir::forEachNode(result, [&](Expr &part) {
    if (part.op == Op::Fma && (!options.contract || !ir::isReal(part.type.scalar)))
      part = ir::binary(Op::Add, ir::binary(Op::Multiply, part.operands[0], part.operands[1]),
                        part.operands[2]);
  });
  function.result = result.type;
  function.body.push_back(ir::statement(ir::Stmt::Kind::Return, ir::listOf(std::move(result))));
  known = &module.add(std::move(function));
  return *known;
}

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

/// Host code runs this call too.
void Analyzer::noteHostMeaning(const Expression &call, const std::vector<Value> &arguments) {
  const Token &name = source[call.token];
  if (const ir::Intrinsic &intrinsic = *intrinsicNamed(name.text);
      options.math == ir::Math::Own &&
      (intrinsic.approximate || intrinsic.name == "fmin" || intrinsic.name == "fmax"))
    analysis.sharedMath[call.path ? call.path->range.first : call.token] = call.token;
  bool areScalars = std::ranges::all_of(arguments, &Type::isScalar, &Value::type);
  if (areScalars && !outline.candidates.contains(name.text) &&
      name.isOneOf("min", "max", "clamp", "saturate", "sign", "step", "smoothstep", "lerp",
                   "select", "frac", "rsqrt", "degrees", "radians", "dot", "length", "distance",
                   "normalize", "reflect"))
    analysis.scalarIntrinsics.insert(name.text);
  if (!areScalars && isStandardChoice(name.text) && outline.usesStandard(name.text, call.token) &&
      std::ranges::count(arguments, arguments[0].type(), &Value::type) == std::ssize(arguments))
    report(diag::VectorChoice, at(call.token)) << name.text;
}

Value Analyzer::intrinsicCall(const Expression &expression, bool isStandard) {
  using enum ir::Domain;
  std::string_view name = text(expression.token);
  bool roundsAsInC = name == "round" && (isStandard || !context->isKernel);
  const ir::Intrinsic &intrinsic = *intrinsicNamed(roundsAsInC ? "roundf" : name);
  recordUse(expression.token, 0,
            [&] { return cat(intrinsic.signature(), '\n', intrinsic.summary); });
  std::vector<std::string_view> names = intrinsic.parameterNames();
  if (!checkArity(expression, names.size(), intrinsic.signature()))
    return {};
  std::vector<Value> arguments = inOrder(names.size() - (intrinsic.expandOut != nullptr),
                                         [&](size_t i) { return value(expression.operands[i]); });
  bool forFloats = name != intrinsic.name && !roundsAsInC;
  // <cmath> takes an integer for a double, and the runtime's own functions take it for a float.
  bool isFromCmath =
      isStandardFunction(name) && std::ranges::all_of(arguments, &Type::isScalar, &Value::type);
  bool widensIntegers = !context->isKernel && isFromCmath && intrinsic.domain == Real &&
                        !forFloats && name != "ldexp" && name != "scalbn";
  for (size_t i = 0; i < arguments.size(); ++i) {
    Value &argument = arguments[i];
    if (Callable *conversion = conversionOf(argument.type(), Scalar::Double, false))
      argument = convertTo(std::move(argument),
                           signatureOf(*instanceOf(*conversion, {}, expression.token)).result);
    if (intrinsic.domain == Word && argument.flexible)
      argument = finalized(std::move(argument));
    if (argument.failed())
      return {};
    if (!accepts(intrinsic.domain, argument.type()) || isScopedEnum(argument.type())) {
      (report(diag::WrongArgument, argument.expr.range)
       << text(expression.token) << phraseFor(intrinsic.domain) << names[i]
       << quotedName(argument.shownType()))
              .note(diag::Signature, {})
          << intrinsic.signature();
      return {};
    }
    if (widensIntegers && ir::isInteger(argument.type().scalar)) {
      argument = asScalar(std::move(argument), Scalar::Double);
      argument.expr.range = expression.operands[i].range;
      argument.isDoubleByLiteral = true;
    }
    // The bits of `rotate(x, 5)` are those of x, whatever the type of the count.
    if (forFloats || (intrinsic.name == "rotate" && i == 1))
      argument = asScalar(std::move(argument),
                          forFloats ? Scalar::Float
                                    : commonScalar(arguments[0].type().scalar, Scalar::Char));
  }
  if (!context->isKernel)
    noteHostMeaning(expression, arguments);
  Scalar least = intrinsic.domain == Real || intrinsic.domain == Real3 ? Scalar::Float
                 : intrinsic.domain == Number                          ? Scalar::Int
                                                                       : Scalar::Char;
  if (!unify(arguments, least, expression.range))
    return {};
  bool flexible = arguments[0].flexible && (context->isKernel || isFromCmath) &&
                  !intrinsic.expandOut &&
                  (intrinsic.result == ir::Result::Same || intrinsic.result == ir::Result::Scalar);
  std::vector<Expr> operands;
  operands.reserve(arguments.size());
  for (Value &argument : arguments)
    operands.push_back(flexible || intrinsic.domain == Long ? std::move(argument.expr)
                                                            : finalized(std::move(argument)));
  if (!intrinsic.expand)
    return {ir::apply(intrinsic.name, std::move(operands)), flexible};

  Type type = operands[0].type;
  const ir::Function &function = composite(intrinsic, type, false);
  if (intrinsic.expandOut) {
    for (Expr &operand : operands)
      operand = spill(std::move(operand));
    std::optional<Expr> target = place(expression.operands.back());
    if (!target)
      return {};
    Expr second = ir::call(composite(intrinsic, type, true), operands);
    second.range = target->range;
    store(*target, convertTo(std::move(second), target->type, true), expression.range);
  }
  // What only picks another intrinsic, as `min` does, needs no function.
  const Expr &body = function.body[0].operands[0];
  if (body.op == Op::Intrinsic &&
      std::ranges::equal(body.operands, function.parameters, {}, &Expr::variable))
    return {ir::apply(body.intrinsic->name, std::move(operands)), flexible};
  return {ir::call(function, std::move(operands)), flexible};
}

} // namespace brcc
