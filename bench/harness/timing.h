// How one contender is warmed up and timed.
#pragma once

#include <functional>
#include <vector>

namespace bench {

struct Work {
  std::function<void()> start;  ///< one run, which may return early
  std::function<void()> finish; ///< waits for all runs
};

double median(std::vector<double> values);

double secondsPerRun(const Work &work, int runs);

/// Runs it until builds and tuning seem to be over.
void runUntilSettled(const Work &work);

/// How a program that has never run before gains speed.
struct ColdStart {
  double firstRun = 0; ///< in seconds, like the next two
  double finalRun = 0;
  double untilFast = 0; ///< until runs take at most a tenth longer than `finalRun`
  int runsUntilFast = 0;
};

/// Repeats it for this long after its first run.
ColdStart watchColdStart(const Work &work, double seconds);

} // namespace bench
