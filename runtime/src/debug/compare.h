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

/// What the reference back end makes of a launch, and how far a device may depart from that.
struct Expectation {
  /// On the reference back end, before it ran.
  const Launch &launch;
  Arithmetic device;
  Results exact;
  /// With denormals flushed, if the device may do that.
  std::optional<Results> flushed;
  /// With other roundings of the operations that a device need not round correctly.
  std::vector<Results> nudged;
  /// Elements race, so what they scatter or push may be anything.
  bool scattersRace = false;
  /// `exact` comes from another grouping of a reduction's elements.
  bool isRegrouped = false;

  /// Whether the kernel has such an operation.
  bool isApproximate() const;
  /// Whether its floating-point results may differ within the tolerance.
  bool mayRound() const;
};

/// The first difference that the language does not allow.
std::optional<Difference> compareResults(const Expectation &expected, const Results &actual);

} // namespace brook::detail
