#include "base/settings.h"

#include "base/error.h"

#include <charconv>
#include <cstdlib>

namespace brook::detail {
namespace {

std::string variable(const char *name, const std::string &fallback = "") {
  const char *value = std::getenv(name);
  return value && *value ? value : fallback;
}

std::optional<bool> flag(const char *name) {
  const std::string value = variable(name);
  if (value.empty())
    return std::nullopt;
  if (value != "0" && value != "1")
    fail(name, " is '", value, "', but must be 0 or 1");
  return value == "1";
}

template <class Number> void readNumber(const char *name, Number &number, Number low, Number high) {
  const std::string value = variable(name);
  if (value.empty())
    return;
  const char *end = value.data() + value.size();
  const auto result = std::from_chars(value.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end || !(number >= low && number <= high))
    fail(name, " is '", value, "', but must be a number from ", low, " to ", high);
}

std::string defaultCacheFolder() {
  const std::string home = variable("HOME");
  const std::string base = variable("XDG_CACHE_HOME", home.empty() ? "" : home + "/.cache");
  return base.empty() ? "" : base + "/brook";
}

Settings readSettings() {
  Settings result;
  result.runtime = variable("BRT_RUNTIME");
  result.device = variable("BRT_DEVICE", variable("BRT_ADAPTER"));
  result.check = flag("BRT_CHECK").value_or(false);
  readNumber("BRT_CHECK_TURNS", result.turnLimit, 1U, 4'000'000'000U);
  result.verify = flag("BRT_VERIFY").value_or(false);
  readNumber("BRT_VERIFY_TOLERANCE", result.tolerance, 0.0, 1.0);
  result.reproducerFolder = variable("BRT_VERIFY_DIR", ".");
  readNumber("BRT_OPT", result.optimisation, 0U, 2U);
  result.lanes = flag("BRT_LANES");
  result.tunes = flag("BRT_TUNE").value_or(true);
  // A check's report belongs to one call, and BRT_OPT=0 asks for the kernels as they are written.
  result.fuses = flag("BRT_FUSE").value_or(true) && !result.check && result.optimisation != 0;
  result.choosesCandidate = !variable("BRT_CANDIDATE").empty();
  if (variable("BRT_CANDIDATE") != "each")
    readNumber("BRT_CANDIDATE", result.candidate, 1U, 99U);
  // ranks/membership.cpp has taken a 1 away.
  flag("BRT_DISTRIBUTE");
  readNumber("BRT_REPLICATE", result.replicatedBytes, 0ULL, 1ULL << 40);
  readNumber("BRT_TIMEOUT", result.rankTimeout, 0U, 1'000'000U);
  result.traceFile = variable("BRT_TRACE");
  result.dumpFolder = variable("BRT_DUMP");
  result.profile = flag("BRT_PROFILE").value_or(false) || !result.traceFile.empty();
  result.cacheFolder = variable("BRT_CACHE_DIR", defaultCacheFolder());
  return result;
}

} // namespace

const Settings &settings() {
  static const Settings &instance = *new Settings(readSettings());
  return instance;
}

} // namespace brook::detail
