// Recognises loops of the form `for (...; i < bound; i += step)`.
#pragma once

#include "ir/IR.h"

namespace brcc {

struct Counter {
  const ir::Variable *variable;
  const ir::Expr *bound;
  /// Negative if it counts down.
  int64_t step;
  /// Whether the counter may equal the bound.
  bool inclusive;
  /// The assignment in the loop's `other` that adds the step. Nothing else changes the counter.
  size_t update;
};

std::optional<Counter> counterOf(const ir::Stmt &loop);

/// How many turns the loop at this place of a block has at most, if its limits are literals.
std::optional<uint64_t> fixedTurnsOf(const ir::Block &block, size_t place);

} // namespace brcc
