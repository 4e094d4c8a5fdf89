#include "timing.h"

#include <algorithm>
#include <chrono>
#include <numeric>

namespace bench {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double secondsPerRun(const Work &work, int runs) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < runs; i++)
    work.start();
  work.finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
}

void runUntilSettled(const Work &work) {
  // Calm runs bring neither a new best time nor the stall of a build.
  constexpr int enoughCalmRuns = 64, runsToTune = 25;
  constexpr double enoughCalmSeconds = 1, patience = 20, shortestBuild = 0.02;
  double best = secondsPerRun(work, 1), total = 0, calmSeconds = 0;
  int calmRuns = 0;
  for (int runs = 0; total < patience; runs++) {
    if (runs >= runsToTune && (calmRuns >= enoughCalmRuns || calmSeconds >= enoughCalmSeconds))
      return;
    const double seconds = secondsPerRun(work, 1);
    const bool calm = seconds > 0.9 * best && seconds < 2 * best + shortestBuild;
    calmRuns = calm ? calmRuns + 1 : 0;
    calmSeconds = calm ? calmSeconds + seconds : 0;
    best = std::min(best, seconds);
    total += seconds;
  }
}

ColdStart watchColdStart(const Work &work, double seconds) {
  // Enough runs that a median outvotes both noise and a short trial of one schedule.
  constexpr int window = 15;
  std::vector<double> runs{secondsPerRun(work, 1)};
  double total = 0;
  while (total < seconds || runs.size() <= window)
    total += runs.emplace_back(secondsPerRun(work, 1));

  const double finalRun =
      median({runs.end() - std::max<int>(window, runs.size() / 10), runs.end()});
  const double fast = 1.1 * finalRun;
  auto first = runs.begin();
  while (first + window < runs.end() && (*first > fast || median({first, first + window}) > fast))
    ++first;
  return {runs.front(), finalRun, std::accumulate(runs.begin(), first, 0.0),
          static_cast<int>(first - runs.begin())};
}

} // namespace bench
