// Whether two runs of a launch agree.
#pragma once

#include "base/backend.h"

#include <optional>

namespace brook::detail {

/// What a launch left in the regions that it writes, dense, by parameter.
using Results = std::vector<Bytes>;

Results resultsOf(const Launch &launch);

struct Difference {
  unsigned parameter;
  /// Row-major, within the parameter's region.
  Word element;
  /// The scalar of that element which differs.
  Component component;
  /// How many elements of the parameter differ.
  Word count;
};

/// The first difference that the language does not allow. `reference` is the launch on the
/// reference back end, which gave `expected`, and `nudged` when its math functions rounded
/// otherwise.
std::optional<Difference> compareResults(const Launch &reference, const Results &expected,
                                         const std::vector<Results> &nudged, const Results &actual,
                                         bool skipScatters);

/// Whether its floating-point results may differ within the tolerance.
bool mayRound(const abi::Kernel &kernel);

} // namespace brook::detail
