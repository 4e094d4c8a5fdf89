// The one table of intrinsics: each entry's signature, and its lowering in each back end.
#pragma once

#include "ir/IR.h"

#include <span>
#include <string_view>

namespace brcc::ir {

/// All arguments take one type T: the widest vector among them, of their common scalar type.
enum class Domain : uint8_t {
  Real,    ///< integers become floats
  Number,  ///< promoted as in arithmetic
  Integer, ///< integers of any size, not promoted
  Real3,   ///< three components
  Word,    ///< int, uint or float, unconverted
  Long,    ///< long, ulong or double, unconverted
};

enum class Result : uint8_t {
  Same,
  Scalar,
  Truth,
  OneTruth,
  Int,
  UInt,
  Long,
  ULong,
  Float,
  Double
};

using Arguments = const std::vector<Expr> &;

struct Intrinsic {
  std::string_view name;
  /// Separated by ", ". The last may be marked `out`.
  std::string_view parameters;
  Domain domain;
  Result result;
  std::string_view summary;
  /// The driver's own, which ir/math/ may replace. For any width, with $0, $1, $2, the type $T
  /// and the width $N.
  std::string_view opencl;
  /// For scalars; the back end applies it to each component.
  std::string_view reference;
  bool approximate = false;
  /// Builds the body from other operations, in place of the two lowerings above.
  Expr (*expand)(Arguments) = nullptr;
  /// Builds the value of the `out` parameter.
  Expr (*expandOut)(Arguments) = nullptr;
  /// Only brcc calls it, and its name is one that no program can spell.
  bool isInternal = false;

  std::vector<std::string_view> parameterNames() const;
  /// Such as "T lerp(T a, T b, T t)".
  std::string signature() const;
};

std::span<const Intrinsic> intrinsics();
const Intrinsic *findIntrinsic(std::string_view name);
Type resultOf(const Intrinsic &intrinsic, const Type &common);

} // namespace brcc::ir
