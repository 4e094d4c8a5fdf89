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
  /// The Add or Subtract in the loop's step. Nothing else in the loop changes the counter.
  ir::Expr *update;
};

std::optional<Counter> counterOf(ir::Stmt &loop);

} // namespace brcc
