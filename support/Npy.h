// The spellings of a .npy header that both brcc and the runtime write.
#pragma once

#include "support/Text.h"

#include <bit>

namespace brcc::npy {

static_assert(std::endian::native == std::endian::little, "streams are described as little-endian");

constexpr size_t longestHeader = 1 << 20;

/// Extents, slowest first.
using Axes = std::vector<unsigned long long>;

/// "(4, 6)" or "(4,)".
inline std::string formatAxes(const Axes &axes) {
  std::string list;
  for (const auto extent : axes)
    list += cat(list.empty() ? "" : ", ", extent);
  return cat('(', list, axes.size() == 1 ? ",)" : ")");
}

/// "'<f4'", from NumPy's letter for a kind of number.
inline std::string scalarDescr(char kind, unsigned size) {
  return cat(size == 1 ? "'|" : "'<", kind, size, '\'');
}

} // namespace brcc::npy
