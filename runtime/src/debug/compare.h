// Whether two runs of a launch agree.
#pragma once

#include "base/backend.h"

#include <optional>
#include <set>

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

/// The only ways in which a right device may depart from the reference back end's bits.
enum class Leeway : uint8_t { RealAtomics, Races, NanPayloads, Denormals, VendorMath };
using Leeways = std::set<Leeway>;

/// What the reference back end makes of a launch.
struct Expectation {
  /// On the reference back end, before it ran.
  const Launch &launch;
  const Backend &device;
  Results exact;
  /// With denormals flushed, if the device may do that.
  std::optional<Results> flushed;
  /// Elements race, so what they scatter or push may be anything.
  bool scattersRace = false;
  /// `exact` comes from another grouping of a reduction's elements.
  bool isRegrouped = false;

  bool usesVendorMath() const;
  /// Whether its floating-point results may differ within the tolerance.
  bool mayRound() const;
};

struct Comparison {
  /// The first difference that the language does not allow.
  std::optional<Difference> difference;
  /// What the other differences needed.
  Leeways leeways;
};

Comparison compareResults(const Expectation &expected, const Results &actual);

} // namespace brook::detail
