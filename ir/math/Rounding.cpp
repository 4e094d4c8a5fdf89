// Correctly rounded division and square root, from a device's that are a few ulp off. An fma tells
// exactly how far a candidate misses.
#include "ir/math/Functions.h"

namespace brcc::ir::math {
namespace {

/// Between it and its inverse, no step below overflows or meets a denormal.
constexpr double largestOrdinary = 0x1p48;

Term isOrdinary(const Value &a) { return a > 1 / largestOrdinary && a < largestOrdinary; }

/// A positive number's neighbour, above it if the direction is positive.
Term neighbour(const Value &x, const Term &direction) {
  const Value bits = wordOf(x);
  return realOf(select(direction > 0, bits + 1, bits - 1));
}

// One of Newton's steps leaves the result or its neighbour. No quotient lies halfway between them.
Value ordinaryQuotient(const Value &a, const Value &b) {
  const Value inverse = intrinsic("$divide", {1, b}), guess = a * inverse;
  const Value q = fma(fma(-guess, b, a), inverse, guess), rest = fma(-q, b, a);
  const Value other = neighbour(q, rest);
  return select(abs(fma(-other, b, a)) < abs(rest), other, q);
}

Term rareQuotient(const Value &a, const Value &b) {
  const Split top = split(a, 1), bottom = split(b, 1);
  const Value q = ordinaryQuotient(top.mantissa, bottom.mantissa);
  const Value power = top.exponent - bottom.exponent, result = intrinsic("ldexp", {q, power});
  // A denormal rounds q again. If q lay halfway, the side of the true quotient decides.
  const Value lost = q - intrinsic("ldexp", {result, 0 - power});
  const Value halfStep = intrinsic("ldexp", {0.5, -149 - power});
  const Value rest = fma(-q, bottom.mantissa, top.mantissa);
  const Value isMisrounded = abs(lost) == halfStep && lost * rest > 0;
  // Zeros and infinities give the same on every device, once the other operand is ordinary.
  const auto tamed = [](const Value &x) { return select(x > 0 && x < INFINITY, 1, x); };
  return select(a > 0 && a < INFINITY && b > 0 && b < INFINITY,
                select(isMisrounded, neighbour(result, lost), result),
                intrinsic("$divide", {tamed(a), tamed(b)}));
}

} // namespace

Term quotient(const Value &x, const Value &y) {
  const Value a = abs(x), b = abs(y), usual = select(a == 0, 0, ordinaryQuotient(a, b));
  const Value isRare = !((isOrdinary(a) || a == 0) && isOrdinary(b));
  return flipped(unless(isRare, usual, "rare_quotient", rareQuotient, a, b),
                 (wordOf(x) ^ wordOf(y)) & Format(x).signBit());
}

// After one of Newton's steps, Tuckerman's test: s is the root if x lies between its products with
// its two neighbours.
Term root(const Value &x) {
  const Value isTiny = x < 0x1p-64, isHuge = x > 0x1p64;
  const Value a = x * select(isTiny, 0x1p96, select(isHuge, 0x1p-96, 1));
  const Value guess = intrinsic("$sqrt", {a});
  const Value s = fma(fma(-guess, guess, a), intrinsic("$divide", {0.5, guess}), guess);
  const Value below = realOf(wordOf(s) - 1), above = realOf(wordOf(s) + 1);
  const Value result =
      select(fma(-below, s, a) <= 0, below, select(fma(-above, s, a) > 0, above, s));
  return select(a > 0 && a < INFINITY, result * select(isTiny, 0x1p-48, select(isHuge, 0x1p48, 1)),
                guess);
}

} // namespace brcc::ir::math
