#include "debug/check.h"

#include "base/error.h"
#include "base/kernel.h"
#include "base/settings.h"
#include "base/shutdown.h"
#include "debug/print.h"

#include <algorithm>
#include <iomanip>
#include <map>
#include <mutex>
#include <set>

namespace brook::detail {
namespace {

/// A gather that has been clamped, over all launches so far.
struct Clamp {
  std::string place;
  std::string array;
  Word count;
  Word extent;
  int lowest;
  int highest;
};

struct Checks {
  std::mutex mutex;
  Word launches = 0;
  Word occurrences = 0;
  std::set<std::string> failedPlaces, warnings;
  std::map<std::tuple<std::string, unsigned, unsigned, unsigned, std::string>, Clamp> clamps;
};

Checks &checks() {
  static auto &instance = *new Checks;
  return instance;
}

std::string formatValue(char letter, Word bits) {
  if (letter == 'i')
    return text(static_cast<long long>(bits));
  if (letter == 'u')
    return text(bits);
  return text(std::setprecision(letter == 'f' ? 9 : 17), floatingValue(letter, bits));
}

std::string formatElementNumber(Word element, const Shape &shape) {
  return "element " + formatPosition(positionOf(element, shape), shape);
}

std::string formatIndices(int lowest, int highest) {
  return lowest == highest ? text("index ", lowest)
                           : text("indices from ", lowest, " to ", highest);
}

std::string describe(const Site &site, const SiteRecord &record, const Shape &shape) {
  const auto value = [&](unsigned i) { return formatValue(site.values[i], record.values[i]); };
  const auto outside = [&](const char *consequence) {
    return text("index ", value(0), " is outside '", site.text, "', whose extent is ", value(1),
                ", so ", consequence);
  };
  switch (site.kind) {
  case SiteKind::GatherIndex:
  case SiteKind::ArrayIndex: return outside("it was clamped");
  case SiteKind::ScatterIndex: return outside("the write was dropped");
  case SiteKind::DivideByZero: return text("integer division of ", value(0), " by zero");
  case SiteKind::ScatterRace:
    return text("two elements scatter to place ", value(0), " of '", site.text, "'; the other is ",
                formatElementNumber(record.values[1], shape));
  case SiteKind::NotANumber: {
    std::string operands;
    for (unsigned i = 0; site.values[i] != '\0'; ++i)
      operands += text(i == 0 ? " from " : " and ", value(i));
    return text("'", site.text, "' made a NaN", operands);
  }
  case SiteKind::EndlessLoop:
    return text("this loop was stopped after ", settings().turnLimit,
                " turns; if it does end, raise BRT_CHECK_TURNS");
  case SiteKind::Assert:
  case SiteKind::Print: break;
  }
  return text("assertion '", site.text, "' failed");
}

std::string formatPlace(const Site &site) {
  return text(site.file, ':', site.line, ':', site.column);
}

/// Counts an error, and prints it if it is the first at its place.
void addError(const std::string &place, Word count, const std::string &message) {
  checks().occurrences += count;
  reportFinding("check: " + message, checks().failedPlaces.insert(place).second);
}

void addClamp(const Kernel &kernel, const Finding &finding) {
  const Site &site = kernel.module.sites[finding.site];
  const SiteRecord &record = finding.record;
  const Clamp first{text(formatPlace(site), ": note: kernel '", kernel.name, "'"),
                    site.text,
                    0,
                    record.values[1],
                    record.lowest,
                    record.highest};
  Clamp &clamp =
      checks()
          .clamps.try_emplace({site.file, site.line, site.column, finding.site, kernel.name}, first)
          .first->second;
  clamp.count += finding.count();
  clamp.lowest = std::min(clamp.lowest, record.lowest);
  clamp.highest = std::max(clamp.highest, record.highest);
}

void summariseChecks() {
  const std::lock_guard lock(checks().mutex);
  for (const auto &[key, clamp] : checks().clamps)
    say(text("check: ", clamp.place, ": the gather '", clamp.array, "', whose extent is ",
             clamp.extent, ", was clamped to its edge for ",
             formatIndices(clamp.lowest, clamp.highest), " (",
             counted(clamp.count, "time", "times"), ")"));
  const std::string launches = counted(checks().launches, "launch", "launches");
  const size_t warnings = checks().warnings.size();
  if (checks().failedPlaces.empty())
    say(text("check: no errors",
             warnings == 0 ? "" : text(" but ", counted(warnings, "warning", "warnings")), " in ",
             launches,
             "; checked indices, unwritten streams, integer division, scatter races, NaNs, "
             "loops, shapes and host memory"));
  else
    say(text("check: ", counted(checks().failedPlaces.size(), "error", "errors"), ", met ",
             counted(checks().occurrences, "time", "times"), " in ", launches));
}

void addUnwritten(const std::string &place, const std::string &stream) {
  const std::lock_guard lock(checks().mutex);
  addError(place, 1, text(place, " (", stream, ") that was never written, and gets zeros"));
}

} // namespace

void startChecking() {
  static std::once_flag once;
  if (settings().check)
    std::call_once(once, reportAtExit, summariseChecks);
}

void reportFindings(const Kernel &kernel, const Shape &shape,
                    const std::vector<Finding> &findings) {
  const std::lock_guard lock(checks().mutex);
  ++checks().launches;
  std::string stop;
  for (const Finding &finding : findings) {
    const Site &site = kernel.module.sites[finding.site];
    if (site.kind == SiteKind::GatherIndex) {
      addClamp(kernel, finding);
      continue;
    }
    const std::string place = formatPlace(site);
    const std::string detail = text(formatElementNumber(finding.record.element, shape), ": ",
                                    describe(site, finding.record, shape), " (",
                                    counted(finding.count(), "time", "times"), ")");
    if (settings().check)
      addError(text(place, ' ', finding.site, ' ', kernel.name), finding.count(),
               text(place, ": error: kernel '", kernel.name, "', ", detail));
    if (site.kind == SiteKind::EndlessLoop)
      stop = "its results are incomplete, because a loop was stopped";
    else if (site.kind == SiteKind::Assert && stop.empty())
      stop = settings().check ? "an assertion failed" : text(place, ": ", detail);
  }
  if (!stop.empty())
    fail(stop);
}

void reportWarning(const Kernel &kernel, const std::string &message) {
  const std::string line = text("check: ", kernel.file, ':', kernel.line, ": warning: kernel '",
                                kernel.name, "': ", message);
  const std::lock_guard lock(checks().mutex);
  if (checks().warnings.insert(line).second)
    say(line);
}

void reportHostError(const std::string &message) {
  const std::lock_guard lock(checks().mutex);
  addError(message, 1, "error: " + message);
}

void reportUnwritten(const Kernel &kernel, unsigned parameter, const std::string &stream) {
  if (settings().check)
    addUnwritten(text(kernel.file, ':', kernel.line, ": error: kernel '", kernel.name, "' reads '",
                      kernel.parameters[parameter].name, "' from a stream"),
                 stream);
}

void reportUnwritten(const char *reader, const std::string &stream) {
  if (settings().check)
    addUnwritten(text("error: ", reader, " reads a stream"), stream);
}

} // namespace brook::detail
