// The error function and the gamma function.
#include "ir/math/Coefficients.h"
#include "ir/math/Functions.h"

namespace brcc::ir::math {
namespace {

/// Stirling's formula serves from here on.
constexpr double leastForStirling = 3;

/// lgamma(a) from 1 on, and below that lgamma(a + 1). It takes ln(a).
Pair logGamma(const Value &a, const Pair &logarithm) {
  const Format format(a);
  // The polynomial's variable and its neighbour are the distances to the zeros at 2 and 1.
  const Value isBelowOne = a < 1, t = a - select(isBelowOne, 1, 2);
  const Value near = t * select(isBelowOne, a, a - 1) * polynomial(table::lgamma, t);

  // (a - 1/2) (ln(a) - 1) + (ln(2 pi) - 1) / 2 + 1 / (12 a) - ...
  const double *offset = format[table::stirlingOffset];
  const Value factor = a - 0.5, u = 1 / a;
  const Pair product = exactProduct(factor, logarithm.high - 1);
  const Value isSmall = product.high < offset[0];
  const Pair head = exactSum(select(isSmall, offset[0], product.high),
                             select(isSmall, product.high, offset[0]));
  const Value small = fma(factor, logarithm.low, product.low + head.low + offset[1]);
  const Pair far = exactSum(head.high, fma(u, polynomial(table::stirling, u * u), small));

  const Value isNear = a < leastForStirling, overflows = !(product.high < INFINITY && a < INFINITY);
  return {select(isNear, near, select(overflows, a * INFINITY, far.high)),
          select(isNear || overflows, 0, far.low)};
}

/// What the reflection formula needs: gamma(-a) = -1 / (sine gamma(a + 1)).
struct Reflection {
  /// sin(pi a) / pi.
  Value sine;
  Value isPole;
};

Reflection reflectionOf(const Value &a) {
  const Value n = nearestWhole(a), r = a - n, z = r * r;
  const Value sine = fma(r * z, polynomial(table::sinPi, z), r);
  const Value half = n * 0.5;
  return {sine * select(nearestWhole(half) == half, 1, -1), n == a};
}

} // namespace

Term erf(const Value &x) {
  const Value a = abs(x), near = fma(a, polynomial(table::erfNear, a * a), a);
  const Value far = 1 - exp(polynomial(table::erfFar, atMost(a, Format(x).either(4, 6)) - 1));
  return flipped(select(a < 1, near, far), signBitOf(x));
}

Term erfc(const Value &x) {
  const Format format(x);
  const Value a = atMost(abs(x), format.either(10.1, 27.3)), inverse = 1 / (a + 3);
  const Value factor = polynomial(table::erfc, (a - 3) * inverse) * inverse;
  const Value tail = exponential(exactProduct(a, -a), factor);
  // The tangent at 0 makes the result exact there, and keeps it on the right side of 1.
  return select(a < std::ldexp(1, -format.fraction / 3 - 2), fma(x, -1 - *format[table::erfNear], 1),
                select(x < 0, 2 - tail, tail));
}

Term lgamma(const Value &x) {
  const Value a = abs(x), isBelowOne = a < 1, isNegative = x < 0;
  const Reflection reflection = reflectionOf(a);
  const Pair ofA = preciseLogarithm(a), gamma = logGamma(a, ofA);
  const Pair ofSine = preciseLogarithm(abs(reflection.sine) * select(isBelowOne, 1, a));
  const Value right = select(isBelowOne, gamma.high - ofA.high - ofA.low, gamma.high + 0);
  const Value left = (0 - gamma.high) - ofSine.high - (gamma.low + ofSine.low);
  return select(x <= 0 && reflection.isPole, INFINITY, select(isNegative, left, right));
}

Term tgamma(const Value &x) {
  const Value a = abs(x), isBelowOne = a < 1, isNegative = x < 0;
  const Reflection reflection = reflectionOf(a);
  const Pair gamma = logGamma(a, preciseLogarithm(a));
  const Value side = select(isNegative, -1, 1);
  const Value factor = side / select(isNegative, reflection.sine * select(isBelowOne, 1, a),
                                     select(isBelowOne, x, 1));
  const Value result = exponential({gamma.high * side, gamma.low * side}, factor);
  return select(isNegative && reflection.isPole, notANumber(x),
                select(abs(factor) < INFINITY, result, factor));
}

} // namespace brcc::ir::math
