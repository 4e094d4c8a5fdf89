// Where a kernel's constants and views lie in the two blocks that brook/abi.h describes.
#pragma once

#include "ir/IR.h"

namespace brcc {

struct Layout {
  struct Block {
    uint64_t size = 0;
    bool inBuffer = false;
  };

  explicit Layout(const ir::Function &kernel);

  /// One for each parameter.
  std::vector<uint64_t> offsets;
  Block arguments, views;
  bool isReduction, usesPosition;
};

/// Whether an entry point takes a buffer for this parameter.
inline bool hasBuffer(const ir::Variable &parameter) {
  return parameter.isInput() || parameter.isOutput() || parameter.isIndexed() ||
         parameter.role == ir::Role::Reduce;
}

} // namespace brcc
