// The profiler's tables and its trace.
#include "base/error.h"
#include "base/profile_rows.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iomanip>

namespace brook::detail::profile {
namespace {

/// What goes beyond these is summed up in one row.
constexpr size_t shownShapes = 8, shownCalls = 40, shownWaits = 15;

const char *nameOf(Activity activity) {
  switch (activity) {
  case Activity::Kernel: return "kernel";
  case Activity::Transfer: return "transfer";
  case Activity::Wait: return "wait";
  case Activity::Build: break;
  }
  return "build";
}

double microsecondsIn(Clock::duration duration) {
  return std::chrono::duration<double, std::micro>(duration).count();
}

std::string decimal(double value, int digits) {
  return text(std::fixed, std::setprecision(digits), value);
}

std::string formatMilliseconds(Clock::duration time) {
  return decimal(microsecondsIn(time) / 1e3, 3);
}

bool isUntimed(const Totals &totals) { return totals.lacksTimes && totals.time.count() == 0; }

std::string formatTime(const Totals &totals) {
  return isUntimed(totals) ? "untimed" : formatMilliseconds(totals.time);
}

std::string formatShare(Clock::duration part, Clock::duration whole) {
  return whole.count() == 0 ? ""
                            : decimal(100 * microsecondsIn(part) / microsecondsIn(whole), 1) + '%';
}

std::string formatTimePerCall(const Totals &totals) {
  return totals.calls == 0 || isUntimed(totals)
             ? ""
             : decimal(microsecondsIn(totals.time) / static_cast<double>(totals.calls), 1);
}

/// Bounds are rounded outwards, so that they stay true.
std::string formatRate(const Totals &totals) {
  const double nanoseconds = microsecondsIn(totals.time) * 1e3;
  const double least = totals.traffic.least / nanoseconds, most = totals.traffic.most / nanoseconds;
  if (totals.lacksTimes || nanoseconds <= 0 || most == 0)
    return "";
  const int digits = least > 0 && least < 0.1 ? 4 : 2;
  if (least == most)
    return decimal(least, digits);
  const double scale = std::pow(10, digits);
  const std::string low = decimal(std::floor(least * scale) / scale, digits);
  return std::isinf(most) ? ">= " + low : low + " to " + decimal(std::ceil(most * 100) / 100, 2);
}

using Cells = std::vector<std::string>;

/// `alignments` has an 'l' or an 'r' for each column.
void printColumns(const std::vector<Cells> &lines, std::string_view alignments) {
  std::vector<size_t> widths(alignments.size());
  for (const Cells &cells : lines)
    for (size_t i = 0; i < cells.size(); ++i)
      widths[i] = std::max(widths[i], cells[i].size());
  for (const Cells &cells : lines) {
    std::string line;
    for (size_t i = 0; i < cells.size(); ++i)
      line += text("  ", alignments[i] == 'l' ? std::left : std::right,
                   std::setw(static_cast<int>(widths[i])), cells[i]);
    line.erase(line.find_last_not_of(' ') + 1);
    std::fprintf(stderr, "%s\n", line.c_str());
  }
}

/// Sorts the rows, slowest first. Returns the sum of those past `most`, which it removes.
Totals keepSlowest(std::vector<Row> &rows, size_t most) {
  std::ranges::stable_sort(rows, std::greater(), [](const Row &row) { return row.totals.time; });
  Totals rest;
  for (; rows.size() > most; rows.pop_back())
    rest += rows.back().totals;
  return rest;
}

std::vector<Row> rowsOf(const Rows::Shapes &shapes) {
  std::vector<Row> rows;
  for (const auto &[shape, row] : shapes)
    rows.push_back(row);
  return rows;
}

void printByName(const Rows &rows) {
  std::map<std::pair<Activity, std::string>, Totals> names;
  for (const auto &[origin, shapes] : rows.all())
    for (const auto &[shape, row] : shapes)
      if (origin.activity != Activity::Wait)
        names[{origin.activity, origin.name}] += row.totals;
  std::vector<std::pair<std::pair<Activity, std::string>, Totals>> sorted(names.begin(),
                                                                          names.end());
  std::ranges::stable_sort(
      sorted, {}, [](const auto &row) { return std::pair(row.first.first, -row.second.time); });
  std::vector<Cells> lines{{"", "name", "calls", "total ms", "us per call", "GB/s"}};
  for (const auto &[key, totals] : sorted)
    lines.push_back({nameOf(key.first), key.second, text(totals.calls), formatTime(totals),
                     formatTimePerCall(totals), formatRate(totals)});
  say("profile");
  printColumns(lines, "llrrrr");
  std::fputs("  GB/s counts each element of a stream once. What a gather or scatter touches is not "
             "measured, so it gives bounds.\n",
             stderr);
}

void printByCall(const Rows &rows) {
  std::vector<Row> shown;
  Clock::duration whole{};
  for (const auto &[origin, shapes] : rows.all()) {
    if (origin.activity != Activity::Kernel && origin.activity != Activity::Transfer)
      continue;
    std::vector<Row> own = rowsOf(shapes);
    if (own.size() > shownShapes + 1) {
      const Totals rest = keepSlowest(own, shownShapes);
      own.push_back({&origin, "all others", rest, {}, {}});
    }
    for (const Row &row : own) {
      whole += row.totals.time;
      shown.push_back(row);
    }
  }
  if (shown.empty())
    return;
  const size_t count = shown.size();
  const Totals rest = keepSlowest(shown, shownCalls);
  std::vector<Cells> lines{
      {"share", "total ms", "calls", "us per call", "GB/s", "name", "shape", "call site"}};
  for (const Row &row : shown)
    lines.push_back({formatShare(row.totals.time, whole), formatTime(row.totals),
                     text(row.totals.calls), formatTimePerCall(row.totals), formatRate(row.totals),
                     row.origin->name, row.shape, row.origin->place});
  if (count > shown.size())
    lines.push_back({formatShare(rest.time, whole), formatMilliseconds(rest.time), text(rest.calls),
                     "", "", counted(count - shown.size(), "more row", "more rows")});
  say("device time by call site and shape, slowest first");
  printColumns(lines, "rrrrrlll");
}

/// Names the call that took more than half of a wait, if one did.
std::string formatReason(const Row &wait) {
  for (const auto &[origin, time] : wait.busy)
    if (2 * time > wait.totals.time && origin->activity == Activity::Kernel)
      return text(wait.shape, ", mostly running ", origin->name, " (", origin->place, ')');
  return wait.shape;
}

void printWaits(const Rows &rows) {
  std::vector<Row> waits;
  Clock::duration whole{};
  for (const auto &[origin, reasons] : rows.all())
    for (const auto &[reason, row] : reasons)
      if (origin.activity == Activity::Wait) {
        waits.push_back(row);
        whole += row.totals.time;
      }
  if (waits.empty())
    return;
  const size_t count = waits.size();
  const Totals rest = keepSlowest(waits, shownWaits);
  std::vector<Cells> lines{{"total ms", "waits", "longest ms", "in", "call site", "for"}};
  for (const Row &row : waits)
    lines.push_back({formatMilliseconds(row.totals.time), text(row.totals.calls),
                     formatMilliseconds(row.longest), row.origin->name, row.origin->place,
                     formatReason(row)});
  if (count > waits.size())
    lines.push_back({formatMilliseconds(rest.time), text(rest.calls), "",
                     counted(count - waits.size(), "more row", "more rows")});
  say(text("the host's waits, ", formatMilliseconds(whole), " ms in all"));
  printColumns(lines, "rrrlll");
}

} // namespace

void Totals::operator+=(const Totals &other) {
  calls += other.calls;
  traffic += other.traffic;
  time += other.time;
  lacksTimes |= other.lacksTimes;
}

void printTables(const Rows &rows) {
  printByName(rows);
  printByCall(rows);
  printWaits(rows);
}

std::string traceOf(const std::vector<Event> &events) {
  std::ostringstream out;
  out << std::fixed << std::setprecision(3) << R"({"traceEvents":[)";
  const char *separator = "\n";
  for (const Activity activity :
       {Activity::Kernel, Activity::Transfer, Activity::Build, Activity::Wait}) {
    out << separator << R"({"ph":"M","pid":1,"tid":)" << static_cast<int>(activity) + 1
        << R"(,"name":"thread_name","args":{"name":")" << nameOf(activity) << R"(s"}})";
    separator = ",\n";
  }
  const auto first = std::ranges::min_element(events, {}, &Event::start);
  for (const auto &[row, start, duration] : events) {
    const Origin &origin = *row->origin;
    const bool isWait = origin.activity == Activity::Wait;
    out << separator << R"({"ph":"X","pid":1,"tid":)" << static_cast<int>(origin.activity) + 1
        << R"(,"name":)" << std::quoted(isWait ? "for " + row->shape : origin.name) << R"(,"ts":)"
        << microsecondsIn(start - first->start) << R"(,"dur":)" << microsecondsIn(duration)
        << R"(,"args":{"site":)" << std::quoted(origin.place) << R"(,"shape":)"
        << std::quoted(isWait ? "" : row->shape) << "}}";
  }
  out << "\n]}\n";
  return out.str();
}

} // namespace brook::detail::profile
