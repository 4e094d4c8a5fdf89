// The scatters that a kernel only counts into, so that no element can tell when its count arrives.
#pragma once

#include "ir/IR.h"

#include <map>

namespace brcc {

/// One scalar of a scatter's elements, and the one operation that changes it.
struct CountedMember {
  ir::Atomic operation;
  /// The place that one of the atomics names. Its indices within the element are literals.
  ir::Expr place;
};

struct CountedScatter {
  /// By offset in the element.
  std::map<uint64_t, CountedMember> members;
  /// Why the kernel could tell, and where; empty if it cannot.
  std::string obstacle;
  ir::Range where;
};

/// By parameter, each scatter that an atomic may change.
std::map<unsigned, CountedScatter> countedScattersOf(const ir::Function &kernel);

/// The offset of a place in its element, if that is fixed.
std::optional<uint64_t> memberOffsetOf(const ir::Expr &place);

/// The operand with which the atomic changes nothing.
ir::Expr identityOf(const CountedMember &member);

} // namespace brcc
