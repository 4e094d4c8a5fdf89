// Inverse sine, cosine and tangent. Each is a multiple of pi / 2, plus or minus a small angle.
#include "ir/math/Coefficients.h"
#include "ir/math/Functions.h"

namespace brcc::ir::math {
namespace {

Term afterRightAngles(const Value &count, const Term &angle) {
  const double *halfPi = Format(count)[table::halfPi];
  return fma(count, halfPi[0], fma(count, halfPi[1], angle));
}

/// asin(a) up to 1/2, and beyond that asin(sqrt((1 - a) / 2)), which is half of acos(a).
Value smallArcsine(const Value &a, const Value &isSteep) {
  const Value z = select(isSteep, fma(a, -0.5, 0.5), a * a), root = sqrt(z);
  const Value s = select(isSteep, root, a);
  return fma(s * z, polynomial(table::asin, z), s);
}

/// The angle of a point whose lesser coordinate is t times the greater, from the nearer axis.
Value smallArctangent(const Value &t) {
  const Value z = t * t;
  return fma(t * z, polynomial(table::atan, z), t);
}

} // namespace

Term asin(const Value &x) {
  const Value a = abs(x), isSteep = a > 0.5, angle = smallArcsine(a, isSteep);
  const double *halfPi = Format(x)[table::halfPi];
  const Value result = select(isSteep, fma(angle, -2, halfPi[0]) + halfPi[1], angle);
  return select(a > 1, NAN, flipped(result, signBitOf(x)));
}

Term acos(const Value &x) {
  const Value a = abs(x), isSteep = a > 0.5;
  const Value angle = flipped(smallArcsine(a, isSteep), signBitOf(x));
  const Value result =
      afterRightAngles(select(isSteep, select(x < 0, 2, 0), 1), angle * select(isSteep, 2, -1));
  return select(a > 1, NAN, result);
}

Term atan(const Value &x) {
  const Value a = abs(x), isSteep = a > 1, inverse = 1 / atLeast(a, 1);
  const Value angle = smallArctangent(select(isSteep, inverse, a));
  const double *halfPi = Format(x)[table::halfPi];
  return flipped(select(isSteep, halfPi[0] + (halfPi[1] - angle), angle), signBitOf(x));
}

// As in C, the first argument is the point's height.
Term atan2(const Value &x, const Value &y) {
  const Value up = abs(x), across = abs(y), isSteep = up > across, isLeft = signBitOf(y) != 0;
  const Value slope = select(isSteep, across, up) / select(isSteep, up, across);
  // The slope is a NaN for two zeros and for two infinities.
  const Value angle = smallArctangent(select(up == across, toReal(up > 0), slope));
  const Value turn = angle * select(isSteep, -1, 1);
  return flipped(
      afterRightAngles(select(isSteep, 1, select(isLeft, 2, 0)), flipped(turn, signBitOf(y))),
      signBitOf(x));
}

} // namespace brcc::ir::math
