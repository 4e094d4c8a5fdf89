// Arithmetic, logical and conditional operators.
#include "frontend/sema/Analyzer.h"

#include <algorithm>

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Scalar;
using ir::Type;

namespace {

/// In `n < 1e9`, floats would round both sides. C's doubles do not, and neither do longs.
void convertLargeLiteralToLong(Value &literal, const Value &other) {
  const Expr &number = literal.expr;
  if (literal.flexible && number.op == Op::Literal && ir::isInteger(other.type().scalar) &&
      number.real >= 0x1p24 && number.real < 0x1p63 &&
      number.real == static_cast<double>(static_cast<int64_t>(number.real))) {
    Expr whole = ir::integer(Scalar::Long, static_cast<int64_t>(number.real));
    whole.range = number.range;
    literal = whole;
  }
}

Expr contracted(Op op, Expr left, Expr right) {
  bool productFirst = left.op == Op::Multiply;
  if (!productFirst && right.op != Op::Multiply)
    return ir::binary(op, std::move(left), std::move(right));
  Expr &product = productFirst ? left : right, &addend = productFirst ? right : left;
  if (Expr &negated = productFirst ? addend : product.operands[0]; op == Op::Subtract)
    negated = ir::unary(Op::Negate, std::move(negated));
  product.operands.push_back(std::move(addend));
  return ir::node(Op::Fma, product.type, std::move(product.operands));
}

} // namespace

Op binaryOperation(std::string_view spelling) {
  return *std::ranges::find_if(ir::allOperations(), [&](Op op) {
    return ir::isBinary(op) && ir::spellingOf(op) == spelling;
  });
}

bool Analyzer::checkOperand(bool integers, const Value &operand, uint32_t token) {
  if (operand.failed())
    return false;
  if (operand.type().isNumeric() && (!integers || ir::isInteger(operand.type().scalar)) &&
      !isScopedEnum(operand.type()))
    return true;
  phrase hint = isScopedEnum(operand.type())   ? phrase::HintCastEnum
                : !operand.type().isNumeric()  ? phrase::None
                : text(token).starts_with('%') ? phrase::HintFmod
                : text(token).starts_with('^') ? phrase::HintPow
                                               : phrase::None;
  (report(diag::BadOperand, operand.expr.range)
   << cat("'", text(token), "'") << (integers ? phrase::Integers : phrase::Numbers)
   << operand.shownType() << hint)
      .caret = token;
  return false;
}

Value Analyzer::arithmetic(Op op, Value left, Value right, uint32_t token, Range range) {
  bool integers = op == Op::Remainder || ir::has(op, ir::trait::Shifts | ir::trait::Bitwise);
  if (ir::isComparison(op) && left.type().nominal == right.type().nominal)
    left.expr.type.nominal = right.expr.type.nominal = nullptr;
  if (!checkOperand(integers, left, token) || !checkOperand(integers, right, token))
    return {};
  auto isLiteralOrWhole = [](const Value &operand) {
    return operand.isDoubleByLiteral || ir::isInteger(operand.type().scalar);
  };
  bool staysLiteral = isLiteralOrWhole(left) && isLiteralOrWhole(right);
  if (op == Op::ShiftLeft || op == Op::ShiftRight)
    right.expr = ir::convert(std::move(right.expr), promoted(left.type().scalar));
  if (ir::isComparison(op)) {
    convertLargeLiteralToLong(left, right);
    convertLargeLiteralToLong(right, left);
  }
  std::vector<Value> operands = ir::listOf(std::move(left), std::move(right));
  if (!unify(operands, Scalar::Int, range))
    return {};
  bool flexible = operands[0].flexible && !ir::isComparison(op);
  auto take = [&](Value &operand) {
    return flexible ? std::move(operand.expr) : finalized(std::move(operand));
  };
  Expr a = take(operands[0]), b = take(operands[1]);
  bool isReal = ir::isReal(a.type.scalar);
  if (!isReal && (op == Op::Divide || op == Op::Remainder) && b.op == Op::Literal && b.integer == 0)
    report(diag::DivisionByZero, range).caret = token;
  Expr result = contracts() && isReal && (op == Op::Add || op == Op::Subtract)
                    ? contracted(op, std::move(a), std::move(b))
                    : ir::binary(op, std::move(a), std::move(b));
  result.range = range;
  Value value(std::move(result), flexible);
  value.isDoubleByLiteral = staysLiteral && !flexible && value.type() == Scalar::Double;
  return value;
}

Value Analyzer::prefix(const Expression &expression) {
  std::string_view symbol = text(expression.token);
  if (symbol == "++" || symbol == "--")
    return assignment(expression, true);
  if (symbol == "sizeof")
    return sizeOf(expression);
  if (symbol == "*" && isThis(expression.operands[0]))
    return valueOf(*context->object, 0);
  if (std::optional<Value> own = overloadedOperator(expression))
    return std::move(*own);
  // As in `sizeof table / sizeof *table`.
  if (symbol == "*" && context->isUnevaluated && prepare(expression.operands[0]).type().isArray())
    return ir::element(this->expression(expression.operands[0]).expr,
                       ir::integer(Scalar::Index, 0));
  if (symbol == "*" || symbol == "&") {
    if (symbol == "*" && source[expression.token - 1] == "*" &&
        source[expression.token - 1].end == source[expression.token].begin)
      report(diag::OtherLanguage, {expression.token - 1, expression.token}) << phrase::NoPower;
    else if (!this->expression(expression.operands[0]).failed())
      report(diag::Pointer, at(expression.token)) << phrase::PassOutByName;
    return {};
  }
  Value operand = value(expression.operands[0]);
  if (!checkOperand(symbol == "~", operand, expression.token))
    return {};
  if (symbol == "!")
    return ir::unary(Op::Not, asScalar(std::move(operand), Scalar::Bool));
  operand.expr.type.nominal = nullptr;
  operand.expr = ir::convert(std::move(operand.expr), promoted(operand.type().scalar));
  if (symbol != "+")
    operand.expr = ir::unary(symbol == "-" ? Op::Negate : Op::Complement, std::move(operand.expr));
  return operand;
}

Value Analyzer::binary(const Expression &expression) {
  std::vector<Value> operands = values(expression.operands);
  return arithmetic(binaryOperation(text(expression.token)), std::move(operands[0]),
                    std::move(operands[1]), expression.token, expression.range);
}

// With a vector on either side, both sides are always evaluated.
Value Analyzer::logical(const Expression &expression) {
  Op op = binaryOperation(text(expression.token));
  Value left = value(expression.operands[0]), right;
  ir::Block effects = capture([&] { right = value(expression.operands[1]); });
  if (!checkOperand(false, left, expression.token) || !checkOperand(false, right, expression.token))
    return {};
  std::vector<Value> truths = ir::listOf<Value, Value>(asScalar(std::move(left), Scalar::Bool),
                                                       asScalar(std::move(right), Scalar::Bool));
  if (!unify(truths, Scalar::Bool, expression.range))
    return {};
  Expr a = std::move(truths[0].expr), b = std::move(truths[1].expr);
  if (!effects.empty())
    a = spill(std::move(a));
  if (effects.empty() || a.type.isVector()) {
    std::ranges::move(effects, std::back_inserter(*context->block));
    return ir::binary(op, std::move(a), std::move(b));
  }
  effects.push_back(ir::assign(a, std::move(b)));
  emit(ir::branch(op == Op::And ? a : ir::unary(Op::Not, a), std::move(effects)), expression.range);
  return a;
}

Value Analyzer::conditional(const Expression &expression) {
  Value test = truthOf(value(expression.operands[0]));
  std::vector<Value> arms(2);
  Value places[2];
  ir::Block effects[2];
  for (int i = 0; i < 2; ++i)
    effects[i] = capture([&] {
      arms[i] = this->expression(expression.operands[i + 1]);
      if (arms[i].isPlace())
        places[i] = arms[i];
      if (!arms[i].type().isVoid())
        arms[i] = readable(std::move(arms[i]));
    });
  if (!checkOperand(false, test, expression.token) || arms[0].failed() || arms[1].failed())
    return {};
  Expr truth = asScalar(std::move(test), Scalar::Bool);
  // C++ has no `?:` for each component.
  if (truth.type.isVector() && !context->isKernel) {
    report(diag::VectorCondition, expression.operands[0].range);
    truth = ir::component(std::move(truth), 0);
  }
  if (truth.type.isScalar() && effects[0].empty() && effects[1].empty() &&
      areAlternatives(places[0], places[1]))
    return either(std::move(truth), std::move(places[0]), std::move(places[1]));
  bool isOneEnum =
      arms[0].type().nominal && arms[0].type().nominal == arms[1].type().nominal &&
      truth.type.isScalar() &&
      (!context->isKernel || arms[0].type() == Scalar::Int || isScopedEnum(arms[0].type()));
  if (arms[0].type().isNumeric() && arms[1].type().isNumeric() && !isOneEnum) {
    if (!checkOperand(false, arms[0], expression.token) ||
        !checkOperand(false, arms[1], expression.token))
      return {};
    unsigned width = std::max(arms[0].type().width, arms[1].type().width);
    if (options.widensVectors && truth.type.isVector() && truth.type.width < width) {
      Value condition = std::move(truth);
      condition.expr.range = expression.operands[0].range;
      widen(condition, width);
      truth = std::move(condition.expr);
    }
    // A dummy arm with the width of the condition makes unify() widen the real arms to it.
    arms.emplace_back(ir::zero(truth.type));
    // C++ does not promote two arms of one type.
    Scalar first = arms[0].type().scalar;
    bool staysNarrow = context->isKernel
                           ? first == Scalar::Bool
                           : promoted(first) != first && first == arms[1].type().scalar;
    if (!unify(arms, staysNarrow ? first : Scalar::Int, expression.range))
      return {};
  } else if (arms[0].type() != arms[1].type()) {
    report(diag::TypeMismatch, expression.range) << arms[1].shownType() << arms[0].shownType();
    return {};
  } else if (truth.type.isVector()) {
    report(diag::VectorCondition, expression.operands[0].range);
    truth = ir::component(std::move(truth), 0);
  }
  bool pure = effects[0].empty() && effects[1].empty() && !arms[0].type().isVoid();
  if (pure)
    return {ir::select(std::move(truth), std::move(arms[0].expr), std::move(arms[1].expr)),
            arms[0].flexible};
  Expr results[2] = {finalized(std::move(arms[0])), finalized(std::move(arms[1]))};
  if (truth.type.isVector()) {
    truth = spill(std::move(truth));
    for (int i = 0; i < 2; ++i) {
      std::ranges::move(effects[i], std::back_inserter(*context->block));
      results[i] = spill(std::move(results[i]));
    }
    return ir::select(std::move(truth), std::move(results[0]), std::move(results[1]));
  }
  Value result = results[0].type.isVoid() ? noValue() : spill(ir::zero(results[0].type));
  for (int i = 0; i < 2 && !result.type().isVoid(); ++i)
    effects[i].push_back(ir::assign(result.expr, std::move(results[i])));
  emit(ir::branch(std::move(truth), std::move(effects[0]), std::move(effects[1])),
       expression.range);
  return result;
}

} // namespace brcc
