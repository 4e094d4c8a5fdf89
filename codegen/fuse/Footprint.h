// How much the calls of a recipe hold, move and compute.
#pragma once

#include "codegen/fuse/Recipe.h"

#include <span>

namespace brcc::fusion {

/// What is known of one call by itself.
struct CallFacts {
  /// Of one element.
  double operations = 0;
  double seconds = 0;
  /// As in Group.
  size_t sharing = 0;
  /// It may miss the cache at each read of a gather.
  bool gathersFromAfar = false;
};

/// In nodes of the IR.
uint64_t sizeOf(const Member &member);

/// Fills in the footprint, apart from its piece. `facts` has one for each member.
void measure(Recipe &recipe, std::span<const CallFacts> facts);

} // namespace brcc::fusion
