// The values that a scalar may have, as a few intervals. Several keep a wrap such as (y + 1) % h
// from filling all that lies between its two ends.
#pragma once

#include "ir/IR.h"

#include <span>

namespace brcc {

struct ValueSet {
  /// It holds every 64-bit integer exactly.
  using Number = long double;
  struct Part {
    Number low, high;
  };

  /// What a value follows from. Constants take the other bits, by their numbers.
  static constexpr uint64_t fromData = uint64_t{1} << 63, fromLoop = uint64_t{1} << 62;
  static uint64_t fromConstant(unsigned number) { return uint64_t{1} << number % 62; }

  static ValueSet any(ir::Scalar scalar, uint64_t sources);
  /// Integers wrap into their type, and floating-point bounds are rounded outwards.
  static ValueSet of(ir::Scalar scalar, const std::vector<Part> &parts, uint64_t sources = 0);

  Number low() const { return parts.front().low; }
  Number high() const { return parts.back().high; }
  bool isSingle() const { return !mayBeNaN && low() == high(); }
  ValueSet joined(const ValueSet &other) const;

  /// In order, apart, and at least one.
  std::vector<Part> parts;
  bool mayBeNaN = false;
  uint64_t sources = 0;
};

/// One component of an operator, a conversion, an Fma or an intrinsic. `isLoose` allows for a
/// driver that does not round correctly.
ValueSet valuesOf(const ir::Expr &operation, std::span<const ValueSet> operands, bool isLoose);

} // namespace brcc
