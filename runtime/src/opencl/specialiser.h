// Decides for each launch whether it runs in the plain form or in a fast one, and builds that.
#pragma once

#include "opencl/plans.h"

namespace brook::detail {

/// A fast form is built once the plain form has taken about as long as that build would. So a short
/// program waits for no build that it would not repay, and a long one loses at most one build's
/// time.
class Specialiser {
public:
  explicit Specialiser(Queue &queue) : queue_(queue), forms_(queue) {}

  /// Throws if not even the plain form can be built.
  std::shared_ptr<const DevicePlan> prepare(const Launch &launch, const Mode &mode);
  /// Corrects the estimates of the launches so far, by how long the host has just waited for them.
  void noteWait(double seconds);

private:
  struct Account {
    /// In the plain form, since a fast form was last built.
    double seconds = 0;
    /// What has been measured, over what was estimated.
    double correction = 1;
    /// The limit of a fast form whose group did not fit.
    size_t largestGroup = SIZE_MAX;
    bool hasFastForm = false;
    bool warned = false;
  };

  /// The plan of an equal launch, if that is still the one to take.
  std::shared_ptr<const DevicePlan> repeated(const Launch &launch, const Mode &mode);
  DevicePlan choose(const Launch &launch, const Mode &mode);
  DevicePlan planWith(const Launch &launch, const brcc::Work &work, const Mode &mode, bool fast);
  bool repays(const Kernel &kernel, double seconds, const DevicePlan &plain,
              const DevicePlan &fast);
  /// Whether a form's group did not fit. If so, later plans have smaller ones.
  bool shrinksGroups(const Kernel &kernel, const DevicePlan &fast);
  void giveUp(const Kernel &kernel, const DevicePlan &fast, const std::string &cause);
  Account accountOf(const Kernel &kernel);
  /// The caller holds the mutex.
  void charge(const Kernel &kernel, const DevicePlan &plan, double seconds);

  Queue &queue_;
  DeviceForms forms_;
  std::mutex mutex_;
  std::map<const Kernel *, Account> accounts_;
  std::map<const Kernel *, RecentPlans> recent_;
  /// What has been charged since the host last waited, and when that began. Null stands
  /// for all fast forms.
  std::map<const Kernel *, double> unmeasured_;
  profile::Clock::time_point unmeasuredSince_;
};

} // namespace brook::detail
