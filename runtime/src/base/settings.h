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
  bool optimise = true;
  std::optional<bool> lanes;
  bool profile = false;
  std::string traceFile;
  /// Empty when there is nowhere to keep compiled kernels.
  std::string cacheFolder;
};

/// Throws if a variable has a value that makes no sense.
const Settings &settings();

} // namespace brook::detail
