// The BRT_* environment variables, read once.
#pragma once

#include <optional>
#include <string>

namespace brook::detail {

struct Settings {
  std::string runtime;
  std::string device;
  bool check = false;
  unsigned turnLimit = 10'000'000;
  bool verify = false;
  double tolerance = 1e-4;
  std::string reproducerFolder;
  /// 0 never specialises, 1 does so when it pays, and 2 at once.
  unsigned optimisation = 1;
  std::optional<bool> lanes;
  bool tunes = true;
  bool fuses = true;
  /// BRT_CANDIDATE is set: to a number from 1, or else to ask for each in turn.
  bool choosesCandidate = false;
  unsigned candidate = 0;
  /// Among several ranks: the largest stream that each holds whole, and the most seconds that one
  /// waits for the others, or 0 for no limit.
  unsigned long long replicatedBytes = 64 << 10;
  unsigned rankTimeout = 0;
  bool profile = false;
  std::string traceFile;
  std::string dumpFolder;
  /// Empty when there is nowhere to keep compiled kernels.
  std::string cacheFolder;
};

/// Throws if a variable has a value that makes no sense.
const Settings &settings();

} // namespace brook::detail
