// How sorts cut their input.
#pragma once

#include "base/geometry.h"
#include "opencl/discovery.h"

#include <algorithm>

namespace brook::detail::tuning {

/// The keys of one work-item in a tile. It is odd, so that neighbours use different banks, and at
/// most 15, so that a count takes four bits.
inline unsigned sortItems(unsigned keySize) { return keySize > 4 ? 7 : 15; }

/// The tiles that one group counts. Their counts must fit in 16 bits.
inline Word sortSpan(const DeviceInfo &device, Word tiles) {
  return std::clamp<Word>(tiles / (Word{16} * device.target.computeUnits), 1, 16);
}

/// The keys that one work-item sorts by itself.
inline Word sortRun(const DeviceInfo &device, Word count) {
  if (device.target.faults.limitsTurns)
    return 4096;
  return std::max<Word>(
      divideUp(count, Word{device.isCpu() ? 8U : 256U} * device.target.computeUnits), 4096);
}

} // namespace brook::detail::tuning
