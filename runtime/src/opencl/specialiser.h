// Decides for each launch of one kernel which plan it runs, and builds that.
#pragma once

#include "opencl/meter.h"
#include "opencl/recent.h"
#include "opencl/schedule_report.h"

namespace brook::detail {

/// A fast form is built once the plain form has taken about as long as that build would. So a short
/// program waits for no build that it would not repay, and a long one loses at most one build's
/// time. From then on a Contest chooses among the fast forms. Any thread may use it.
class Specialiser {
public:
  Specialiser(Queue &queue, const Kernel &kernel);

  /// Throws if not even the plain form can run.
  Log run(Backend &backend, const Launch &launch, const Mode &mode);
  /// Reads the times of the launches that have ended, and saves what they show. It gives up if
  /// another thread is choosing, as that may be a long build.
  void settle();
  /// For BRT_PROFILE.
  std::string report();

private:
  struct Timing {
    /// Null for a plain launch.
    ShapeClass *shapeClass;
    size_t sample;
    double estimate;
    Stopwatch stopwatch;
  };

  struct Pick {
    std::shared_ptr<const DevicePlan> plan;
    unsigned candidate = 0;
    std::optional<Timing> timing;
  };

  // The caller of each of these holds the mutex.
  Pick pick(const Launch &launch, const Mode &mode);
  KnownLaunch &recall(const Launch &launch, const Mode &mode);
  Pick pickPlain(KnownLaunch &known, PlainReason reason);
  /// Nothing if the launch is to be plain.
  std::optional<Pick> pickFast(KnownLaunch &known, const Mode &mode, double seconds);
  /// The same.
  std::optional<Contest::Turn> turnFor(KnownLaunch &known, const Mode &mode, double seconds);
  bool repays(double seconds, const DevicePlan &plain, const DevicePlan &fast) const;
  void planFast(KnownLaunch &known, const Mode &mode, const brcc::Prospects &prospects);
  /// Disqualifies the candidates that have failed. Says whether any is left.
  bool hasCandidates(KnownLaunch &known, const Mode &mode);
  /// Whether a form's group did not fit. If so, later plans have smaller ones.
  bool shrinksGroups(const DeviceForm &form);
  void giveUp(DeviceForm &form, const std::string &cause);
  void readStopwatches();

  Queue &queue_;
  const Kernel &kernel_;
  DeviceForms forms_;
  std::mutex mutex_;
  RecentLaunches recent_;
  std::map<ShapeClass::Key, ShapeClass> classes_;
  /// Of the plain form.
  Meter meter_;
  /// The device's, with the limit of a fast form whose group did not fit.
  brcc::Target fastTarget_;
  /// The loop bounds that have schedules of their own.
  std::set<std::map<unsigned, int64_t>> compiledBounds_;
  std::deque<Timing> timings_;
  profile::Clock::time_point lastRead_;
  /// Why the last fast form failed.
  std::string failure_;
  bool hasFastForm_ = false;
  bool warned_ = false;
  /// Only under BRT_PROFILE.
  std::optional<ScheduleReport> report_;
};

/// Those of all the kernels that have run on one device.
class Specialisers {
public:
  explicit Specialisers(Queue &queue) : queue_(queue) {}

  Specialiser &of(const Kernel &kernel);
  std::vector<Specialiser *> all();

private:
  Queue &queue_;
  std::mutex mutex_;
  std::map<const Kernel *, Specialiser> specialisers_;
  /// In the order of their first launches.
  std::vector<Specialiser *> all_;
};

} // namespace brook::detail
