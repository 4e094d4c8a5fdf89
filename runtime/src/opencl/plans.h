// Plans with their forms.
#pragma once

#include "opencl/forms.h"

namespace brook::detail {

struct DevicePlan {
  bool isBuilt() const;
  /// One of its forms could not be built, or does not fit the device.
  bool hasFailed() const;
  /// Its elements share their work.
  bool shares() const;
  /// What building its forms would still take.
  double buildSeconds() const;
  /// Throws if a form cannot be built, or does not fit the device.
  void build();

  brcc::Plan plan;
  bool isSpecialised = false;
  /// One for each step.
  std::vector<DeviceForm *> forms;
  /// After `build`, each step's block of arguments, without the kernel's constants.
  std::vector<Bytes> blocks;
};

/// The fast plans of one launch.
struct Candidates {
  /// Whether they would all be right for work that differs only in its loop bounds.
  bool areLegalFor(const Kernel &kernel, const brcc::Work &work) const;

  /// The likely winner comes first.
  std::vector<std::shared_ptr<DevicePlan>> plans;
  std::vector<brcc::Obstacle> obstacles;
  /// That of the first step, without its work.
  brcc::Situation situation{};
};

/// Plans one launch. It builds nothing.
struct LaunchPlanner {
  std::shared_ptr<DevicePlan> plain() const;
  Candidates fast(const brcc::Prospects &prospects) const;

  DeviceForms &forms;
  const Kernel &kernel;
  const brcc::Work &work;
  const brcc::Target &target;
  const Mode &mode;

private:
  std::shared_ptr<DevicePlan> planWith(const brcc::Chooser &chooser, bool isFast) const;
};

} // namespace brook::detail
