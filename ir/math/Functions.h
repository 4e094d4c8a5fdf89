// The math functions, and the parts that they share.
#pragma once

#include "ir/math/Formula.h"

#include <cmath>

namespace brcc::ir::math {

#define BROOK_MATH_1(name) Term name(const Value &x);
#define BROOK_MATH_2(name) Term name(const Value &x, const Value &y);
#include "ir/math/Functions.def"

// Rounding.cpp
Term quotient(const Value &x, const Value &y);
Term root(const Value &x);

/// factor e^x. The low part of x may be anything where the high one alone overflows or underflows.
Term exponential(const Pair &x, const std::optional<Term> &factor = {});
/// ln(x) for a positive, finite x, with 11 bits more than x has.
Pair preciseLogarithm(const Value &x);

/// x = mantissa 2^exponent.
struct Split {
  Value mantissa, exponent;
};

/// For a positive, finite x. The mantissa lies from `least` to twice that.
Split split(const Value &x, double least);
/// The least mantissa that keeps them all nearest to 1 by ratio.
constexpr double rootOfHalf = 0.70710678118654752;

} // namespace brcc::ir::math
