// How a reduction's passes cut their input. A chunk that one work-item folds from left to right
// stays short, so that the whole is a tree.
#pragma once

#include "base/geometry.h"
#include "opencl/discovery.h"

#include <algorithm>
#include <bit>

namespace brook::detail::tuning {

inline constexpr Word anyChunk = 32;

/// Many runs so short or narrow that one work-item for each result does better.
inline bool isTinyFold(const abi::Entry &entry, Word outer, Word length, Word inner) {
  if (inner == 1)
    return outer > 64 && length < (entry.kind == abi::EntryKind::LaneRows ? 32 : 8);
  return entry.kind == abi::EntryKind::LaneColumns && inner < 4;
}

inline Word laneRowChunk(Word length) { return std::min<Word>(length, 32768); }

inline size_t rowsGroup(const DeviceInfo &device, size_t limit) {
  return std::bit_floor(std::min({size_t{256}, limit, device.groupLimits[0]}));
}

inline Word rowsTeam(const abi::Entry &entry, Word length, size_t group) {
  const Word wanted = std::bit_ceil(divideUp(length, entry.columns));
  return std::min<Word>(wanted, group);
}

/// `items` is the number of work-items that each chunk of rows gets.
inline Word columnChunk(const DeviceInfo &device, Word length, Word items) {
  const Word enough = Word{device.computeUnits} * (device.isCpu() ? 4 : 2048);
  Word chunk = 64;
  while (chunk > 16 && items * divideUp(length, chunk) < enough)
    chunk /= 2;
  return std::min(chunk, length);
}

} // namespace brook::detail::tuning
