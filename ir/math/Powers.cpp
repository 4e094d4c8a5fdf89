// Powers and roots.
#include "ir/math/Coefficients.h"
#include "ir/math/Functions.h"

namespace brcc::ir::math {
namespace {

Term isWhole(const Value &magnitude) { return nearestWhole(magnitude) == magnitude; }

Term inverseOfRoot(const Value &x, const Value &) { return 1 / sqrt(x); }

} // namespace

Term pow(const Value &x, const Value &y) {
  const Value a = abs(x), b = abs(y), isOrdinary = a > 0 && a < INFINITY;
  const Pair logarithm = preciseLogarithm(a);
  const Pair power =
      exactProduct(select(isOrdinary, logarithm.high, select(a == 0, -INFINITY, a)), y);
  const Value magnitude = exponential({power.high, fma(logarithm.low, y, power.low)});
  const Value hasWholePower = isWhole(b), isOdd = hasWholePower && b >= 1 && !isWhole(b * 0.5);
  const Value result = select(isOrdinary && x < 0 && !hasWholePower, NAN,
                              flipped(magnitude, select(isOdd, signBitOf(x), 0)));
  // A driver that knows the power to be 2 drops all but the product.
  return select(y == 2, x * x, select(y == 0 || x == 1 || (a == 1 && b == INFINITY), 1, result));
}

// x = m 2^(3k). A guess at m^(-1/3) gives one at the root, and one at the slope of Newton's step.
Term cbrt(const Value &x) {
  const Format format(x);
  const Value a = abs(x);
  const Split parts = split(a, rootOfHalf);
  const Value k = fma(parts.exponent, 1.0 / 3, format.shifter()) - format.shifter();
  const Value rest = fma(k, -3, parts.exponent), m = parts.mantissa * powerOfTwo(rest);
  const double *roots = format[table::cubeRootsOfTwo];
  const Value guess = polynomial(table::inverseCubeRoot, parts.mantissa - 1) *
                      select(rest == 0, 1, select(rest < 0, roots[0], roots[1]));
  const Value inverse =
      format.isDouble ? Value(fma(fma(m * guess, guess * guess, -1), guess * (-1.0 / 3), guess))
                      : guess;
  const Value slope = inverse * inverse, c = m * slope;
  const Pair square = exactProduct(c, c);
  const Value lacking = fma(-square.low, c, fma(-square.high, c, m));
  const Value result = fma(lacking, slope * (1.0 / 3), c) * powerOfTwo(k);
  return select(a > 0 && a < INFINITY, flipped(result, signBitOf(x)), x);
}

// A float's root and quotient are quick. A double starts from its bits, since halving them halves
// its exponent. Of all such guesses g, this one keeps x g^2 in the narrowest range: from 3/4 to
// 27/32. Then come 10 bits, 30 and 60.
Term rsqrt(const Value &x) {
  const Format format(x);
  if (!format.isDouble)
    return inverseOfRoot(x, x);
  const auto start = static_cast<uint64_t>(6 * format.bias - 1) << (format.fraction - 2);
  const Value bits = wordOf(x), guess = realOf(start - (bits >> 1));
  const Value rough = guess * polynomial(table::inverseRoot, x * guess * guess);
  const Value error = fma(-(x * rough), rough, 1);
  const Value fine = fma(rough * error, fma(error, 0.375, 0.5), rough);
  const uint64_t least = format.bitsOf(format.leastNormal());
  return unless(bits - least >= format.bitsOf(INFINITY) - least,
                fma(fine * 0.5, fma(-(x * fine), fine, 1), fine), "rare_rsqrt", inverseOfRoot, x,
                x);
}

Term hypot(const Value &x, const Value &y) {
  const Format format(x);
  const Value a = abs(x), b = abs(y), large = select(a < b, b, a), small = select(a < b, a, b);
  const double far = std::ldexp(1, format.bias / 3), scale = std::ldexp(1, format.bias * 3 / 4);
  const Value isHuge = large > far, isTiny = large < 1 / far;
  const Value down = select(isHuge, 1 / scale, select(isTiny, scale, 1));
  const Value p = large * down, q = small * down;
  const Value result = sqrt(fma(p, p, q * q)) * select(isHuge, scale, select(isTiny, 1 / scale, 1));
  return select(a == INFINITY || b == INFINITY, INFINITY, result);
}

} // namespace brcc::ir::math
