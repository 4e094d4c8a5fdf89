#include "ir/Build.h"
#include "ir/Intrinsics.h"

#include <algorithm>

namespace brcc::ir {
namespace {

/// Floating-point literals stay apart until it is known whether they are floats or doubles.
Expr foldIntegers(Expr expr) {
  for (const Expr &operand : expr.operands)
    if (operand.op != Op::Literal || isReal(operand.type.scalar))
      return expr;
  // A division by zero stays, so that it can be reported.
  bool divides = expr.op == Op::Divide || expr.op == Op::Remainder;
  if (divides && expr.operands[1].integer == 0)
    return expr;
  return foldScalar(expr).value_or(expr);
}

} // namespace

Expr node(Op op, Type type, std::vector<Expr> operands) {
  Expr expr{.op = op, .type = std::move(type), .operands = std::move(operands)};
  for (const Expr &operand : expr.operands)
    expr.depth = std::max<int>(expr.depth, operand.depth + 1);
  return expr;
}

Expr integer(Scalar scalar, int64_t value) {
  Expr expr = node(Op::Literal, scalar);
  unsigned spare = 64 - 8 * sizeOf(scalar);
  uint64_t high = static_cast<uint64_t>(value) << spare;
  if (scalar == Scalar::Bool)
    expr.integer = value != 0;
  else
    expr.integer = isSigned(scalar) ? static_cast<int64_t>(high) >> spare
                                    : static_cast<int64_t>(high >> spare);
  return expr;
}

Expr real(Scalar scalar, double value) {
  Expr expr = node(Op::Literal, scalar);
  expr.real = scalar == Scalar::Float ? static_cast<float>(value) : value;
  return expr;
}

Expr number(const Type &type, double value) {
  return splat(isReal(type.scalar) ? real(type.scalar, value)
                                   : integer(type.scalar, static_cast<int64_t>(value)),
               type.width);
}

Expr zero(const Type &type) { return type.isNumeric() ? number(type, 0) : node(Op::Zero, type); }

Expr read(const Variable &variable) {
  Expr expr = node(Op::Variable, variable.type);
  expr.variable = &variable;
  return expr;
}

Expr extent(const Variable &indexed, unsigned dimension) {
  Expr expr = node(Op::Extent, Scalar::Index);
  expr.variable = &indexed;
  expr.payload = Axis{dimension};
  return expr;
}

Expr field(Expr record, unsigned index) {
  Type type = record.type.record->fields[index].type;
  Expr expr = node(Op::Field, std::move(type), listOf(std::move(record)));
  expr.payload = FieldNumber{index};
  return expr;
}

Expr swizzle(Expr vector, const std::vector<unsigned> &components) {
  if (vector.type.width == 1)
    return splat(std::move(vector), components.size());
  if (vector.op == Op::Splat)
    return splat(std::move(vector.operands[0]), components.size());
  if (vector.op == Op::Construct && components.size() == 1)
    return std::move(vector.operands[components[0]]);
  bool nested = vector.op == Op::Swizzle;
  Components picked{};
  for (size_t i = 0; i < components.size(); ++i)
    picked[i] = nested ? vector.component(components[i]) : components[i];
  Type type(vector.type.scalar, components.size());
  Expr expr = node(Op::Swizzle, type, listOf(std::move(nested ? vector.operands[0] : vector)));
  expr.payload = picked;
  return expr;
}

Expr element(Expr array, Expr index) {
  Type type = array.type.element();
  return node(Op::Element, std::move(type), listOf(std::move(array), std::move(index)));
}

Expr access(const Variable &indexed, std::vector<Expr> indices) {
  Expr expr = node(Op::Access, indexed.type, std::move(indices));
  expr.variable = &indexed;
  return expr;
}

std::vector<Expr> scalarsIn(const Expr &whole) {
  const Type &type = whole.type;
  if (type.isScalar())
    return {whole};
  std::vector<Expr> scalars;
  size_t parts = type.isArray() ? type.extents[0]
                 : type.record  ? type.record->fields.size()
                                : type.width;
  for (size_t i = 0; i < parts; ++i)
    std::ranges::move(scalarsIn(type.isArray() ? element(whole, integer(Scalar::Index, i))
                                : type.record  ? field(whole, i)
                                               : component(whole, i)),
                      std::back_inserter(scalars));
  return scalars;
}

Expr clamp(Expr index, Expr extent) {
  return node(Op::Clamp, Scalar::Index, listOf(std::move(index), std::move(extent)));
}

Expr convert(Expr value, Scalar scalar) {
  if (value.type.scalar == scalar)
    return value;
  Type type = value.type.with(scalar);
  if (value.op == Op::Splat)
    return splat(convert(std::move(value.operands[0]), scalar), type.width);
  if (scalar == Scalar::Bool) {
    // A truth value that was only widened is still that truth value.
    if (value.op == Op::Convert && value.operands[0].type.scalar == Scalar::Bool)
      return std::move(value.operands[0]);
    Expr none = zero(value.type);
    return binary(Op::NotEqual, std::move(value), std::move(none));
  }
  Range range = value.range;
  Expr expr = node(Op::Convert, type, listOf(std::move(value)));
  if (expr.operands[0].op == Op::Literal)
    expr = *foldScalar(expr);
  expr.range = range;
  return expr;
}

Expr splat(Expr scalar, unsigned width) {
  if (scalar.type.width == width)
    return scalar;
  Type type(scalar.type.scalar, width);
  return node(Op::Splat, type, listOf(std::move(scalar)));
}

Expr unary(Op op, Expr operand) {
  if (op == Op::Not && operand.op == Op::Not)
    return std::move(operand.operands[0]);
  if (op == Op::Negate && operand.op == Op::Literal && isReal(operand.type.scalar))
    return real(operand.type.scalar, -operand.real);
  Type type = operand.type;
  return foldIntegers(node(op, type, listOf(std::move(operand))));
}

Expr binary(Op op, Expr left, Expr right) {
  Type type = isComparison(op) ? left.type.with(Scalar::Bool) : left.type;
  return foldIntegers(node(op, type, listOf(std::move(left), std::move(right))));
}

Expr select(Expr condition, Expr whenTrue, Expr whenFalse) {
  Type type = whenTrue.type;
  return foldIntegers(
      node(Op::Select, std::move(type),
           listOf(std::move(condition), std::move(whenTrue), std::move(whenFalse))));
}

Expr call(const Function &callee, std::vector<Expr> arguments) {
  Expr expr = node(Op::Call, callee.result, std::move(arguments));
  expr.callee = &callee;
  return expr;
}

Expr apply(std::string_view intrinsic, std::vector<Expr> arguments) {
  const Intrinsic *entry = findIntrinsic(intrinsic);
  Type type = resultOf(*entry, arguments[0].type);
  Expr expr = node(Op::Intrinsic, type, std::move(arguments));
  expr.intrinsic = entry;
  return expr;
}

Stmt statement(Stmt::Kind kind, std::vector<Expr> operands, Block body, Block other) {
  return {kind, std::move(operands), std::move(body), std::move(other)};
}

Stmt declare(const Variable &variable, Expr value) {
  Stmt stmt = statement(Stmt::Kind::Declare, listOf(std::move(value)));
  stmt.variable = &variable;
  return stmt;
}

Stmt assign(Expr place, Expr value) {
  return statement(Stmt::Kind::Assign, listOf(std::move(place), std::move(value)));
}

Stmt branch(Expr condition, Block body, Block other) {
  return statement(Stmt::Kind::If, listOf(std::move(condition)), std::move(body), std::move(other));
}

Stmt atomic(Atomic operation, Expr place, Expr value) {
  Stmt stmt = statement(Stmt::Kind::Atomic, listOf(std::move(place), std::move(value)));
  stmt.payload = operation;
  return stmt;
}

Expr combined(Atomic operation, Expr old, Expr value) {
  const bool real = isReal(old.type.scalar);
  if (operation == Atomic::Min || operation == Atomic::Max)
    return ir::apply(operation == Atomic::Min ? (real ? "fmin" : "$min") : (real ? "fmax" : "$max"),
                     listOf(std::move(old), std::move(value)));
  return binary(operation == Atomic::Add   ? Op::Add
                : operation == Atomic::And ? Op::BitAnd
                : operation == Atomic::Or  ? Op::BitOr
                                           : Op::BitXor,
                std::move(old), std::move(value));
}

Stmt leave(uint32_t label) {
  Stmt stmt = statement(Stmt::Kind::Leave);
  stmt.payload = Label{label};
  return stmt;
}

} // namespace brcc::ir
