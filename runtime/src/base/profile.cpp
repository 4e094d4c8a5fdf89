#include "base/profile.h"

#include "base/error.h"
#include "base/files.h"
#include "base/settings.h"
#include "base/shutdown.h"

#include <algorithm>
#include <cstdio>
#include <iomanip>
#include <map>
#include <mutex>
#include <vector>

namespace brook::detail::profile {
namespace {

struct Totals {
  abi::Word calls = 0;
  abi::Word bytes = 0;
  Clock::duration time{};
};

using Rows = std::map<std::pair<Activity, std::string>, Totals>;

struct Event {
  Rows::const_iterator row;
  Clock::time_point start;
  Clock::duration duration;
};

struct Profile {
  std::mutex mutex;
  Rows rows;
  std::vector<Event> events;
  std::vector<std::pair<std::string, std::function<std::string()>>> sections;
};

void report();

Profile &profile() {
  static auto &instance = []() -> auto & {
    reportAtExit(report);
    return *new Profile;
  }();
  return instance;
}

const char *nameOf(Activity activity) {
  switch (activity) {
  case Activity::Kernel: return "kernel";
  case Activity::Transfer: return "transfer";
  case Activity::Build: break;
  }
  return "build";
}

double microsecondsIn(Clock::duration duration) {
  return std::chrono::duration<double, std::micro>(duration).count();
}

void printTable(const Rows &rows) {
  std::vector<std::pair<Rows::key_type, Totals>> sorted(rows.begin(), rows.end());
  std::ranges::sort(sorted, {},
                    [](const auto &row) { return std::pair(row.first.first, -row.second.time); });
  int width = 4;
  for (const auto &row : sorted)
    width = std::max(width, static_cast<int>(row.first.second.size()));
  say("profile");
  std::fprintf(stderr, "  %-8s  %-*s %9s %12s %12s %9s\n", "", width, "name", "calls", "total ms",
               "us per call", "GB/s");
  for (const auto &[key, totals] : sorted) {
    const double time = microsecondsIn(totals.time);
    std::fprintf(stderr, "  %-8s  %-*s %9llu %12.3f %12.1f", nameOf(key.first), width,
                 key.second.c_str(), totals.calls, time / 1e3,
                 time / static_cast<double>(std::max<abi::Word>(totals.calls, 1)));
    if (totals.bytes != 0 && time > 0)
      std::fprintf(stderr, " %9.2f", static_cast<double>(totals.bytes) / time / 1e3);
    std::fputc('\n', stderr);
  }
}

/// Chrome's trace event format, with a track for each activity.
std::string traceOf(const std::vector<Event> &events) {
  std::ostringstream out;
  out << std::fixed << std::setprecision(3) << R"({"traceEvents":[)";
  const char *separator = "\n";
  for (const Activity activity : {Activity::Kernel, Activity::Transfer, Activity::Build}) {
    out << separator << R"({"ph":"M","pid":1,"tid":)" << static_cast<int>(activity) + 1
        << R"(,"name":"thread_name","args":{"name":")" << nameOf(activity) << R"(s"}})";
    separator = ",\n";
  }
  const auto first = std::ranges::min_element(events, {}, &Event::start);
  for (const Event &event : events)
    out << separator << R"({"ph":"X","pid":1,"tid":)"
        << static_cast<int>(event.row->first.first) + 1 << R"(,"name":)"
        << std::quoted(event.row->first.second) << R"(,"ts":)"
        << microsecondsIn(event.start - first->start) << R"(,"dur":)"
        << microsecondsIn(event.duration) << '}';
  out << "\n]}\n";
  return out.str();
}

void report() {
  const std::lock_guard lock(profile().mutex);
  printTable(profile().rows);
  for (const auto &[title, lines] : profile().sections)
    if (const std::string all = lines(); !all.empty()) {
      say(title);
      std::fputs(all.c_str(), stderr);
    }
  try {
    if (!settings().traceFile.empty())
      replaceFile(settings().traceFile, traceOf(profile().events));
  } catch (const std::exception &) {
    say("warning: the trace was not saved: " + currentCause());
  }
}

Rows::iterator rowOf(Subject subject) {
  return profile().rows.try_emplace({subject.activity, subject.name}).first;
}

} // namespace

void count(Subject subject, abi::Word bytes) {
  const std::lock_guard lock(profile().mutex);
  Totals &totals = rowOf(subject)->second;
  ++totals.calls;
  totals.bytes += bytes;
}

void addTime(Subject subject, Clock::time_point start, Clock::duration duration) {
  const std::lock_guard lock(profile().mutex);
  const auto row = rowOf(subject);
  row->second.time += duration;
  if (!settings().traceFile.empty())
    profile().events.push_back({row, start, duration});
}

void addSection(std::string title, std::function<std::string()> lines) {
  const std::lock_guard lock(profile().mutex);
  profile().sections.emplace_back(std::move(title), std::move(lines));
}

Span::Span(Subject subject, std::optional<abi::Word> bytes) : subject_(subject) {
  if (!settings().profile)
    return;
  if (bytes)
    count(subject, *bytes);
  start_ = Clock::now();
}

Span::~Span() {
  if (start_)
    addTime(subject_, *start_, Clock::now() - *start_);
}

} // namespace brook::detail::profile
