// Corrects the estimates of a kernel's plain launches by timing a few of them.
#pragma once

#include "codegen/choose/Cost.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace brook::detail {

class Meter {
public:
  /// The first launch may take `coldSeconds` longer than others. Only a guess is ever lowered.
  Meter(double coldSeconds, bool isGuess) : coldSeconds_(coldSeconds), isGuess_(isGuess) {}

  /// What a launch with this estimate takes, beyond one dispatch.
  double corrected(double estimate) const { return correction_ * workOf(estimate) - workOf(0); }
  /// What the launches since the last `restart` took.
  double spent() const { return correction_ * (work_ - restartedAt_); }
  void restart() { restartedAt_ = work_; }

  /// Counts a launch, and says whether to time it: each time that the work so far has doubled.
  bool count(double estimate) {
    work_ += workOf(estimate);
    if (work_ < 2 * timedAt_)
      return false;
    timedAt_ = work_;
    return true;
  }

  void record(double estimate, double seconds) {
    const double ratio = seconds / workOf(estimate);
    // Noise only adds, so the lesser of two counts.
    if (const std::optional<double> last = std::exchange(lastRatio_, ratio))
      correction_ = std::max(std::min(*last, ratio), isGuess_ ? 0.0 : 1.0);
    else
      correction_ = std::max(ratio - coldSeconds_ / workOf(estimate), 1.0);
  }

private:
  static double workOf(double estimate) { return estimate + brcc::dispatchSeconds; }

  const double coldSeconds_;
  const bool isGuess_;
  double correction_ = 1;
  std::optional<double> lastRatio_;
  double work_ = 0, timedAt_ = 0, restartedAt_ = 0;
};

} // namespace brook::detail
