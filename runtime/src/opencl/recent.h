// What was worked out for a kernel's last few launches. Programs repeat their launches, and
// planning costs about as much as all the rest of a small one.
#pragma once

#include "opencl/shape_class.h"

namespace brook::detail {

/// It stands for all launches of the same shapes whose loop bounds have about the same size.
struct KnownLaunch {
  KnownLaunch(const Launch &launch, const Mode &mode);

  bool standsFor(const Launch &launch, const Mode &asked) const;
  /// Takes the launch's loop bounds, and says whether they differ.
  bool takeBounds(const Launch &launch);

  brcc::Work work;
  Mode mode;
  std::shared_ptr<DevicePlan> plain;
  /// What the plain plan is estimated to take, beyond one dispatch.
  double estimate = 0;
  /// Null until the fast plans are wanted.
  ShapeClass *shapeClass = nullptr;
  Candidates candidates;
  bool runsFast = false;
};

class RecentLaunches {
public:
  /// A new one has no plan yet. It lasts until the next call.
  KnownLaunch &find(const Launch &launch, const Mode &mode);

private:
  std::vector<KnownLaunch> launches_;
  size_t oldest_ = 0, latest_ = 0;
};

} // namespace brook::detail
