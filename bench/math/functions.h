// The functions that are timed: a number, a name, a call, the first x, and the step to the next.
#pragma once

// clang-format off
#define BENCH_FUNCTIONS(F) \
  F(0, divide, y / x, 0.5, 3 / 64.0) \
  F(1, sqrt, sqrt(x), 0.5, 3 / 64.0) \
  F(2, rsqrt, rsqrt(x), 0.5, 3 / 64.0) \
  F(3, cbrt, cbrt(x), 0.5, 3 / 64.0) \
  F(4, hypot, hypot(x, y), -2, 4 / 64.0) \
  F(5, pow, pow(x, y), 0.5, 2 / 64.0) \
  F(6, exp, exp(x), -4, 6 / 64.0) \
  F(7, exp2, exp2(x), -4, 6 / 64.0) \
  F(8, exp10, exp10(x), -2, 3 / 64.0) \
  F(9, expm1, expm1(x), -2, 4 / 64.0) \
  F(10, log, log(x), 0.25, 4 / 64.0) \
  F(11, log2, log2(x), 0.25, 4 / 64.0) \
  F(12, log10, log10(x), 0.25, 4 / 64.0) \
  F(13, log1p, log1p(x), -0.5, 4 / 64.0) \
  F(14, sin, sin(x), -8, 16 / 64.0) \
  F(15, cos, cos(x), -8, 16 / 64.0) \
  F(16, tan, tan(x), -1.25, 2.5 / 64.0) \
  F(17, asin, asin(x), -0.875, 1.75 / 64.0) \
  F(18, acos, acos(x), -0.875, 1.75 / 64.0) \
  F(19, atan, atan(x), -2, 4 / 64.0) \
  F(20, atan2, atan2(x, y), -2, 4 / 64.0) \
  F(21, sinh, sinh(x), -2, 4 / 64.0) \
  F(22, cosh, cosh(x), -2, 4 / 64.0) \
  F(23, tanh, tanh(x), -2, 4 / 64.0) \
  F(24, asinh, asinh(x), -2, 4 / 64.0) \
  F(25, acosh, acosh(x), 1.25, 4 / 64.0) \
  F(26, atanh, atanh(x), -0.875, 1.75 / 64.0) \
  F(27, erf, erf(x), -2, 4 / 64.0) \
  F(28, erfc, erfc(x), -2, 6 / 64.0) \
  F(29, tgamma, tgamma(x), 0.5, 4 / 64.0) \
  F(30, lgamma, lgamma(x), 0.5, 8 / 64.0) \
  F(31, fmod, fmod(x, y), 0.0625, 1 / 64.0) \
  F(32, remainder, remainder(x, y), 0.03125, 0.5 / 64.0) \
  F(33, ldexp, ldexp(x, y), -2, 4 / 64.0) \
  F(34, logb, logb(x), 2.25, 1.5 / 64.0) \
  F(35, fmin, fmin(x, y), 0, 4 / 64.0)
// clang-format on
