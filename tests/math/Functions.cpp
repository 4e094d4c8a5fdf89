#include "Functions.h"

#include <brook/abi_math.h>

#include <cmath>

namespace accuracy {
namespace {

namespace own = brook::abi::math;
using Arguments = std::vector<std::pair<double, double>>;

/// f(first), f(first + 1) and so on, beside a second argument.
template <class F> Arguments series(int first, int last, F f, double y = 0) {
  Arguments all;
  for (int n = first; n <= last; ++n)
    all.emplace_back(f(n), y);
  return all;
}

double whole(int n) { return n; }
double twoTo(int n) { return std::ldexp(1, n); }
double fourTo(int n) { return std::ldexp(1, 2 * n); }
double tenTo(int n) { return n == 0 ? 1 : 10 * tenTo(n - 1); }
double cube(int n) { return n * n * n; }

Arguments wholePowers() {
  Arguments all;
  for (int base = -12; base <= 12; ++base)
    for (int power = 0; power <= 6; ++power)
      all.emplace_back(base, power);
  for (int n = 1; n <= 100; ++n)
    all.insert(all.end(), {{n * n, 0.5}, {2, n}, {2, -n}, {n + 0.25, 1}});
  return all;
}

Arguments rightTriangles() {
  Arguments all;
  for (int m = 1; m < 30; ++m)
    for (int n = 0; n <= m; ++n)
      all.emplace_back(m * m - n * n, 2 * m * n);
  return all;
}

// Where MPFR has no such function, or differs from C at a zero.
int mpfr_rsqrt(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
  mpfr_sqrt(r, x, mode);
  return mpfr_ui_div(r, 1, r, mode);
}

int mpfr_logGamma(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
  int sign = 0;
  return mpfr_lgamma(r, &sign, x, mode);
}

int mpfr_scale(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode) {
  const double power = std::fmin(std::fmax(mpfr_get_d(y, mode), -4000), 4000);
  return mpfr_mul_2si(r, x, static_cast<long>(power), mode);
}

int mpfr_exponent(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
  mpfr_abs(r, x, mode);
  mpfr_log2(r, r, mode);
  return mpfr_floor(r, r);
}

int mpfr_nearest(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t) { return mpfr_round(r, x); }

double rsqrt(double x) { return 1 / std::sqrt(x); }

} // namespace

#define ONE(name, exact, quick)                                                                    \
  #name, 1, [](float x, float) { return own::name(x); },                                           \
      [](double x, double) { return own::name(x); },                                               \
      [](mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr) { mpfr_##exact(r, x, MPFR_RNDN); },               \
      [](double x, double) { return quick(x); }
#define SAME(name) ONE(name, name, name)
#define TWO(name, exact)                                                                           \
  #name, 2, own::name, own::name,                                                                  \
      [](mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y) { mpfr_##exact(r, x, y, MPFR_RNDN); }, nullptr

std::span<const Function> functions() {
  static const Function all[] = {
      {SAME(exp), 1, 1, -20, 20, {{0, 0}}},
      {SAME(exp2), 1, 1, -20, 20, series(-149, 127, whole)},
      {SAME(exp10), 1, 1, -10, 10, series(0, 10, whole)},
      {SAME(expm1), 2, 2, -2, 2},
      {SAME(log), 1, 1, 0, 4},
      {SAME(log2), 1, 1, 0, 4, series(-149, 127, twoTo)},
      {SAME(log10), 1, 1, 0, 4, series(0, 10, tenTo)},
      {SAME(log1p), 2, 2, -1, 2},
      {TWO(pow, pow), 1.5, 1.5, -40, 40, wholePowers()},
      {SAME(cbrt), 1, 1, -8, 8, series(-200, 200, cube)},
      {ONE(rsqrt, rsqrt, rsqrt), 1.5, 1.5, 0, 4, series(-74, 63, fourTo)},
      {TWO(hypot, hypot), 1.5, 1.5, -4, 4, rightTriangles()},
      {SAME(sin), 1, 1, -100, 100},
      {SAME(cos), 1, 1, -100, 100, {{0, 0}}},
      {SAME(tan), 3, 3, -100, 100},
      {SAME(asin), 3, 3, -1, 1},
      {SAME(acos), 2, 2, -1, 1},
      {SAME(atan), 2, 2, -4, 4},
      {TWO(atan2, atan2), 3, 3, -4, 4},
      {SAME(sinh), 2, 2, -4, 4},
      {SAME(cosh), 2.5, 2.5, -4, 4, {{0, 0}}},
      {SAME(tanh), 3, 3, -2, 2},
      {SAME(asinh), 3, 3, -4, 4},
      {SAME(acosh), 3, 3, 1, 4},
      {SAME(atanh), 3, 3, -1, 1},
      {SAME(erf), 2, 2, -6, 6},
      {SAME(erfc), 6, 6, -2, 28, {{0, 0}}},
      {ONE(tgamma, gamma, tgamma), 6, 6, -36, 36, series(1, 14, whole)},
      {ONE(lgamma, logGamma, lgamma), 6, 6, -8, 8, {}, true},
      {TWO(fmod, fmod), 0, 0, -100, 100},
      {TWO(remainder, remainder), 0, 0, -100, 100},
      {TWO(fdim, dim), 0, 0, -4, 4},
      {TWO(fmin, min), 0, 0, -4, 4},
      {TWO(fmax, max), 0, 0, -4, 4},
      {TWO(ldexp, scale), 0, 0, -1100, 1100},
      {ONE(logb, exponent, logb), 0, 0, -4, 4},
      {ONE(roundf, nearest, round), 0, 0, -100, 100}};
  return all;
}

} // namespace accuracy
