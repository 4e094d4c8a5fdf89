// The size of a work-group, where the kernel leaves it free.
#pragma once

#include "base/geometry.h"
#include "opencl/discovery.h"
#include "opencl/range.h"

#include <algorithm>
#include <bit>

namespace brook::detail::tuning {

/// `limit` is the largest group that the device confirms for the entry point.
inline Size3 groupFor(const DeviceInfo &device, const abi::Kernel &kernel, const Size3 &items,
                      size_t limit) {
  // PoCL compiles a kernel again for each group size.
  if (device.isCpu())
    return {std::min({size_t{64}, limit, device.groupLimits[0]}), 1, 1};

  // Small groups spread a small but heavy launch over all compute units.
  const size_t total = items[0] * items[1] * items[2];
  size_t room = !kernel.light && total < size_t{1024} * device.computeUnits ? 64 : 256;
  room = std::bit_floor(std::min(room, limit));

  // Several rows to a group let neighbouring gathers share the cache.
  const size_t widest = items[1] >= 4 ? 64 : room;
  Size3 group{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    group[axis] = std::min({std::bit_ceil(items[axis]), room, axis == 0 ? widest : room,
                            std::bit_floor(device.groupLimits[axis])});
    room /= group[axis];
  }
  return group;
}

} // namespace brook::detail::tuning
