// Measures the errors of the math functions against MPFR, and fails if one passes its bound.
//
//   math-accuracy SAMPLES [FUNCTION...]   special and random arguments, of both types
//   math-accuracy all [FUNCTION...]       every float, for the functions of one argument
#include "Functions.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <future>
#include <limits>
#include <numbers>
#include <random>
#include <string>
#include <thread>

namespace accuracy {
namespace {

class Exact {
public:
  explicit Exact(double value = 0) {
    mpfr_init2(number, 128);
    mpfr_set_d(number, value, MPFR_RNDN);
  }
  Exact(const Exact &) = delete;
  Exact &operator=(const Exact &) = delete;
  ~Exact() { mpfr_clear(number); }

  mpfr_t number;
};

template <class T> T resultOf(const Function &function, T x, T y) {
  if constexpr (std::is_same_v<T, float>)
    return function.ofFloats(x, y);
  else
    return function.ofDoubles(x, y);
}

/// The exponent of the last bit of a T that lies below 2^exponent.
template <class T> int lastBit(const Function &function, T x, long exponent) {
  using Limits = std::numeric_limits<T>;
  const long least = function.cancels && x < 0 ? 1 : Limits::min_exponent;
  return static_cast<int>(std::max(exponent, least)) - Limits::digits;
}

template <class T> bool isSame(T a, T b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

/// In ulp. It is infinite if a zero, an infinity or a NaN is wrong, or if `mustRound` fails.
template <class T> double errorAt(const Function &function, T x, T y, bool mustRound) {
  const T got = resultOf(function, x, y);
  Exact right;
  function.exact(right.number, Exact(x).number, Exact(y).number);
  const T nearest = std::is_same_v<T, float> ? mpfr_get_flt(right.number, MPFR_RNDN)
                                             : mpfr_get_d(right.number, MPFR_RNDN);
  if (mustRound || !mpfr_regular_p(right.number) || !std::isfinite(nearest) || !std::isfinite(got))
    return isSame(got, nearest) ? 0 : INFINITY;
  if (got == 0 && nearest == 0 && !isSame(got, nearest))
    return INFINITY;
  const int last = lastBit(function, x, mpfr_get_exp(right.number));
  mpfr_sub_d(right.number, right.number, got, MPFR_RNDN);
  mpfr_mul_2si(right.number, right.number, -last, MPFR_RNDN);
  return std::fabs(mpfr_get_d(right.number, MPFR_RNDN));
}

struct Worst {
  double error = 0, x = 0, y = 0;

  void take(const Worst &other) {
    if (other.error > error)
      *this = other;
  }
};

template <class T> std::vector<T> specialValues() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{Limits::quiet_NaN()};
  const double thresholds[] = {std::log(Limits::max()), std::log(Limits::denorm_min()),
                               std::log(Limits::min()), std::log(Limits::max()) + std::numbers::ln2,
                               Limits::max_exponent,    1 / Limits::epsilon(),
                               2 / Limits::epsilon()};
  // The last two lie nearer to a multiple of pi / 2 than any other float, and any other double.
  const double others[] = {0,
                           0.5,
                           1,
                           1.5,
                           2,
                           2.5,
                           3,
                           4,
                           7,
                           0x1p18,
                           0x1p40,
                           std::numbers::pi,
                           std::numbers::pi / 2,
                           Limits::min(),
                           Limits::max(),
                           INFINITY,
                           0x1.f37c8ap95,
                           0x1.6ac5b262ca1ffp849};
  for (const std::span<const double> list : {std::span<const double>(thresholds), {others}})
    for (const double each : list)
      for (const T value : {static_cast<T>(each), static_cast<T>(-each)})
        values.insert(values.end(), {value, std::nextafter(value, Limits::infinity()),
                                     std::nextafter(value, -Limits::infinity())});
  return values;
}

template <class T> T randomArgument(const Function &function, std::mt19937_64 &random) {
  using Bits = std::conditional_t<std::is_same_v<T, float>, uint32_t, uint64_t>;
  const double unit = std::ldexp(random() >> 11, -53), sign = random() % 2 == 0 ? 1 : -1;
  const double inside = function.low + (function.high - function.low) * unit;
  switch (random() % 10) {
  case 0: return std::bit_cast<T>(static_cast<Bits>(random()));
  case 1: return sign * std::exp2(100 * unit - 50);
  case 2: return sign * unit * (std::is_same_v<T, float> ? 160 : 1100);
  case 3: return std::round(inside * 2) / 2 + sign * std::exp2(-static_cast<double>(random() % 80));
  case 4: return std::round(std::exp2(44 * unit)) * std::numbers::pi_v<long double> / 2;
  default: return inside;
  }
}

/// Some are of x's size, and some make x^y span all exponents.
template <class T> T partnerOf(const Function &function, T x, std::mt19937_64 &random) {
  const double unit = std::ldexp(random() >> 11, -52) - 1;
  switch (random() % 5) {
  case 0: return 2 * unit * x;
  case 1: return 1.1 * unit * std::numeric_limits<T>::max_exponent / std::log2(std::fabs(x));
  default: return randomArgument<T>(function, random);
  }
}

template <class T> Worst sampled(const Function &function, long samples) {
  const bool isExact = function.floatBound == 0, takesTwo = function.arguments == 2;
  Worst worst;
  const auto judge = [&](T x, T y, bool mustRound) {
    worst.take({errorAt(function, x, y, mustRound), x, y});
  };
  for (const auto &[x, y] : function.exactAt)
    judge(x, y, true);
  const std::vector<T> specials = specialValues<T>();
  for (const T x : specials)
    for (const T y : takesTwo ? specials : std::vector<T>{0})
      judge(x, y, isExact);
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): every run tries the same
  for (long i = 0; i < samples; ++i) {
    const T x = randomArgument<T>(function, random);
    judge(x, takesTwo ? partnerOf(function, x, random) : 0, isExact);
  }
  return worst;
}

/// The C library's doubles tell which floats may be the worst so far, and MPFR judges those.
Worst everyFloatFrom(const Function &function, uint64_t first, uint64_t step) {
  Worst worst;
  for (uint64_t bits = first; bits >> 32 == 0; bits += step) {
    const auto x = std::bit_cast<float>(static_cast<uint32_t>(bits));
    const float got = function.ofFloats(x, 0);
    const double right = function.quick(x, 0);
    if (isSame(got, static_cast<float>(right)) && (worst.error >= 0.5 || !std::isfinite(got)))
      continue;
    int exponent = 0;
    std::frexp(right, &exponent);
    const double error = std::ldexp(std::fabs(got - right), -lastBit(function, x, exponent));
    if (!(error <= worst.error) || std::signbit(got) != std::signbit(right))
      worst.take({errorAt(function, x, 0.0F, function.floatBound == 0), x});
  }
  return worst;
}

Worst everyFloat(const Function &function) {
  const unsigned threads = std::thread::hardware_concurrency();
  std::vector<std::future<Worst>> parts;
  parts.reserve(threads);
  for (unsigned i = 0; i < threads; ++i)
    parts.push_back(
        std::async(std::launch::async, everyFloatFrom, std::cref(function), i, threads));
  Worst worst;
  for (std::future<Worst> &part : parts)
    worst.take(part.get());
  return worst;
}

bool reported(const Function &function, const char *type, const Worst &worst, double bound) {
  const bool holds = worst.error == 0 || worst.error < bound;
  std::printf("%-9s %-6s %5.3f ulp at %a", function.name, type, worst.error, worst.x);
  if (function.arguments == 2)
    std::printf(", %a", worst.y);
  std::puts(holds ? "" : ": TOO LARGE");
  std::fflush(stdout);
  return holds;
}

} // namespace
} // namespace accuracy

int main(int count, char **arguments) {
  using namespace accuracy;
  const std::vector<std::string> words(arguments + 1, arguments + count);
  const long samples = words.empty() ? 0 : std::strtol(words[0].c_str(), nullptr, 10);
  int tried = 0, failed = 0;
  for (const Function &function : functions()) {
    if (words.empty() || (words.size() > 1 && std::ranges::count(words, function.name) == 0))
      continue;
    if (samples > 0) {
      ++tried;
      failed +=
          !reported(function, "float", sampled<float>(function, samples), function.floatBound);
      failed +=
          !reported(function, "double", sampled<double>(function, samples), function.doubleBound);
    } else if (words[0] == "all" && function.quick) {
      ++tried;
      failed += !reported(function, "float", everyFloat(function), function.floatBound);
    }
  }
  if (tried == 0)
    std::fputs("usage: math-accuracy SAMPLES|all [FUNCTION...]\n", stderr);
  return tried == 0 || failed > 0 ? 1 : 0;
}
