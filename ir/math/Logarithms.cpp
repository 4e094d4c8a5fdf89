// ln(x) = e ln(2) + ln(1 + f), where x = 2^e (1 + f) and |f| is about 1/3 at most.
#include "ir/math/Coefficients.h"
#include "ir/math/Functions.h"

namespace brcc::ir::math {
namespace {

/// With it, |log2(e) f| stays below 1/2, so a sum with the exponent is the larger of the two.
constexpr double leastMantissa = 43.0 / 64;

/// The bits of a normal x, moved so that the exponent steps up where the mantissa is `least`.
Value steppedBits(const Term &x, double least) {
  const Format format(x);
  return wordOf(x) + (format.bitsOf(1) - format.bitsOf(least));
}

/// The exponent in those bits, with its bias and a power of two that converts it.
Term raisedExponent(const Value &stepped) {
  const Format format(stepped);
  return realOf(stepped >> format.fraction | format.bitsOf(format.shifter()));
}

/// What raisedExponent adds, if x was multiplied by 2^octaves.
double offsetFor(const Format &format, int octaves = 0) {
  return format.shifter() + format.bias + octaves;
}

Split splitNormal(const Term &x, double least, const Term &offset) {
  const Format format(x);
  const Value stepped = steppedBits(x, least);
  return {realOf((stepped & format.fractionBits()) + format.bitsOf(least)),
          raisedExponent(stepped) - offset};
}

// The word of a negative number lies above that of infinity too, and the fma makes a NaN of it.
Term withLimits(const Value &x, const Value &result) {
  const Value limit = fma(x, INFINITY, INFINITY);
  return select(x == 0, -INFINITY, select(wordOf(x) < Format(x).bitsOf(INFINITY), result, limit));
}

Term natural(const Value &exponent, const Value &f) {
  const Format format(f);
  // A float happens to hold ln(2) to 28 bits.
  if (!format.isDouble)
    return fma(exponent, *format[table::ln2], fma(f * f, polynomial(table::log, f), f));
  const double *ln2 = format[table::shortLn2];
  const Value tail = fma(f * f, polynomial(table::log, f), exponent * ln2[1]);
  return fma(exponent, ln2[0], f + tail);
}

/// ln(1 + x) + octaves ln(2), for a finite x above -1.
Term logarithmOfSum(const Value &x, const std::optional<Term> &octaves = {}) {
  const Format format(x);
  const Value stepped = steppedBits(x + 1, leastMantissa);
  const Value exponent = raisedExponent(stepped) - offsetFor(format);
  // f comes from x and not from the rounded sum. The scale is 4 / 2^e, which is never a denormal.
  const Value scale = realOf(2 * format.bitsOf(2) - (stepped & ~format.fractionBits()));
  const Value f = fma(x * 0.25, scale, fma(scale, 0.25, -1));
  return natural(octaves ? Value(exponent + *octaves) : exponent, f);
}

/// Above it, x + 1 and sqrt(x^2 + 1) are x.
double huge(const Format &format) { return std::ldexp(1, format.fraction + 3); }

/// `octave` is the logarithm of 2, and `slope` that of e.
Term inBase(const Value &x, const double *octave, double slope, const Table &rest) {
  const Split parts = split(x, leastMantissa);
  const Value f = parts.mantissa - 1, whole = parts.exponent * octave[0];
  const Value head = fma(f, slope, whole), lost = fma(f, slope, whole - head);
  const Term low = octave[1] == 0 ? Term(lost) : fma(parts.exponent, octave[1], lost);
  return withLimits(x, head + fma(f, polynomial(rest, f), low));
}

} // namespace

Split split(const Value &x, double least) {
  const Format format(x);
  const Value isDenormal = x < format.leastNormal();
  return splitNormal(select(isDenormal, x * std::ldexp(1, format.fraction), x), least,
                     select(isDenormal, offsetFor(format, format.fraction), offsetFor(format)));
}

// ln(1 + f) = 2 atanh(s) for s = f / (2 + f), and the first two terms of that are kept as pairs.
Pair preciseLogarithm(const Value &x) {
  const Format format(x);
  const double *ln2 = format[table::shortLn2], *twoThirds = format[table::twoThirds];
  const Split parts = split(x, rootOfHalf);
  const Value f = parts.mantissa - 1, inverse = 1 / (f + 2), s = f * inverse;
  const Value sLow = fma(-s, f, fma(s, -2, f)) * inverse;
  const Pair square = exactProduct(s, s), cube = exactProduct(s, square.high);
  const Pair second = exactProduct(cube.high, twoThirds[0]);
  const Value &z = square.high;
  const Value ofCube = fma(fma(s, square.low, cube.low), twoThirds[0], second.low);
  const Value ofS = fma(sLow + sLow, fma(z, z, z) + 1, ofCube);
  const Pair first = exactSum(parts.exponent * ln2[0], s + s),
             head = exactSum(first.high, second.high);
  const Value small = fma(parts.exponent, ln2[1], first.low + head.low + ofS);
  return exactSum(head.high,
                  fma(cube.high, fma(z, polynomial(table::atanh, z), twoThirds[1]), small));
}

Term log(const Value &x) {
  const Format format(x);
  const Split parts = splitNormal(x, leastMantissa, offsetFor(format));
  // An exponent that is infinite or a NaN becomes the result.
  const uint64_t least = format.bitsOf(format.leastNormal());
  when(wordOf(x) - least >= format.bitsOf(INFINITY) - least, {parts.mantissa, parts.exponent}, [&] {
    const Split raised = splitNormal(x * std::ldexp(1, format.fraction), leastMantissa,
                                     offsetFor(format, format.fraction));
    return listOf(Term(raised.mantissa), withLimits(x, raised.exponent));
  });
  return natural(parts.exponent, parts.mantissa - 1);
}

Term log2(const Value &x) {
  constexpr double one[] = {1, 0};
  return inBase(x, one, *Format(x)[table::log2OfE], table::log2);
}

Term log10(const Value &x) {
  const Format format(x);
  return inBase(x, format[table::log10Of2], *format[table::log10OfE], table::log10);
}

Term log1p(const Value &x) {
  const Value result = withLimits(x + 1, logarithmOfSum(x));
  return select(abs(x) < std::ldexp(1, -Format(x).bits), x, result);
}

Term asinh(const Value &x) {
  const Format format(x);
  const Value a = abs(x), isHuge = a > huge(format);
  const Value grown = fma(a, a / (sqrt(fma(a, a, 1)) + 1), a);
  const Value result = logarithmOfSum(select(isHuge, a, grown), toReal(isHuge));
  return select(a > std::ldexp(1, -format.bits) && a < INFINITY, flipped(result, signBitOf(x)), x);
}

Term acosh(const Value &x) {
  const Value t = x - 1, isHuge = x > huge(Format(x)), grown = t + sqrt(fma(t, t, t + t));
  const Value result = logarithmOfSum(select(isHuge, x, grown), toReal(isHuge));
  return select(x < 1, NAN, select(x < INFINITY, result, x));
}

Term atanh(const Value &x) {
  const Value a = abs(x), twice = a + a;
  const Value inside = logarithmOfSum(fma(twice, a / (1 - a), twice)) * 0.5;
  const Value result =
      select(a < 1, flipped(inside, signBitOf(x)), select(a == 1, x * INFINITY, NAN));
  return select(a < std::ldexp(1, -Format(x).bits), x, result);
}

} // namespace brcc::ir::math
