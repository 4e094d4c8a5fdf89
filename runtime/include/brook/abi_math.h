// The math functions that devices run, compiled for the host. The build writes them from ir/math/.
// Programs do not use this header, and like abi.h it includes nothing.
#ifndef BROOK_ABI_MATH_H
#define BROOK_ABI_MATH_H

// By their number of arguments.
// clang-format off
#define BROOK_MATH_FUNCTIONS(ONE, TWO)                                                             \
  ONE(acos) ONE(acosh) ONE(asin) ONE(asinh) ONE(atan) TWO(atan2) ONE(atanh) ONE(cbrt) ONE(cos)     \
  ONE(cosh) ONE(erf) ONE(erfc) ONE(exp) ONE(exp10) ONE(exp2) ONE(expm1) TWO(fdim) TWO(fmax)        \
  TWO(fmin) TWO(fmod) TWO(hypot) TWO(ldexp) ONE(lgamma) ONE(log) ONE(log10) ONE(log1p) ONE(log2)   \
  ONE(logb) TWO(nextafter) TWO(pow) TWO(remainder) ONE(roundf) ONE(rsqrt) ONE(sin) ONE(sinh)       \
  ONE(tan) ONE(tanh) ONE(tgamma)
// clang-format on

namespace brook::abi::math {

#define BROOK_DECLARE_1(name)                                                                      \
  float name(float);                                                                               \
  double name(double);
#define BROOK_DECLARE_2(name)                                                                      \
  float name(float, float);                                                                        \
  double name(double, double);
BROOK_MATH_FUNCTIONS(BROOK_DECLARE_1, BROOK_DECLARE_2)
#undef BROOK_DECLARE_1
#undef BROOK_DECLARE_2

} // namespace brook::abi::math

#endif
