// The reference back end: host memory and the kernels' plain C++, on the calling thread.
#pragma once

#include "base/backend.h"

namespace brook::detail {

inline constexpr const char *referenceName = "the reference back end";

/// It is never destroyed.
Backend &referenceBackend();

struct HostBuffer final : Buffer {
  HostBuffer(Backend &backend, Word size);
  ~HostBuffer() override;

  std::byte *const data;
};

/// The start of the buffer of a region on the reference back end.
inline std::byte *hostData(const Region &region) {
  return static_cast<const HostBuffer &>(*region.buffer).data;
}

inline std::byte *hostElement(const Region &region, const Shape &position) {
  return hostData(region) + elementAt(region.view, position) * region.elementSize;
}

} // namespace brook::detail
