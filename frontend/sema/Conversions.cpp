// C's conversions, extended to vectors and to literals that take the precision of the other
// operands.
#include "frontend/sema/Analyzer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace brcc {

using ir::Expr;
using ir::Op;
using ir::Scalar;
using ir::Type;

namespace {

/// Whether the value is plainly a whole number, so that making it an integer loses nothing.
bool isWhole(const Expr &expr) {
  if (!ir::isReal(expr.type.scalar))
    return true;
  if (expr.op == Op::Literal)
    return expr.real == std::trunc(expr.real);
  if (expr.op == Op::Variable)
    return expr.variable->role == ir::Role::IndexOf;
  if (expr.op == Op::Intrinsic)
    return Token{expr.intrinsic->name}.isOneOf("floor", "ceil", "trunc", "rint", "nearbyint",
                                               "roundf");
  if (expr.op == Op::Call)
    return expr.callee->implements == ir::findIntrinsic("round");
  bool keepsWhole = expr.op == Op::Convert || expr.op == Op::Splat || expr.op == Op::Swizzle ||
                    expr.op == Op::Construct || expr.op == Op::Select || expr.op == Op::Fma ||
                    ir::has(expr.op, ir::trait::Wraps);
  return keepsWhole && std::ranges::all_of(expr.operands, isWhole);
}

Expr quantized(Expr value, Scalar fixed) {
  Type type = value.type;
  double one = ir::highestOf(fixed);
  Expr unit = ir::apply(
      "fmin", {ir::apply("fmax", {std::move(value), ir::zero(type)}), ir::number(type, 1)});
  return ir::convert(
      ir::apply("rint", {ir::binary(Op::Multiply, std::move(unit), ir::number(type, one))}), fixed);
}

unsigned conversionRank(Scalar scalar) {
  switch (scalar) {
  case Scalar::Bool: break;
  case Scalar::Char: return 1;
  case Scalar::UChar: return 2;
  case Scalar::Short: return 3;
  case Scalar::UShort: return 4;
  case Scalar::Int: return 5;
  case Scalar::UInt: return 6;
  case Scalar::Long: return 7;
  case Scalar::ULong: return 8;
  case Scalar::Float: return 9;
  case Scalar::Double: return 10;
  case Scalar::Fixed: return 11;
  case Scalar::ShortFixed: return 12;
  case Scalar::Index: return 13;
  }
  return 0;
}

} // namespace

Scalar commonScalar(Scalar a, Scalar b) { return conversionRank(a) < conversionRank(b) ? b : a; }

void Analyzer::narrow(Expr &expr) {
  if (expr.type.scalar != Scalar::Double)
    return;
  expr.type.scalar = Scalar::Float;
  expr.real = static_cast<float>(expr.real);
  if (expr.op == Op::Convert)
    return;
  for (Expr &operand : expr.operands)
    narrow(operand);
  if (expr.op == Op::Call)
    expr.callee = &composite(*expr.callee->implements, expr.operands[0].type, false);
}

Expr Analyzer::finalized(Value value) {
  if (value.flexible)
    narrow(value.expr);
  return std::move(value.expr);
}

Expr Analyzer::asScalar(Value value, Scalar scalar) {
  value.expr.type.nominal = nullptr;
  if (value.flexible && scalar == Scalar::Double)
    return std::move(value.expr);
  // A float on the way would turn 1e12 into another integer than C makes of it.
  if (value.flexible && ir::isInteger(scalar))
    if (std::optional<Expr> constant = ir::constantValue(ir::convert(value.expr, scalar)))
      return std::move(*constant);
  if (ir::isFixed(scalar))
    return quantized(asScalar(std::move(value), Scalar::Float), scalar);
  return ir::convert(finalized(std::move(value)), scalar);
}

void Analyzer::widen(Value &vector, unsigned width) {
  Range range = vector.expr.range;
  Type from = vector.shownType();
  report(diag::AddsComponents, range) << from << Type(from.scalar, width);
  std::vector<unsigned> components(width);
  std::iota(components.begin(), components.begin() + from.width, 0);
  Expr kept = ir::node(Op::Construct, Type(Scalar::Bool, width));
  for (unsigned i = 0; i < width; ++i)
    kept.operands.push_back(ir::integer(Scalar::Bool, i < from.width));
  vector = ir::select(std::move(kept), ir::swizzle(finalized(std::move(vector)), components),
                      ir::zero(Type(from.scalar, width)));
  vector.expr.range = range;
}

Expr Analyzer::convertTo(Value value, const Type &type, bool isCast) {
  Range range = value.expr.range;
  if (type.isScalar() && value.type().isVector())
    value = truthOf(std::move(value));
  Type from = value.shownType();
  if (value.failed() || type.isError())
    return {};
  if (type.nominal && type.isScalar() && readType(type) != type) {
    Expr truth = convertTo(std::move(value), readType(type), isCast);
    if (truth.type.isError())
      return {};
    truth = ir::convert(std::move(truth), type.scalar);
    truth.type = type;
    return truth;
  }
  bool mixesEnums =
      !isCast && from.nominal != type.nominal && (isScopedEnum(from) || isScopedEnum(type));
  if (from == type && !type.isArray() && !mixesEnums) {
    value.expr.type.nominal = type.nominal;
    return finalized(std::move(value));
  }
  if (!from.isNumeric() || !type.isNumeric() || mixesEnums) {
    if (std::optional<Expr> converted = userConversion(value, type, isCast))
      return std::move(*converted);
    report(mixesEnums && from.isNumeric() && type.isNumeric() ? diag::ScopedEnum
                                                              : diag::TypeMismatch,
           range)
        << from << type;
    return {};
  }
  if (from.width > 1 && from.width < type.width) {
    // A gather was a texture, so Brook+ let its elements fill any vector.
    if (!options.widensVectors && value.expr.op != Op::Access) {
      report(diag::WidthMismatch, range) << from << type;
      return {};
    }
    widen(value, type.width);
  }
  if (from.width > type.width) {
    // A position has four components whatever the rank, so taking the first few is its normal use.
    bool isPosition = value.expr.op == Op::Variable && value.expr.variable->isHidden();
    if (!isCast && !isPosition)
      report(diag::DropsComponents, range) << from << type;
    std::vector<unsigned> kept(type.width);
    std::iota(kept.begin(), kept.end(), 0);
    value.expr = ir::swizzle(std::move(value.expr), kept);
  }
  if (!isCast && ir::isInteger(type.scalar) && type.scalar != Scalar::Bool && !isWhole(value.expr))
    report(diag::DropsFraction, range) << from << type;
  if (!context->isKernel && from.width < type.width && from.width == 1 &&
      (value.expr.op != Op::Literal || value.expr.integer != 0 || value.expr.real != 0))
    report(diag::ScalarForVector, range) << type;
  Expr result = ir::splat(asScalar(std::move(value), type.scalar), type.width);
  if (result.range.first == 0)
    result.range = range;
  result.type.nominal = type.nominal;
  return result;
}

// Gives numeric operands one type, of at least the rank `least`.
bool Analyzer::unify(std::vector<Value> &operands, Scalar least, Range range) {
  Type common(least);
  const Value *widest = operands.data();
  bool anyFlexible = false, anyReal = false;
  unsigned width = 1;
  for (const Value &operand : operands)
    width = std::max<unsigned>(width, operand.type().width);
  // Beside host code's vectors, a double counts as a float unless they are doubles.
  if (!context->isKernel && width > 1 &&
      std::ranges::count(operands, Type(Scalar::Double, width), &Value::type) == 0)
    for (Value &operand : operands)
      if (operand.type() == Scalar::Double)
        operand = ir::convert(std::move(operand.expr), Scalar::Float);
  for (Value &operand : operands) {
    if (options.widensVectors && operand.type().isVector() && operand.type().width < width)
      widen(operand, width);
    if (operand.type().isVector() && widest->type().isVector() &&
        operand.type().width != widest->type().width) {
      report(diag::WidthMismatch, range) << widest->shownType() << operand.shownType();
      return false;
    }
    if (operand.type().isVector())
      widest = &operand;
    anyFlexible |= operand.flexible;
    if (!operand.flexible) {
      anyReal |= ir::isReal(operand.type().scalar);
      common.scalar = commonScalar(common.scalar, operand.type().scalar);
    }
  }
  common.width = width;
  if (auto literal = std::ranges::find_if(operands, &Value::isDoubleByLiteral);
      literal != operands.end() && context->syntax &&
      std::ranges::count(operands, Type(Scalar::Float), &Value::type) > 0)
    report(diag::DoubleLiteral, literal->expr.range) << source.spelling(literal->expr.range);
  // A math function of integers is flexible too, so `sqrt(2) * d` is computed in doubles if d is
  // one.
  bool flexible = !anyReal && (anyFlexible || least == Scalar::Float);
  for (Value &operand : operands) {
    Range own = operand.expr.range;
    operand = {ir::splat(asScalar(std::move(operand), flexible ? Scalar::Double : common.scalar),
                         common.width),
               flexible};
    if (operand.expr.range.first == 0)
      operand.expr.range = own;
  }
  return true;
}

} // namespace brcc
