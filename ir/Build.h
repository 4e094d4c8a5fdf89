// Makes IR nodes. Integer arithmetic on literals is folded on the way.
#pragma once

#include "ir/IR.h"

#include <string_view>

namespace brcc::ir {

/// Moves its arguments into a vector, which an initializer list would copy.
template <class First, class... Rest> std::vector<First> listOf(First first, Rest... rest) {
  std::vector<First> items;
  items.reserve(1 + sizeof...(rest));
  items.push_back(std::move(first));
  (items.push_back(std::move(rest)), ...);
  return items;
}

Expr node(Op op, Type type, std::vector<Expr> operands = {});
Expr integer(Scalar scalar, int64_t value);
Expr real(Scalar scalar, double value);
/// The value in every component of a numeric type.
Expr number(const Type &type, double value);
Expr zero(const Type &type);
Expr read(const Variable &variable);
Expr extent(const Variable &indexed, unsigned dimension);
Expr field(Expr record, unsigned index);
Expr swizzle(Expr vector, const std::vector<unsigned> &components);
inline Expr component(Expr vector, unsigned index) { return swizzle(std::move(vector), {index}); }
Expr element(Expr array, Expr index);
Expr access(const Variable &indexed, std::vector<Expr> indices);
/// Each scalar of a value or place, in the order of memory.
std::vector<Expr> scalarsIn(const Expr &whole);
Expr clamp(Expr index, Expr extent);
Expr convert(Expr value, Scalar scalar);
Expr splat(Expr scalar, unsigned width);
Expr unary(Op op, Expr operand);
Expr binary(Op op, Expr left, Expr right);
Expr select(Expr condition, Expr whenTrue, Expr whenFalse);
Expr call(const Function &callee, std::vector<Expr> arguments);
/// A call of an intrinsic that the back ends lower themselves.
Expr apply(std::string_view intrinsic, std::vector<Expr> arguments);

Stmt statement(Stmt::Kind kind, std::vector<Expr> operands = {}, Block body = {}, Block other = {});
Stmt declare(const Variable &variable, Expr value);
Stmt assign(Expr place, Expr value);
Stmt branch(Expr condition, Block body, Block other = {});
Stmt leave(uint32_t label);
Stmt atomic(Atomic operation, Expr place, Expr value);
/// What an atomic that does not exchange leaves in a place.
Expr combined(Atomic operation, Expr old, Expr value);

/// Whether it is this integer or truth value.
inline bool isLiteral(const Expr &expr, int64_t value) {
  return expr.op == Op::Literal && !isReal(expr.type.scalar) && expr.integer == value;
}

/// The expression as literals alone, if it has a value at compile time.
std::optional<Expr> constantValue(const Expr &expr);
/// One operation on scalar literals, by the language's rules.
std::optional<Expr> foldScalar(const Expr &expr);

} // namespace brcc::ir
