// Decides for each launch whether it runs in the plain form or in a fast one, and builds that.
#pragma once

#include "opencl/forms.h"

namespace brook::detail {

struct BuiltPlan {
  brcc::Plan plan;
  /// One for each step.
  std::vector<DeviceForm *> forms;
  bool isSpecialised = false;
};

/// A fast form is built once the plain form has taken about as long as that build would. So a short
/// program waits for no build that it would not repay, and a long one loses at most one build's
/// time.
class Specialiser {
public:
  explicit Specialiser(Queue &queue) : queue_(queue), forms_(queue) {}

  /// Throws if not even the plain form can be built.
  BuiltPlan prepare(const Launch &launch, const Mode &mode);
  /// Corrects the estimates of the launches so far, by how long the host has just waited for them.
  void noteWait(double seconds);

private:
  struct Account {
    /// In the plain form, since a fast form was last built.
    double seconds = 0;
    /// What has been measured, over what was estimated.
    double correction = 1;
    bool hasFastForm = false;
    bool warned = false;
  };

  BuiltPlan planWith(const Launch &launch, const brcc::Work &work, const Mode &mode, bool fast);
  bool repays(const Kernel &kernel, double seconds, const BuiltPlan &plain, const BuiltPlan &fast);
  Account accountOf(const Kernel &kernel);
  /// `plain` is null for a launch in a fast form.
  void charge(const Kernel *plain, double seconds);
  void giveUp(const Kernel &kernel, const BuiltPlan &fast, const std::string &cause);

  Queue &queue_;
  DeviceForms forms_;
  std::mutex mutex_;
  std::map<const Kernel *, Account> accounts_;
  /// What has been charged since the host last waited, and when that began.
  std::map<const Kernel *, double> unmeasured_;
  profile::Clock::time_point unmeasuredSince_;
};

} // namespace brook::detail
