// Launches of one kernel that have the same candidates and sizes within a factor of two share one
// contest. What it finds is kept in the cache, among the binaries.
#pragma once

#include "opencl/binary_cache.h"
#include "opencl/contest.h"
#include "opencl/plans.h"

namespace brook::detail {

/// The same for sizes near one power of two. Small ones each have their own.
int magnitudeOf(int64_t size);
/// How much longer than later ones a form's first launch may take.
double coldSecondsOf(const DeviceInfo &device);

class ShapeClass {
public:
  /// The forms of each candidate.
  using Forms = std::vector<std::vector<DeviceForm *>>;

  struct Key {
    Key(const brcc::Work &work, const Candidates &candidates);
    auto operator<=>(const Key &) const = default;

    std::vector<int> magnitudes;
    Forms forms;
  };

  /// With `isTuned`, it goes on from what the cache holds.
  ShapeClass(const DeviceInfo &device, const Key &key, brcc::Work example, bool isTuned);

  /// Does nothing if the cache is up to date.
  void save();

  const Forms forms;
  /// Its first launch.
  const brcc::Work example;
  Contest contest;
  /// For BRT_CANDIDATE=each.
  size_t launches = 0;

private:
  /// A letter for each candidate.
  std::string standings() const;
  std::string checksumOfSources(size_t candidate) const;
  void load();

  std::optional<CacheEntry> entry_;
  std::string saved_;
};

} // namespace brook::detail
