// Cuts a sequence of calls into the launches that are expected to take the least time.
#pragma once

#include "codegen/fuse/Recipe.h"

namespace brcc::fusion {

/// The most calls in one launch.
constexpr size_t largestGroup = 16;

struct Part {
  size_t first, end;
  /// Nothing for a call that runs by itself.
  std::optional<Group> group;
  /// Over the same calls one by one, in seconds.
  double saving = 0;
  /// Why the next call is no part of it: a clause for users.
  const char *obstacle = nullptr;
};

/// `refusal` gives the reason why a recipe is known to be no use, or null.
std::vector<Part> partition(const Sequence &sequence, const Target &target,
                            const std::function<const char *(const Recipe &)> &refusal);

} // namespace brcc::fusion
