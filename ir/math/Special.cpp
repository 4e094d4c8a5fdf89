// The error function and the gamma function.
#include "ir/math/Coefficients.h"
#include "ir/math/Functions.h"

namespace brcc::ir::math {
namespace {

/// (a - 1/2) (ln(a) - 1) + (ln(2 pi) - 1) / 2 + 1 / (12 a) - ..., from 3 on.
std::vector<Term> stirling(const Value &a) {
  const double *offset = Format(a)[table::stirlingOffset];
  const Pair logarithm = preciseLogarithm(a);
  const Value factor = a - 0.5, u = 1 / a;
  const Pair product = exactProduct(factor, logarithm.high - 1);
  const Value isSmall = product.high < offset[0];
  const Pair head =
      exactSum(select(isSmall, offset[0], product.high), select(isSmall, product.high, offset[0]));
  const Value small = fma(factor, logarithm.low, product.low + head.low + offset[1]);
  const Pair sum = exactSum(head.high, fma(u, polynomial(table::stirling, u * u), small));
  const Value fits = product.high < INFINITY && a < INFINITY;
  return {select(fits, sum.high, INFINITY), select(fits, sum.low, 0)};
}

/// lgamma(a) from 1 on, and below that lgamma(a + 1).
Pair logGamma(const Value &a) {
  // The polynomial's variable and its neighbour are the distances to the zeros at 2 and 1.
  const Value isBelowOne = a < 1, t = a - select(isBelowOne, 1, 2);
  const Pair result{t * select(isBelowOne, a, a - 1) * polynomial(table::lgamma, t), like(a, 0)};
  when(a >= 3, {result.high, result.low}, [&] { return stirling(a); });
  return result;
}

/// gamma(-a) is the inverse of this and of the gamma whose logarithm logGamma gives. It is zero at
/// the poles.
Term reflection(const Value &a) {
  const Value n = nearestWhole(a), r = a - n, z = r * r, half = n * 0.5;
  const Value sine = fma(r * z, polynomial(table::sinPi, z), r) * atLeast(a, 1);
  return select(n == a, 0, sine * select(nearestWhole(half) == half, -1, 1));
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
  return select(a < std::ldexp(1, -format.fraction / 3 - 2),
                fma(x, -1 - *format[table::erfNear], 1), select(x < 0, 2 - tail, tail));
}

Term lgamma(const Value &x) {
  const Value a = abs(x);
  const Pair gamma = logGamma(a);
  // The sum turns -0 into 0.
  Value result = gamma.high + 0;
  when(x > 0 && x < 1, {result}, [&] { return listOf(gamma.high - log(x)); });
  when(x <= 0, {result}, [&] {
    const Value sine = abs(reflection(a));
    const Pair logarithm = preciseLogarithm(sine);
    return listOf(
        select(sine == 0, INFINITY, 0 - gamma.high - logarithm.high - (gamma.low + logarithm.low)));
  });
  return result;
}

Term tgamma(const Value &x) {
  const Value a = abs(x), isNegative = x < 0, side = select(isNegative, -1, 1);
  const Pair gamma = logGamma(a);
  const Value factor = like(x, 1);
  when(x >= 0 && x < 1, {factor}, [&] { return listOf(1 / x); });
  when(isNegative, {factor}, [&] {
    const Value sine = reflection(a);
    return listOf(select(sine == 0, NAN, 1 / sine));
  });
  const Value result = exponential({gamma.high * side, gamma.low * side}, factor);
  return select(abs(factor) < INFINITY, result, factor);
}

} // namespace brcc::ir::math
