// Functions whose results C defines to the last bit.
#include "ir/math/Functions.h"

namespace brcc::ir::math {
namespace {

/// a - n b for a whole n that leaves less than b, of either sign. It is exact while n is.
struct Division {
  Value n, rest;
};

Division divided(const Value &a, const Value &b) {
  const Value n = nearestWhole(a / b);
  return {n, fma(-n, b, a)};
}

Term isLongDivision(const Value &a, const Value &b) {
  return a > b * std::ldexp(1, Format(a).fraction - 1) && a < INFINITY && b > 0;
}

/// Takes even multiples of b from a, until one division can finish.
Term shortened(const Value &first, const Value &b) {
  const Value mantissa = split(b, 1).mantissa;
  return repeat(
      first, [&](const Value &a) { return isLongDivision(a, b); },
      [&](const Value &a) {
        const Value multiple =
            intrinsic("ldexp", {mantissa, split(a, 1).exponent - (Format(a).fraction - 2)});
        const Value rest = divided(a, multiple).rest;
        return select(rest < 0, rest + multiple, rest);
      });
}

/// The rest lies from 0 to b, and n has the parity of the truncated quotient.
Division truncatedDivision(const Value &a, const Value &b) {
  const Value near = unless(isLongDivision(a, b), Term(a), "long_division", shortened, a, b);
  const auto [n, rest] = divided(near, b);
  // An infinite b would make a NaN.
  const Value isLess = near < b;
  return {select(isLess, 0, n - toReal(rest < 0)),
          select(isLess, near, select(rest < 0, rest + b, rest))};
}

Term withSignOfDividend(const Value &x, const Value &y, const Term &rest) {
  return select(abs(x) < INFINITY && abs(y) > 0, flipped(rest, signBitOf(x)), NAN);
}

/// Rounds a number that is not negative down.
Term wholePart(const Value &a) {
  const Value near = nearestWhole(a);
  return select(near > a, near - 1, near);
}

} // namespace

// Of two equal numbers only zeros differ, and there the sign bit decides.
Term fmin(const Value &x, const Value &y) {
  const Value lesser = select(isNan(y), x, Value(select(x < y, x, y)));
  return realOf(wordOf(lesser) | select(x == y, wordOf(x), 0));
}

Term fmax(const Value &x, const Value &y) {
  const Value greater = select(isNan(y), x, Value(select(x > y, x, y)));
  return realOf(wordOf(greater) & select(x == y, wordOf(x), -1));
}

Term fdim(const Value &x, const Value &y) { return select(x <= y, 0, x - y); }

Term fmod(const Value &x, const Value &y) {
  return withSignOfDividend(x, y, truncatedDivision(abs(x), abs(y)).rest);
}

Term remainder(const Value &x, const Value &y) {
  const Value b = abs(y);
  const auto [n, rest] = truncatedDivision(abs(x), b);
  const Value isOdd = (wordOf(n + Format(x).shifter()) & 1) != 0, other = b - rest;
  return withSignOfDividend(x, y, select(rest > other || (rest == other && isOdd), rest - b, rest));
}

// The last of three factors takes all that it can, so no earlier product rounds unless the result
// is zero anyway. The power is truncated, and a NaN counts as the least.
Term ldexp(const Value &x, const Value &y) {
  const int bias = Format(x).bias, most = 3 * (bias - 1);
  const Value bounded = select(y > -most, atMost(y, most), -most);
  const Value n = flipped(wholePart(abs(bounded)), signBitOf(bounded));
  const auto normal = [&](const Value &power) {
    return Value(atMost(atLeast(power, 1 - bias), bias));
  };
  const Value last = normal(n), second = normal(n - last);
  return x * powerOfTwo(n - last - second) * powerOfTwo(second) * powerOfTwo(last);
}

Term logb(const Value &x) {
  const Value a = abs(x);
  return select(a == 0, -INFINITY, select(a < INFINITY, split(a, 1).exponent, a));
}

Term nextafter(const Value &x, const Value &y) {
  const Value bits = wordOf(x), grows = (x < y && x > 0) || (x > y && x < 0);
  const Value next = realOf(select(x == 0, signBitOf(y) | 1, select(grows, bits + 1, bits - 1)));
  return select(x < y || x > y, next, select(isNan(x), x, y));
}

Term roundf(const Value &x) {
  const Value a = abs(x), near = nearestWhole(a);
  return flipped(select(a - near == 0.5, near + 1, near), signBitOf(x));
}

} // namespace brcc::ir::math
