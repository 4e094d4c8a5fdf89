#include "base/profile.h"

#include "base/error.h"
#include "base/files.h"
#include "base/profile_rows.h"
#include "base/settings.h"
#include "base/shutdown.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <mutex>
#include <utility>

namespace brook::detail::profile {
namespace {

/// These bound the memory of a program that never repeats itself.
constexpr size_t mostExactShapes = 32, mostOrigins = 4096;

struct Profile {
  std::mutex mutex;
  Rows rows;
  std::vector<Event> events;
  std::vector<std::pair<std::string, std::function<std::string()>>> sections;
};

/// It has no destructor, so it still works in static destructors.
struct ThreadState {
  /// The Caller's; null outside one.
  const char *operation;
  /// Of the last Caller that knew its own.
  CallSite site;
  bool knowsSite;
  Work *work;
  Waiting *waiting;
  bool ignoresWaits;
  /// The row that `count` chose last, for the commands that follow it.
  Row *counted;
};

thread_local constinit ThreadState thisThread{};

void report();

Profile &profile() {
  static auto &instance = []() -> auto & {
    reportAtExit(report);
    return *new Profile;
  }();
  return instance;
}

void report() {
  if (isQuiet())
    return;
  const std::lock_guard lock(profile().mutex);
  printTables(profile().rows);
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

/// "a.br:3 + a.br:4". A fused loop may start at any of its calls, so they are sorted.
std::string formatPlaces(std::vector<Place> places) {
  const auto keyOf = [](const Place &place) {
    return std::tuple(std::string_view(place.site.file ? place.site.file : ""), place.site.line,
                      place.isAfter);
  };
  std::ranges::sort(places, {}, keyOf);
  places.erase(std::ranges::unique(places, {}, keyOf).begin(), places.end());
  std::string all;
  for (const auto &[site, isAfter] : places) {
    all += all.empty() ? "" : " + ";
    all += !site.file ? "unknown"
                      : (isAfter ? "after " : "") + (site.file + (':' + std::to_string(site.line)));
  }
  return all;
}

// The caller of these holds the mutex.

/// `bytes` are a transfer's.
Row &findRow(Subject subject, Word bytes) {
  Work *work = thisThread.work;
  if (work && subject.activity == Activity::Kernel)
    return work->row();
  const bool hasSize = subject.activity == Activity::Transfer;
  return profile().rows.find({subject.activity, subject.name,
                              formatPlaces(work ? work->places() : std::vector{currentPlace()})},
                             hasSize ? formatBytes(static_cast<double>(bytes)) : "",
                             hasSize ? bytes : 0);
}

void keepEvent(const Event &event) {
  if (!settings().traceFile.empty())
    profile().events.push_back(event);
}

const char *reasonToWaitFor(Activity activity) {
  return activity == Activity::Kernel     ? "the reference back end"
         : activity == Activity::Transfer ? "a copy"
                                          : "a build";
}

} // namespace

Row &Rows::find(Origin origin, const std::string &shape, Word size) {
  if (origins_.size() >= mostOrigins && !origins_.contains(origin))
    origin.place = "other places";
  auto &[known, shapes] = *origins_.try_emplace(std::move(origin)).first;
  std::string key = shape;
  if (shapes.size() >= mostExactShapes && size != 0 && !shapes.contains(key))
    key = text("others of ", std::bit_floor(size), " to ", 2 * std::bit_floor(size) - 1,
               known.activity == Activity::Transfer ? " bytes" : " elements");
  const auto [row, isNew] = shapes.try_emplace(key);
  if (isNew) {
    row->second.origin = &known;
    row->second.shape = key;
  }
  return row->second;
}

void start() {
  if (settings().profile)
    started = true;
}

Place currentPlace() { return isOn() ? Place{thisThread.site, !thisThread.knowsSite} : Place{}; }

void Work::enter() { outer_ = std::exchange(thisThread.work, this); }
void Work::leave() { thisThread.work = outer_; }

Row &Work::row() {
  if (!row_) {
    row_ = &profile().rows.find({Activity::Kernel, name_, formatPlaces(places_)},
                                formatShape(shape_), countOf(shape_));
    ++row_->totals.calls;
  }
  return *row_;
}

void count(Subject subject, Traffic traffic) {
  const std::lock_guard lock(profile().mutex);
  Row &row = findRow(subject, static_cast<Word>(traffic.least));
  if (!thisThread.work || subject.activity != Activity::Kernel)
    ++row.totals.calls;
  row.totals.traffic += traffic;
  thisThread.counted = &row;
}

Row &rowFor(Subject subject) {
  const std::lock_guard lock(profile().mutex);
  Row *counted = thisThread.counted;
  if (subject.activity != Activity::Kernel && counted && counted->origin->name == subject.name)
    return *counted;
  return findRow(subject, 0);
}

void addTime(Row &row, Clock::time_point start, Clock::duration duration) {
  const std::lock_guard lock(profile().mutex);
  // Rusticl 22 has no clock, and says that every command takes a nanosecond.
  if (duration <= std::chrono::nanoseconds(1))
    row.totals.lacksTimes = true;
  else
    row.totals.time += duration;
  if (thisThread.waiting)
    thisThread.waiting->noteBusy(row, start, duration);
  keepEvent({&row, start, duration});
}

void addSection(std::string title, std::function<std::string()> lines) {
  const std::lock_guard lock(profile().mutex);
  profile().sections.emplace_back(std::move(title), std::move(lines));
}

Waiting::Waiting(const char *reason) : reason_(reason) {
  if (!isOn() || thisThread.waiting || thisThread.ignoresWaits)
    return;
  thisThread.waiting = this;
  start_ = Clock::now();
}

void Waiting::end() {
  if (start_ && !end_)
    end_ = Clock::now();
}

void Waiting::noteBusy(const Row &row, Clock::time_point start, Clock::duration duration) {
  const Clock::duration overlap =
      std::min(start + duration, end_.value_or(Clock::now())) - std::max(start, *start_);
  if (overlap > Clock::duration::zero() && row.origin->activity != Activity::Build)
    busy_[&row] += overlap;
}

Waiting::~Waiting() {
  if (!start_)
    return;
  end();
  thisThread.waiting = nullptr;
  const Clock::duration duration = *end_ - *start_;
  const std::lock_guard lock(profile().mutex);
  Row &row = profile().rows.find({Activity::Wait, thisThread.operation ? thisThread.operation : "",
                                  formatPlaces({currentPlace()})},
                                 reason_, 0);
  ++row.totals.calls;
  row.totals.time += duration;
  row.longest = std::max(row.longest, duration);
  for (const auto &[other, time] : busy_)
    row.busy[other->origin] += time;
  keepEvent({&row, *start_, duration});
}

void ignoreWaitsOfThread() { thisThread.ignoresWaits = true; }

Span::Span(Subject subject, std::optional<abi::Word> bytes)
    : waiting_(reasonToWaitFor(subject.activity)) {
  if (!isOn())
    return;
  if (bytes)
    count(subject, *bytes);
  row_ = &rowFor(subject);
  start_ = Clock::now();
}

Span::~Span() {
  if (row_)
    addTime(*row_, start_, Clock::now() - start_);
}

} // namespace brook::detail::profile

namespace brook::detail {

Caller::Caller(CallSite site, const char *operation)
    : counts_(profile::isOn() && !profile::thisThread.operation) {
  if (!counts_)
    return;
  profile::thisThread.operation = operation;
  profile::thisThread.knowsSite = site.file != nullptr;
  if (site.file)
    profile::thisThread.site = site;
}

Caller::~Caller() {
  if (counts_) {
    profile::thisThread.operation = nullptr;
    profile::thisThread.knowsSite = false;
  }
}

} // namespace brook::detail
