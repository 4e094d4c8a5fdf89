// The functions that are timed: a name, a call, the first x, and the step to the next.
#pragma once

// clang-format off
#define BENCH_FUNCTIONS(F) \
  F(divide, y / x, 0.5, 3 / 64.0) \
  F(sqrt, sqrt(x), 0.5, 3 / 64.0) \
  F(rsqrt, rsqrt(x), 0.5, 3 / 64.0) \
  F(cbrt, cbrt(x), 0.5, 3 / 64.0) \
  F(hypot, hypot(x, y), -2, 4 / 64.0) \
  F(pow, pow(x, y), 0.5, 2 / 64.0) \
  F(exp, exp(x), -4, 6 / 64.0) \
  F(exp2, exp2(x), -4, 6 / 64.0) \
  F(exp10, exp10(x), -2, 3 / 64.0) \
  F(expm1, expm1(x), -2, 4 / 64.0) \
  F(log, log(x), 0.25, 4 / 64.0) \
  F(log2, log2(x), 0.25, 4 / 64.0) \
  F(log10, log10(x), 0.25, 4 / 64.0) \
  F(log1p, log1p(x), -0.5, 4 / 64.0) \
  F(sin, sin(x), -8, 16 / 64.0) \
  F(cos, cos(x), -8, 16 / 64.0) \
  F(tan, tan(x), -1.25, 2.5 / 64.0) \
  F(asin, asin(x), -0.875, 1.75 / 64.0) \
  F(acos, acos(x), -0.875, 1.75 / 64.0) \
  F(atan, atan(x), -2, 4 / 64.0) \
  F(atan2, atan2(x, y), -2, 4 / 64.0) \
  F(sinh, sinh(x), -2, 4 / 64.0) \
  F(cosh, cosh(x), -2, 4 / 64.0) \
  F(tanh, tanh(x), -2, 4 / 64.0) \
  F(asinh, asinh(x), -2, 4 / 64.0) \
  F(acosh, acosh(x), 1.25, 4 / 64.0) \
  F(atanh, atanh(x), -0.875, 1.75 / 64.0) \
  F(erf, erf(x), -2, 4 / 64.0) \
  F(erfc, erfc(x), -2, 6 / 64.0) \
  F(tgamma, tgamma(x), 0.5, 4 / 64.0) \
  F(lgamma, lgamma(x), 0.5, 8 / 64.0) \
  F(fmod, fmod(x, y), 0.0625, 1 / 64.0) \
  F(remainder, remainder(x, y), 0.03125, 0.5 / 64.0) \
  F(ldexp, ldexp(x, y), -2, 4 / 64.0) \
  F(logb, logb(x), 2.25, 1.5 / 64.0) \
  F(fmin, fmin(x, y), 0, 4 / 64.0)
// clang-format on
