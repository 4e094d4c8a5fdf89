// A work-item's array of elements, kept as an array for each scalar, so that lanes load it whole.
#pragma once

#include "codegen/lower/Entry.h"

namespace brcc::lowering {

class SplitArray {
public:
  SplitArray(Entry &entry, const std::string &name, ir::Type type, unsigned count);

  /// New variables: a vector for each scalar of adjacent values.
  std::vector<ir::Expr> lanesAt(const Number &first) const;
  void storeLanes(const Number &first, const std::vector<ir::Expr> &vectors) const;
  /// A new variable.
  ir::Expr valueAt(const Number &index) const;
  void store(const Number &index, const ir::Expr &value) const;

  const std::string name;
  const ir::Type type;

private:
  Entry &entry;
  std::vector<ir::Expr> arrays;
};

/// The part of the kernel in lanes. Throws LoweringFailure if there is none.
const ir::Function &inLanes(Entry &entry, const ir::Function &part);

} // namespace brcc::lowering
