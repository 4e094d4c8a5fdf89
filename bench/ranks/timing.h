#pragma once

#include <brook/Device.h>

#include <algorithm>
#include <vector>

/// The median of the milliseconds that a step takes, once its kernels are built and tuned.
/// `settle` waits for all ranks. The counts are fixed, since every rank must make the same calls.
template <class Step, class Settle> double millisecondsOf(int steps, Step step, Settle settle) {
  constexpr int warmRounds = 4, rounds = 7;
  std::vector<double> times;
  for (int round = -warmRounds; round < rounds; ++round) {
    const auto start = brook::microseconds();
    for (int i = 0; i < steps; ++i)
      step();
    settle();
    if (round >= 0)
      times.push_back(static_cast<double>(brook::microseconds() - start) / 1e3 / steps);
  }
  std::sort(times.begin(), times.end());
  return times[rounds / 2];
}
