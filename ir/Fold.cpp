// Evaluates expressions at compile time, exactly as the back ends do at run time.
#include "ir/Build.h"
#include "ir/Intrinsics.h"

#include <cmath>

namespace brcc::ir {
namespace {

Expr converted(const Expr &value, Scalar to) {
  Scalar from = value.type.scalar;
  auto bits = static_cast<uint64_t>(value.integer);
  if (isReal(to)) {
    if (isReal(from))
      return real(to, value.real);
    if (to == Scalar::Float)
      return real(to,
                  isSigned(from) ? static_cast<float>(value.integer) : static_cast<float>(bits));
    return real(to,
                isSigned(from) ? static_cast<double>(value.integer) : static_cast<double>(bits));
  }
  if (!isReal(from))
    return integer(to, value.integer);
  if (std::isnan(value.real))
    return integer(to, 0);
  if (value.real <= static_cast<double>(lowestOf(to)))
    return integer(to, lowestOf(to));
  if (value.real >= static_cast<double>(highestOf(to)))
    return integer(to, highestOf(to));
  return integer(to, isSigned(to) ? static_cast<int64_t>(value.real)
                                  : static_cast<int64_t>(static_cast<uint64_t>(value.real)));
}

template <class T> bool compared(Op op, T left, T right) {
  if (op == Op::Equal || op == Op::NotEqual)
    return (left == right) == (op == Op::Equal);
  bool orEqual = op == Op::LessEqual || op == Op::GreaterEqual;
  bool less = op == Op::Less || op == Op::LessEqual;
  return (less ? left < right : left > right) || (orEqual && left == right);
}

uint64_t integerResult(Op op, Scalar scalar, uint64_t a, uint64_t b) {
  auto signedA = static_cast<int64_t>(a), signedB = static_cast<int64_t>(b);
  unsigned shift = b & (8 * sizeOf(scalar) - 1);
  if (op == Op::Divide || op == Op::Remainder) {
    if (b == 0)
      return 0;
    uint64_t quotient = !isSigned(scalar) ? a / b : signedB == -1 ? -a : signedA / signedB;
    return op == Op::Divide ? quotient : a - quotient * b;
  }
  switch (op) {
  case Op::Negate: return -a;
  case Op::Not: return !a;
  case Op::Complement: return ~a;
  case Op::Add: return a + b;
  case Op::Subtract: return a - b;
  case Op::Multiply: return a * b;
  case Op::ShiftLeft: return a << shift;
  case Op::ShiftRight: return isSigned(scalar) ? signedA >> shift : a >> shift;
  case Op::And:
  case Op::BitAnd: return a & b;
  case Op::Or:
  case Op::BitOr: return a | b;
  case Op::BitXor: return a ^ b;
  default: return isSigned(scalar) ? compared(op, signedA, signedB) : compared(op, a, b);
  }
}

/// Rounding these from double to float gives what float arithmetic gives.
double realResult(Op op, double a, double b) {
  switch (op) {
  case Op::Negate: return -a;
  case Op::Add: return a + b;
  case Op::Subtract: return a - b;
  case Op::Multiply: return a * b;
  default: return a / b;
  }
}

Expr memberOf(const Expr &aggregate, uint64_t index, const Type &type) {
  if (aggregate.op == Op::Splat)
    return aggregate.operands[0];
  return index < aggregate.operands.size() ? aggregate.operands[index] : zero(type);
}

std::optional<Expr> foldByComponent(const Expr &expr) {
  std::vector<Expr> components;
  for (unsigned i = 0; i < expr.type.width; ++i) {
    Expr part = expr;
    part.type.width = 1;
    for (Expr &operand : part.operands)
      if (operand.type.isVector())
        operand = memberOf(operand, expr.op == Op::Swizzle ? expr.component(i) : i, part.type);
    std::optional<Expr> value = expr.op == Op::Swizzle ? part.operands[0] : foldScalar(part);
    if (!value)
      return {};
    components.push_back(std::move(*value));
  }
  return expr.type.width == 1 ? components[0] : node(Op::Construct, expr.type, components);
}

} // namespace

std::optional<Expr> foldScalar(const Expr &expr) {
  const Expr &a = expr.operands.front(), &b = expr.operands.back();
  Scalar scalar = expr.type.scalar;
  if (expr.op == Op::Convert)
    return converted(a, scalar);
  if (expr.op == Op::Select)
    return a.integer ? expr.operands[1] : b;
  if (expr.op == Op::Fma)
    return real(scalar, scalar == Scalar::Float ? std::fmaf(a.real, expr.operands[1].real, b.real)
                                                : std::fma(a.real, expr.operands[1].real, b.real));
  if (expr.op == Op::Intrinsic && expr.intrinsic->name == "sqrt")
    return real(scalar, std::sqrt(a.real));
  if (!isUnary(expr.op) && !isBinary(expr.op))
    return {};
  if (!isReal(a.type.scalar))
    return integer(scalar, integerResult(expr.op, a.type.scalar, a.integer, b.integer));
  if (isComparison(expr.op))
    return integer(scalar, compared(expr.op, a.real, b.real));
  return real(scalar, realResult(expr.op, a.real, b.real));
}

std::optional<Expr> constantValue(const Expr &expr) {
  if (expr.op == Op::Literal || expr.op == Op::Zero)
    return expr;
  if (expr.op == Op::Variable)
    return expr.variable->value;
  if (expr.operands.empty() || expr.op == Op::Call || expr.op == Op::Access)
    return {};
  // Reading one element must not copy the whole table.
  const Variable *table = expr.op == Op::Element ? expr.operands[0].variable : nullptr;
  if (table && expr.operands[0].op == Op::Variable) {
    if (!table->value || expr.operands[1].op != Op::Literal)
      return {};
    return memberOf(*table->value, expr.operands[1].integer, expr.type);
  }
  Expr folded = node(expr.op, expr.type);
  folded.payload = expr.payload;
  folded.intrinsic = expr.intrinsic;
  for (const Expr &operand : expr.operands) {
    std::optional<Expr> value = constantValue(operand);
    if (!value)
      return {};
    folded.operands.push_back(std::move(*value));
  }
  if (expr.op == Op::Construct || expr.op == Op::Splat)
    return folded;
  if (expr.op == Op::Field || expr.op == Op::Element)
    return memberOf(folded.operands[0],
                    expr.op == Op::Field ? expr.fieldNumber() : folded.operands[1].integer,
                    expr.type);
  return expr.type.isNumeric() ? foldByComponent(folded) : std::nullopt;
}

} // namespace brcc::ir
