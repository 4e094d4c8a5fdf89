#pragma once

#include <array>
#include <cstddef>

namespace brook::detail {

using Size3 = std::array<size_t, 3>;

/// The work-items of a dispatch, which are rounded up to whole groups.
struct Range {
  Size3 items;
  Size3 group;
};

} // namespace brook::detail
