// e^x = 2^n e^r, where n is the whole number nearest to x / ln(2).
#include "ir/math/Coefficients.h"
#include "ir/math/Functions.h"

#include <numbers>

namespace brcc::ir::math {
namespace {

/// A whole n, and a sum whose low bits hold it with a bias.
struct Octaves {
  Value shifted, n;
};

Octaves octavesIn(const Value &x, double factor, int bias) {
  const double shifter = Format(x).shifter() + bias;
  const Value shifted = fma(x, factor, shifter);
  return {shifted, shifted - shifter};
}

/// Beyond this n, every result has overflowed or is zero.
int farthestOctave(const Format &format) { return format.bias + format.fraction + 2; }

// Only n is bounded above. What it leaves of a larger x makes the polynomial overflow, and a NaN
// stays one.
Octaves boundedOctavesIn(const Value &x, double factor) {
  const Format format(x);
  const double shifter = format.shifter() + 2 * format.bias;
  const Value shifted =
      intrinsic("fmin", {fma(x, factor, shifter), shifter + farthestOctave(format)});
  return {shifted, shifted - shifter};
}

/// p 2^n, where n has twice the exponent's bias. Two factors reach further than one could, and only
/// the second product rounds.
Term scaled(const Term &p, const Octaves &octaves) {
  const Format format(p);
  const Value bits = wordOf(octaves.shifted);
  const Value half = bits << (format.fraction - 1) & ~format.fractionBits();
  return p * realOf(half) * realOf((bits << format.fraction) - half);
}

/// e^r - 1, for r = x - n ln(2) + low.
Value excess(const Value &x, const Value &n, const std::optional<Term> &low = {}) {
  const double *ln2 = Format(x)[table::ln2];
  const Value head = fma(n, -ln2[0], x), tail = low ? fma(n, -ln2[1], *low) : n * -ln2[1];
  const Value r = head + tail;
  return head + fma(r * r, polynomial(table::expm1, r), tail);
}

/// e^x - 1, for an x that does not overflow and is not tiny.
Term exponentialLessOne(const Value &x) {
  const Format format(x);
  const Octaves octaves = octavesIn(x, std::numbers::log2e, format.bias - 1);
  const Value half = realOf(wordOf(octaves.shifted) << format.fraction);
  return fma(half, excess(x, octaves.n), half - 0.5) * 2;
}

/// Below it, an odd function's second term is lost in rounding.
double tiny(const Format &format) { return std::ldexp(1, -format.fraction / 2 - 3); }

// With e^r = 1 + even + odd, both sinh and cosh are sums of small terms and one that is exact.
Term hyperbolic(const Value &x, bool isSine) {
  const Format format(x);
  const Value a = atMost(abs(x), (format.bias + 2.25) * std::numbers::ln2);
  const Octaves octaves = octavesIn(a, std::numbers::log2e, format.bias - 2);
  const double *ln2 = format[table::ln2];
  const Value r = fma(octaves.n, -ln2[1], fma(octaves.n, -ln2[0], a)), z = r * r;
  const Value even = z * polynomial(table::cosh, z),
              odd = fma(r * z, polynomial(table::sinh, z), r);
  const Value up = realOf(wordOf(octaves.shifted) << format.fraction);
  const Value down = powerOfTwo(-2 - atMost(octaves.n, format.bits));
  const Value sum = up + down, difference = up - down;
  const Value &large = isSine ? difference : sum, &small = isSine ? sum : difference;
  return (large + fma(small, odd, large * even)) * 2;
}

} // namespace

Term exponential(const Pair &x, const std::optional<Term> &factor) {
  const Format format(x.high);
  // It leaves room for a factor as large as the inverse of the last bit.
  const double far = (farthestOctave(format) + 2 * format.fraction) * std::numbers::ln2;
  const Value high = atMost(atLeast(x.high, -far), far), low = select(abs(x.high) < far, x.low, 0);
  const Octaves octaves = octavesIn(high, std::numbers::log2e, 2 * format.bias);
  const Value rest = excess(high, octaves.n, low);
  return scaled(factor ? fma(rest, *factor, *factor) : rest + 1, octaves);
}

Term exp(const Value &x) {
  const Format format(x);
  const Value bounded = atLeast(x, -farthestOctave(format) * std::numbers::ln2);
  const Octaves octaves = boundedOctavesIn(bounded, std::numbers::log2e);
  const double *ln2 = format[table::ln2];
  const Value r = fma(octaves.n, -ln2[1], fma(octaves.n, -ln2[0], bounded));
  return scaled(fma(fma(polynomial(table::exp, r), r, 1), r, 1), octaves);
}

Term exp2(const Value &x) {
  const Value bounded = atLeast(x, -farthestOctave(Format(x)));
  const Octaves octaves = boundedOctavesIn(bounded, 1);
  const Value r = bounded - octaves.n;
  return scaled(fma(polynomial(table::exp2, r), r, 1), octaves);
}

Term exp10(const Value &x) {
  const double *ln10 = Format(x)[table::ln10];
  const Pair power = exactProduct(x, ln10[0]);
  return exponential({power.high, fma(x, ln10[1], power.low)});
}

Term expm1(const Value &x) {
  const Format format(x);
  const Value bounded = atMost(atLeast(x, -format.bits), (format.bias + 1.25) * std::numbers::ln2);
  const Value result = exponentialLessOne(bounded);
  return select(abs(x) >= std::ldexp(1, -format.bits), result, x);
}

Term sinh(const Value &x) {
  const Value result = flipped(hyperbolic(x, true), signBitOf(x));
  return select(abs(x) >= tiny(Format(x)), result, x);
}

// Here and above a NaN passes by: it makes the scale 0, and rusticl takes a known 0 times NaN for
// 0.
Term cosh(const Value &x) {
  const Value result = hyperbolic(x, false);
  return select(isNan(x), x, result);
}

Term tanh(const Value &x) {
  const Format format(x);
  const Value a = abs(x), grown = exponentialLessOne(atMost(a + a, format.bits));
  const Value result = flipped(grown / (grown + 2), signBitOf(x));
  return select(a >= tiny(format), result, x);
}

} // namespace brcc::ir::math
