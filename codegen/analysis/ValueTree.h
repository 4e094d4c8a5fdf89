// The values that each scalar of a vector, a struct or an array may have.
#pragma once

#include "codegen/analysis/ValueSet.h"

namespace brcc {

struct ValueTree {
  /// Nothing is ever known of a large array.
  static bool isTracked(const ir::Type &type);
  /// A Literal or a Zero.
  static ValueTree ofLiteral(const ir::Expr &literal);
  /// What lies in the host's memory.
  static ValueTree at(const ir::Type &type, const void *bytes, uint64_t sources);
  /// A Construct or a Splat.
  static ValueTree constructed(const ir::Expr &expr, std::span<const ValueTree> operands);

  ValueSet scalar(size_t number, ir::Scalar type) const;
  ValueTree joined(const ValueTree &other) const;
  // `place` is a Field, Swizzle or Element of this value. Only an Element heeds `index`.
  ValueTree part(const ir::Expr &place, const ValueTree &index) const;
  ValueTree withPart(const ir::Expr &place, const ValueTree &index, const ValueTree &value) const;

  /// In the order of memory; none if nothing is known.
  std::vector<ValueSet> scalars;
  /// Why nothing is.
  uint64_t unknownSources = ValueSet::fromData;
};

} // namespace brcc
