// streamScatterOp and streamGatherOp apply a reduction in order, so it need not be associative.
#pragma once

#include "frontend/source/Source.h"

namespace brcc {

class OrderedUses {
public:
  explicit OrderedUses(const Source &source);

  /// Whether the file names the reduction that this token declares only as the operation of those
  /// two functions.
  bool onlyRunsInOrder(uint32_t name) const;

private:
  const Source &source;
  /// For each name that is such an operation, its tokens outside the calls of those functions.
  std::unordered_map<std::string_view, std::vector<uint32_t>> otherMentions;
};

} // namespace brcc
