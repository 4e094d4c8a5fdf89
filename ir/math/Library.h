// The math intrinsics as IR. They use only operations that IEEE 754 defines and integers of the
// real type's size, so every back end that spells them gives the same bits.
#pragma once

#include "ir/math/Formula.h"

#include <map>

namespace brcc::ir::math {

/// Writes each function when it is first asked for.
class Library {
public:
  /// For a scalar type or one in lanes. Null if the intrinsic is an operation of every back end.
  const Function *find(const Intrinsic &intrinsic, const Type &type);
  /// Division and sqrt of floats for a device that rounds them in another way. They start from its
  /// own, as the intrinsics $divide and $sqrt.
  const Function &correctQuotient(unsigned width);
  const Function &correctRoot(unsigned width);
  const Function &rarePath(const char *name, Definition definition, const Type &type);

  Module arena;

private:
  struct Recipe {
    std::string_view name;
    unsigned parameters;
    Definition definition;
    bool isRare = false;
  };

  const Function &written(const Recipe &recipe, const Type &type);

  std::map<std::string, const Function *> functions;
};

} // namespace brcc::ir::math
