// BRT_PROFILE and BRT_TRACE: what the rest of the runtime tells them.
#pragma once

#include "base/geometry.h"

#include <brook/CallSite.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace brook::detail::profile {

using Clock = std::chrono::steady_clock;

/// Call before a device is opened.
void start();
inline std::atomic<bool> started;
inline bool isOn() { return started.load(std::memory_order_relaxed); }

enum class Activity { Kernel, Transfer, Build, Wait };

struct Subject {
  Activity activity;
  const char *name;
};

inline constexpr Subject uploads{Activity::Transfer, "host to device"};
inline constexpr Subject downloads{Activity::Transfer, "device to host"};
inline constexpr Subject copies{Activity::Transfer, "copy on device"};
inline constexpr Subject fills{Activity::Transfer, "zero fill"};

/// Bounds on a number of bytes. The upper one may be infinite.
struct Traffic {
  Traffic(Word exactly = 0) : least(static_cast<double>(exactly)), most(least) {}

  void operator+=(const Traffic &other) {
    least += other.least;
    most += other.most;
  }

  double least, most;
};

struct Place {
  CallSite site;
  /// The call did not say where it stands, and `site` is the thread's last one that did.
  bool isAfter;
};

/// That of the thread's Caller.
Place currentPlace();

/// One subject at one call site, with one shape.
struct Row;

/// While it lives, all kernels that the thread runs make one call of one row. The innermost counts.
class Work {
public:
  /// For the thread's Caller.
  Work(const char *name, const Shape &shape)
      : Work(name, shape, 1, [](size_t) { return currentPlace(); }) {}
  /// For calls that may have been made earlier. `placeOf` takes their numbers.
  template <class PlaceOf>
  Work(const char *name, const Shape &shape, size_t calls, PlaceOf placeOf)
      : name_(name), shape_(shape) {
    if (!isOn())
      return;
    for (size_t i = 0; i < calls; ++i)
      places_.push_back(placeOf(i));
    enter();
  }
  Work(const Work &) = delete;
  Work &operator=(const Work &) = delete;
  ~Work() {
    if (!places_.empty())
      leave();
  }

  const std::vector<Place> &places() const { return places_; }
  /// Counts the call when it is first asked. The caller holds the profile's mutex.
  Row &row();

private:
  void enter();
  void leave();

  const char *name_;
  Shape shape_;
  std::vector<Place> places_;
  Work *outer_ = nullptr;
  Row *row_ = nullptr;
};

void count(Subject subject, Traffic traffic);
/// Where the time of a command that the thread enqueues now belongs.
Row &rowFor(Subject subject);
void addTime(Row &row, Clock::time_point start, Clock::duration duration);
/// Adds lines under the tables. They are asked for at exit, and may be none.
void addSection(std::string title, std::function<std::string()> lines);

/// Times a wait of the thread's Caller, if profiling is on. The outermost counts.
class Waiting {
public:
  /// `reason` follows the word "for".
  explicit Waiting(const char *reason);
  Waiting(const Waiting &) = delete;
  Waiting &operator=(const Waiting &) = delete;
  ~Waiting();

  /// Stops the clock. Times that are added after this still tell what the device was doing.
  void end();
  /// The caller holds the profile's mutex.
  void noteBusy(const Row &row, Clock::time_point start, Clock::duration duration);

private:
  const char *reason_;
  std::optional<Clock::time_point> start_, end_;
  std::map<const Row *, Clock::duration> busy_;
};

/// For a thread of the runtime's own, which holds up no call of the program's.
void ignoreWaitsOfThread();

/// Times a scope on the host, if profiling is on. With `bytes`, it also counts a call.
class Span {
public:
  explicit Span(Subject subject, std::optional<abi::Word> bytes = std::nullopt);
  Span(const Span &) = delete;
  Span &operator=(const Span &) = delete;
  ~Span();

private:
  Waiting waiting_;
  Row *row_ = nullptr;
  Clock::time_point start_;
};

} // namespace brook::detail::profile
