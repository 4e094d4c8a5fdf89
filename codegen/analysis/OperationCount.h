// How many operations an element in the middle of a launch does.
#pragma once

#include "codegen/analysis/LoopBounds.h"
#include "support/Geometry.h"

namespace brcc {

/// A short formula in the launch's extents and loop bounds, so that asking is cheap.
class OperationCount {
public:
  OperationCount(const ir::Function &kernel, const LoopBounds &bounds);

  double in(const geometry::Domain &domain, const std::map<unsigned, int64_t> &loopBounds) const;
  /// Some loop's turns depend on data.
  bool isGuess() const { return guessed; }

private:
  class Builder;

  /// A term's value is NaN if it is not known.
  struct Term {
    enum class Kind : uint8_t {
      Number,
      Parameter, ///< `left` is its number
      Middle,    ///< `left` is the axis
      Add,
      Subtract,
      Multiply,
      Divide,
      Min,
      Max,
      Turns, ///< of a loop that covers the distance `left` in steps of `right`
    };

    Kind kind;
    /// Earlier terms.
    unsigned left = 0, right = 0;
    double number = 0;
  };

  static double apply(Term::Kind kind, double left, double right);

  std::vector<Term> terms;
  unsigned total = 0;
  bool guessed = false;
};

} // namespace brcc
