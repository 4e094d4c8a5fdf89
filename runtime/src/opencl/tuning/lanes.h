// When to use the entry points that run elements in vector lanes, and how much each work-item
// takes.
#pragma once

#include "base/geometry.h"
#include "base/settings.h"
#include "opencl/discovery.h"

#include <algorithm>

namespace brook::detail::tuning {

inline bool prefersLanes(const DeviceInfo &device) {
  return device.isTested && settings().lanes.value_or(device.isCpu());
}

/// The launch costs more than the work, and less with `same`, which takes one argument fewer.
inline bool isTooSmallForLanes(const abi::Kernel &kernel, const abi::Entry &same,
                               const Shape &extent) {
  const bool isShort = kernel.light && !kernel.approximate && same.columns * same.rows > 1;
  return isShort && countOf(extent) <= 512 && !settings().lanes;
}

/// Building and running both grow with a kernel's size, so only its loops change the balance.
inline Word elementsWorthASlowBuild(const abi::Kernel &kernel) {
  return kernel.light ? 1 << 20 : 1 << 16;
}

inline bool fillsBands(const abi::Entry &bands, Word height) { return height >= 2 * bands.rows; }

/// The columns and rows of one work-item.
inline std::array<Word, 2> laneChunk(const DeviceInfo &device, const abi::Kernel &kernel,
                                     const abi::Entry &entry, const Shape &extent) {
  // In a narrow, tall chunk, what the bands share stays in the cache.
  if (entry.rows > 1) {
    constexpr Word columns = 64;
    const Word across = divideUp(extent[0], columns) * extent[2] * extent[3];
    const Word down = divideUp(Word{64} * device.computeUnits, across);
    return {columns, roundUp(divideUp(extent[1], down), entry.rows)};
  }
  // A light kernel wants long runs. A heavy one wants many, because their costs vary and PoCL hands
  // work-groups to its threads hundreds at a time.
  const Word perUnit = kernel.light ? 16 : 2048;
  const Word least = kernel.light ? 4096 : entry.columns;
  constexpr Word most = 16384;
  const Word elements = std::clamp(countOf(extent) / (perUnit * device.computeUnits), least, most);
  const Word pieces = divideUp(extent[0], elements);
  const Word columns = roundUp(divideUp(extent[0], pieces), entry.columns);
  return {columns, std::clamp<Word>(elements / columns, 1, extent[1])};
}

} // namespace brook::detail::tuning
