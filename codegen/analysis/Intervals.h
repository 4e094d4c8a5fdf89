// Interval analysis. It knows the ranges of types, of variables that are set once, of counters,
// and of sums that grow a bounded number of times.
#pragma once

#include "codegen/analysis/Counter.h"

#include <algorithm>
#include <functional>
#include <span>
#include <unordered_map>

namespace brcc {

/// Holds for every component of a vector.
struct Interval {
  using Wide = __int128;
  Wide low, high;

  static Interval of(ir::Scalar scalar) { return {ir::lowestOf(scalar), ir::highestOf(scalar)}; }
  bool within(Interval other) const { return low >= other.low && high <= other.high; }
  bool holds(Wide value) const { return low <= value && value <= high; }
  Interval join(Interval other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
};

struct IntervalObserver {
  /// An integer expression, after its operands. `exact` is its value before any wrapping. The
  /// observer may replace it with an equal one.
  std::function<void(ir::Expr &, std::span<const Interval> operands, Interval exact)> expression;
  /// The Add or Subtract that steps a loop's counter, if it cannot wrap.
  std::function<void(ir::Expr &)> counterStep;
};

using VariableIntervals = std::unordered_map<const ir::Variable *, Interval>;

/// Returns what holds wherever a variable is read. Only whole assignments change those variables.
VariableIntervals findIntervals(ir::Function &function, const IntervalObserver &observer = {});

} // namespace brcc
