// How sorts cut their input.
#pragma once

#include "base/geometry.h"
#include "opencl/discovery.h"

#include <algorithm>

namespace brook::detail::tuning {

/// The keys of one work-item in a tile, or 0 if local memory is too small. It is odd, so that
/// neighbours use different banks. A larger tile writes longer runs, and so fewer parts of cache
/// lines, which set the pace.
inline Word sortItems(const DeviceInfo &device, unsigned slotSize) {
  constexpr Word otherBytes = 2560, fewest = 5;
  // A CPU gains nothing by a large tile, and takes seconds longer to build it.
  const Word bytesInRegisters = device.isCpu() ? 68 : 180;
  const Word slots =
      (device.target.localBytes - std::min<Word>(otherBytes, device.target.localBytes)) / slotSize;
  const Word items = std::min<Word>(slots / 256, bytesInRegisters / slotSize);
  return items < fewest ? 0 : (items - 1) | 1;
}

/// The tiles that one group counts. Their counts must fit in 16 bits.
inline Word sortSpan(const DeviceInfo &device, Word tiles) {
  return std::clamp<Word>(tiles / (Word{16} * device.target.computeUnits), 1, 4);
}

/// The rows of counts that one group scans.
constexpr Word sortBand = 32;

/// The keys that one work-item sorts by itself.
inline Word sortRun(const DeviceInfo &device, Word count) {
  if (device.target.faults.limitsTurns)
    return 4096;
  return std::max<Word>(
      divideUp(count, Word{device.isCpu() ? 8U : 256U} * device.target.computeUnits), 4096);
}

} // namespace brook::detail::tuning
