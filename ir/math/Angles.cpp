// Sine, cosine and tangent, from |x| = n pi / 2 + r with |r| about pi / 4 at most.
#include "ir/math/Coefficients.h"
#include "ir/math/Functions.h"

namespace brcc::ir::math {
namespace {

struct Angle {
  /// A word whose low two bits are those of n.
  Value quadrant;
  Pair r;
};

/// Up to here, three parts of pi / 2 are enough.
double largestOrdinary(const Format &format) { return format.either(0x1p18, 0x1p40); }

Angle ordinaryAngle(const Value &a) {
  const Format format(a);
  const double *halfPi = format[table::halfPi];
  const Value shifted = fma(a, *format[table::twoOverPi], format.shifter());
  const Value n = shifted - format.shifter(), exact = fma(n, -halfPi[0], a);
  const Value r = exact - n * halfPi[1];
  return {wordOf(shifted), {r, fma(n, -halfPi[2], fma(n, -halfPi[1], exact - r))}};
}

/// Word `number` of 2 / pi, which starts two words before the point.
uint64_t wordOfTwoOverPi(const Format &format, int number) {
  const int start = (number - 2) * format.bits;
  return start < 0 ? 0 : table::bitsOfTwoOverPi[start / 64] << start % 64 >> (64 - format.bits);
}

/// The three words of 2 / pi that start at a bit. They are selected, so that lanes need no table.
std::vector<Value> windowOfTwoOverPi(const Value &start) {
  const Format format(start);
  const Value first = start >> format.either(5, 6), shift = start & (format.bits - 1);
  const int last = (format.bias - format.fraction - 2) / format.bits + 2;
  std::vector<Value> words, window;
  for (int i = 0; i < 4; ++i) {
    Term word = like(first, wordOfTwoOverPi(format, last + i));
    for (int k = last - 1; k > 0; --k)
      word = select(first == k, wordOfTwoOverPi(format, k + i), word);
    words.emplace_back(word);
  }
  for (int i = 0; i < 3; ++i)
    window.emplace_back(words[i] << shift | words[i + 1] >> 1 >> (format.bits - 1 - shift));
  return window;
}

// Payne and Hanek's way: of 2 / pi, the bits before a window add only whole turns to the product
// with a, and those after it too little to count. The product has two bits before the point.
Angle hugeAngle(const Value &a) {
  const Format format(a);
  const Value bits = wordOf(a),
              mantissa = (bits & format.fractionBits()) | (format.fractionBits() + 1);
  const std::vector<Value> window = windowOfTwoOverPi(
      (bits >> format.fraction) - (format.bias + format.fraction + 2 - 2 * format.bits));
  const Value middle = mantissa * window[1],
              low = middle + intrinsic("mul_hi", {mantissa, window[2]});
  const Value high = mantissa * window[0] + intrinsic("mul_hi", {mantissa, window[1]}) +
                     toWord(low < middle) + (format.signBit() >> 2);
  // With half a quadrant added, the top bits are the nearest n. The rest is summed by half words.
  const int half = format.bits / 2;
  const uint64_t halfBits = (uint64_t{1} << half) - 1;
  const auto digits = [&](const Term &word, int place) {
    return toReal(word) * std::ldexp(4, -half * place);
  };
  const Pair upper =
      exactSum(digits(high >> half & halfBits >> 2, 1) - 0.5, digits(high & halfBits, 2));
  const Pair lower = exactSum(upper.high, digits(low >> half, 3));
  const Pair turn = exactSum(lower.high, upper.low + lower.low + digits(low & halfBits, 4));
  const double *halfPi = format[table::halfPi];
  const Pair r = exactProduct(turn.high, halfPi[0]);
  return {high >> (format.bits - 2),
          exactSum(r.high, fma(turn.low, halfPi[0], fma(turn.high, halfPi[1], r.low)))};
}

enum class Ratio : uint8_t { Sine, Cosine, Tangent };

Term ratioOf(Ratio ratio, const Value &x, const Angle &angle) {
  const Format format(x);
  const auto &[r, low] = angle.r;
  const Value z = fma(r, r, (r + r) * low);
  const Value sine = r + fma(r * z, polynomial(table::sin, z), low);
  const Value cosine = fma(z, polynomial(table::cos, z), 1);
  const Value quadrant = ratio == Ratio::Cosine ? Value(angle.quadrant + 1) : angle.quadrant;
  const Value isOdd = (quadrant & 1) != 0, first = select(isOdd, cosine, sine);
  if (ratio == Ratio::Tangent)
    return flipped(first / select(isOdd, sine, cosine),
                   quadrant << (format.bits - 1) ^ signBitOf(x));
  const Term turned = quadrant << (format.bits - 2);
  return flipped(first, (ratio == Ratio::Sine ? turned ^ wordOf(x) : turned) & format.signBit());
}

template <Ratio Wanted> Term ofHugeAngle(const Value &x, const Value &a) {
  const Value result = ratioOf(Wanted, x, hugeAngle(a));
  return select(a < INFINITY, result, NAN);
}

template <Ratio Wanted> Term ofAnyAngle(const Value &x, const char *rareName) {
  const Value a = abs(x);
  return unless(a > largestOrdinary(Format(x)), ratioOf(Wanted, x, ordinaryAngle(a)), rareName,
                ofHugeAngle<Wanted>, x, a);
}

} // namespace

Term sin(const Value &x) { return ofAnyAngle<Ratio::Sine>(x, "huge_sin"); }
Term cos(const Value &x) { return ofAnyAngle<Ratio::Cosine>(x, "huge_cos"); }
Term tan(const Value &x) { return ofAnyAngle<Ratio::Tangent>(x, "huge_tan"); }

} // namespace brcc::ir::math
