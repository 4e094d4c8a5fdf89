// What the profiler has gathered, and its reports.
#pragma once

#include "base/profile.h"

#include <compare>

namespace brook::detail::profile {

struct Totals {
  void operator+=(const Totals &other);

  Word calls = 0;
  Traffic traffic;
  Clock::duration time{};
  /// The driver gave some command no time, so that a rate would be made up.
  bool lacksTimes = false;
};

/// One subject at one call site.
struct Origin {
  auto operator<=>(const Origin &) const = default;

  Activity activity;
  /// For a wait, the operation that waited.
  std::string name;
  std::string place;
};

struct Row {
  const Origin *origin;
  /// A launch's extents, a transfer's size, or a wait's reason.
  std::string shape;
  Totals totals;
  // These two are for waits.
  Clock::duration longest{};
  /// How much of the time each origin kept the device busy.
  std::map<const Origin *, Clock::duration> busy;
};

/// Rows are never dropped or moved, since commands in flight point to them.
class Rows {
public:
  using Shapes = std::map<std::string, Row>;

  /// Beyond a limit, an origin's further shapes share a row for each power of two of their `size`.
  Row &find(Origin origin, const std::string &shape, Word size);
  const std::map<Origin, Shapes> &all() const { return origins_; }

private:
  std::map<Origin, Shapes> origins_;
};

struct Event {
  const Row *row;
  Clock::time_point start;
  Clock::duration duration;
};

/// Prints the totals by name, the calls by site and shape, and the waits.
void printTables(const Rows &rows);
/// Chrome's trace event format, with a track for each activity.
std::string traceOf(const std::vector<Event> &events);

} // namespace brook::detail::profile
