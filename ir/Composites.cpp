#include "ir/Composites.h"
#include "ir/Build.h"

#include <cfloat>
#include <cmath>
#include <numbers>

namespace brcc::ir::composite {
namespace {

Expr operator+(const Expr &a, const Expr &b) { return binary(Op::Add, a, b); }
Expr operator-(const Expr &a, const Expr &b) { return binary(Op::Subtract, a, b); }
Expr operator*(const Expr &a, const Expr &b) { return binary(Op::Multiply, a, b); }
Expr operator/(const Expr &a, const Expr &b) { return binary(Op::Divide, a, b); }
Expr operator<(const Expr &a, const Expr &b) { return binary(Op::Less, a, b); }
Expr like(const Expr &model, double value) { return number(model.type, value); }
Expr one(const char *intrinsic, const Expr &x) { return ir::apply(intrinsic, {x}); }

/// The front end splits it again where nothing may be fused.
Expr fused(const Expr &a, const Expr &b, const Expr &c) { return node(Op::Fma, a.type, {a, b, c}); }

Expr across(Op op, const Expr &vector) {
  Expr result = component(vector, 0);
  for (unsigned i = 1; i < vector.type.width; ++i)
    result = binary(op, std::move(result), component(vector, i));
  return result;
}

Expr isFiniteNonzero(const Expr &x) {
  return binary(Op::And, isfinite({x}), convert(x, Scalar::Bool));
}

} // namespace

Expr abs(Arguments a) {
  if (isReal(a[0].type.scalar))
    return one("fabs", a[0]);
  return isSigned(a[0].type.scalar)
             ? ir::select(a[0] < like(a[0], 0), unary(Op::Negate, a[0]), a[0])
             : a[0];
}

Expr all(Arguments a) { return across(Op::And, convert(a[0], Scalar::Bool)); }
Expr any(Arguments a) { return across(Op::Or, convert(a[0], Scalar::Bool)); }

Expr bitselect(Arguments a) {
  Scalar wide = std::max(a[0].type.scalar, Scalar::Int);
  Expr first = convert(a[0], wide), differing = binary(Op::BitXor, first, convert(a[1], wide));
  return convert(binary(Op::BitXor, first, binary(Op::BitAnd, differing, convert(a[2], wide))),
                 a[0].type.scalar);
}

Expr clamp(Arguments a) { return min({max({a[0], a[1]}), a[2]}); }

Expr cross(Arguments a) {
  return swizzle(a[0], {1, 2, 0}) * swizzle(a[1], {2, 0, 1}) -
         swizzle(a[0], {2, 0, 1}) * swizzle(a[1], {1, 2, 0});
}

Expr degrees(Arguments a) { return a[0] * like(a[0], 180 / std::numbers::pi); }
Expr distance(Arguments a) { return length({a[0] - a[1]}); }

Expr dot(Arguments a) {
  Expr sum = component(a[0], 0) * component(a[1], 0);
  for (unsigned i = 1; i < a[0].type.width; ++i)
    sum = fused(component(a[0], i), component(a[1], i), sum);
  return sum;
}

Expr exponent(Arguments a) {
  return ir::select(isFiniteNonzero(a[0]), one("logb", a[0]) + like(a[0], 1), like(a[0], 0));
}

Expr frac(Arguments a) { return a[0] - one("floor", a[0]); }

Expr fraction(Arguments a) {
  return ir::apply("copysign", {ir::select(isinf(a), like(a[0], 0), a[0] - wholePart(a)), a[0]});
}

Expr ilogb(Arguments a) { return convert(one("logb", a[0]), Scalar::Int); }
Expr isfinite(Arguments a) { return abs(a) < like(a[0], INFINITY); }
Expr isinf(Arguments a) { return binary(Op::Equal, abs(a), like(a[0], INFINITY)); }
Expr isnan(Arguments a) { return binary(Op::NotEqual, a[0], a[0]); }

Expr isnormal(Arguments a) {
  double smallest = a[0].type.scalar == Scalar::Float ? FLT_MIN : DBL_MIN;
  return binary(Op::And, isfinite(a), binary(Op::GreaterEqual, abs(a), like(a[0], smallest)));
}

Expr length(Arguments a) { return one("sqrt", dot({a[0], a[0]})); }
Expr lerp(Arguments a) { return fused(a[2], a[1] - a[0], a[0]); }
Expr llround(Arguments a) { return convert(one("roundf", a[0]), Scalar::Long); }
Expr llrint(Arguments a) { return convert(one("rint", a[0]), Scalar::Long); }
Expr mantissa(Arguments a) { return ir::apply("ldexp", {a[0], unary(Op::Negate, exponent(a))}); }
Expr max(Arguments a) { return ir::apply(isReal(a[0].type.scalar) ? "fmax" : "$max", a); }
Expr min(Arguments a) { return ir::apply(isReal(a[0].type.scalar) ? "fmin" : "$min", a); }
Expr normalize(Arguments a) { return a[0] / splat(length(a), a[0].type.width); }

// C asks for the sign and the low three bits of the rounded quotient.
Expr quotient(Arguments a) {
  Expr divisor = abs({a[1]}), rest = ir::apply("fmod", {abs({a[0]}), divisor * like(a[0], 8)});
  Expr low = one("rint", (rest - remainder({rest, divisor})) / divisor);
  return ir::apply("fmod", {low, like(low, 8)}) * sign({a[0]}) * sign({a[1]});
}

Expr radians(Arguments a) { return a[0] * like(a[0], std::numbers::pi / 180); }

Expr reflect(Arguments a) { return a[0] - like(a[0], 2) * splat(dot(a), a[0].type.width) * a[1]; }

Expr remainder(Arguments a) { return ir::apply("remainder", a); }

// Adding a half first would round 0.49999997 and large odd numbers up.
Expr round(Arguments a) {
  Expr below = one("floor", a[0]);
  Expr whole =
      ir::select(isinf(a), like(a[0], 0), a[0]) - ir::select(isinf(a), like(a[0], 0), below);
  return ir::select(whole < like(a[0], 0.5), below, below + like(a[0], 1));
}

Expr saturate(Arguments a) { return clamp({a[0], like(a[0], 0), like(a[0], 1)}); }
Expr scale(Arguments a) { return ir::apply("ldexp", a); }
Expr select(Arguments a) { return ir::select(convert(a[2], Scalar::Bool), a[1], a[0]); }

Expr sign(Arguments a) {
  Expr none = like(a[0], 0);
  return ir::select(none < a[0], like(a[0], 1), ir::select(a[0] < none, like(a[0], -1), none));
}

Expr signbit(Arguments a) { return ir::apply("copysign", {like(a[0], 1), a[0]}) < like(a[0], 0); }

Expr smoothstep(Arguments a) {
  Expr t = saturate({(a[2] - a[0]) / (a[1] - a[0])});
  return t * t * (like(t, 3) - like(t, 2) * t);
}

Expr step(Arguments a) { return ir::select(a[1] < a[0], like(a[0], 0), like(a[0], 1)); }
Expr wholePart(Arguments a) { return one("trunc", a[0]); }

} // namespace brcc::ir::composite
