// The math functions, each with MPFR's and with what the manual promises of it.
#pragma once

#include <mpfr.h>

#include <span>
#include <vector>

namespace accuracy {

struct Function {
  const char *name;
  int arguments;
  float (*ofFloats)(float, float);
  double (*ofDoubles)(double, double);
  void (*exact)(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y);
  /// The C library's, for doubles. It judges floats a hundred times faster than MPFR.
  double (*quick)(double, double);
  /// In ulp. With 0 it must be rounded correctly.
  double floatBound, doubleBound;
  /// Where half of the random arguments lie.
  double low, high;
  /// Arguments that must give the exact result.
  std::vector<std::pair<double, double>> exactAt;
  /// For negative arguments it has zeros that it cannot follow, so no ulp is less than that of 1.
  bool cancels = false;
};

std::span<const Function> functions();

} // namespace accuracy
