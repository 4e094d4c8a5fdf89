// Where a kernel's constants and views lie in the two blocks that brook/abi.h describes.
#pragma once

#include "ir/IR.h"

namespace brcc {

struct Layout {
  struct Block {
    uint64_t size = 0;
    bool inBuffer = false;
  };

  /// The size of abi::Domain.
  static constexpr uint64_t domainBytes = uint64_t{14} * 8;

  explicit Layout(const ir::Function &kernel);

  /// What a parameter takes in its block.
  static uint64_t bytesOf(const ir::Variable &parameter);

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
