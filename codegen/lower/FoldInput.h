// The input of a fold, by the numbers of its elements in row-major order.
#pragma once

#include "codegen/lower/Divisor.h"
#include "codegen/lower/Operator.h"

namespace brcc::lowering {

class FoldInput {
public:
  explicit FoldInput(Operator &op) : op(op), entry(op.entry) {}

  Value element(const Number &number) { return op.element(op.input, offsetOf(number)); }
  /// Adjacent elements side by side. The spacing must keep such runs.
  Value run(const Number &first, unsigned count) { return op.loadRun(offsetOf(first), count); }
  /// 16 elements in lanes, which may span one gap. It asks for what lies `ahead` bytes further on.
  Value lanes(const Number &first, const std::optional<Number> &ahead);
  Value lanes(const Number &first) { return lanes(first, entry.schedule.lookAhead); }
  void prefetch(const Number &first, unsigned count, const Number &ahead);

private:
  Number offsetOf(const Number &number);
  Number offsetInAnyView(const Number &number);
  Divisor runOf(unsigned level);

  Operator &op;
  Entry &entry;
};

} // namespace brcc::lowering
