// Plans with their forms, and the memory of those that were used lately.
#pragma once

#include "opencl/forms.h"

namespace brook::detail {

brcc::Work workOf(const Launch &launch);

struct DevicePlan {
  bool isBuilt() const;
  /// What building its forms would still take.
  double buildSeconds() const;
  /// Throws if a form cannot be built, or does not fit the device.
  void build();

  brcc::Plan plan;
  bool isSpecialised = false;
  /// What the launch is estimated to take in its plain forms, beyond one dispatch.
  double plainSeconds = 0;
  /// One for each step.
  std::vector<DeviceForm *> forms;
  /// After `build`, each step's block of arguments, without the kernel's constants.
  std::vector<Bytes> blocks;
};

/// One kernel's last few plans. Programs repeat their launches, and planning costs about as much as
/// all the rest of a small one.
class RecentPlans {
public:
  /// Null if there is none for these shapes and this mode.
  std::shared_ptr<const DevicePlan> find(const Launch &launch, const Mode &mode) const;
  void keep(const Launch &launch, const Mode &mode, std::shared_ptr<const DevicePlan> plan);

private:
  struct Entry {
    bool serves(const Launch &launch, const Mode &asked) const;

    brcc::Work work;
    Mode mode;
    std::shared_ptr<const DevicePlan> plan;
  };

  std::vector<Entry> entries_;
  size_t oldest_ = 0;
};

} // namespace brook::detail
