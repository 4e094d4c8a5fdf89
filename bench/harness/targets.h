// The speeds that brcc aims for, and how one run compares.
#pragma once

#include "trial.h"

#include <optional>

namespace bench {

struct Target {
  /// Its workloads may be patterns, such as "scan-*".
  bool covers(const std::string &workload) const;

  std::vector<std::string> workloads;
  std::vector<Peer> rivals; ///< the fastest of these counts
  double each;              ///< the least ratio for any one workload
  double mean = 0;          ///< the least geometric mean, if there is such a target
};

struct Ratio {
  std::string workload;
  double value; ///< Brook's speed over the rival's
};

struct Score {
  Target target;
  std::vector<Ratio> ratios; ///< for the workloads that ran; never empty

  std::string rivalName() const;
  double geometricMean() const;
};

/// Brook's speed over that of the fastest rival that gave a right result.
std::optional<double> ratio(const Result &result, const std::vector<Peer> &rivals);

std::vector<Score> score(const std::vector<Result> &results, bool onGpu);

} // namespace bench
