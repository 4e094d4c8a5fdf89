#include "base/backend.h"

#include "base/error.h"

#include <algorithm>

namespace brook::detail {

Launch KeyedFold::asLaunch() const {
  const Shape shape = pairs.values.view.extent;
  return {operation, {shape, {}, shape}, {2, {pairs.values, nullptr}}, shape, Scan{}};
}

Word bytesFor(const Shape &shape, unsigned elementSize) {
  Word bytes = elementSize;
  for (const Word extent : shape)
    if (__builtin_mul_overflow(bytes, extent, &bytes) || bytes >> 62 != 0)
      fail("its size does not fit in memory addresses");
  return std::max<Word>(bytes, elementSize);
}

Region allocateRegion(Backend &backend, const Shape &shape, unsigned elementSize) {
  return {backend.allocate(bytesFor(shape, elementSize)), denseView(shape), elementSize};
}

Region zeroedRegion(Backend &backend, const Shape &shape, unsigned elementSize) {
  Region region = allocateRegion(backend, shape, elementSize);
  if (!region.buffer->startedZeroed && region.bytes() != 0)
    backend.zero(*region.buffer, region.bytes());
  return region;
}

Region uploadedRegion(Backend &backend, const Shape &shape, unsigned elementSize,
                      const void *data) {
  Region region = allocateRegion(backend, shape, elementSize);
  if (region.bytes() != 0)
    backend.upload(region, data);
  return region;
}

Bytes downloaded(const Region &region) {
  Bytes bytes(region.bytes());
  if (!bytes.empty())
    region.backend().download(region, bytes.data(), Wait::Yes);
  return bytes;
}

void copyRegion(const Region &destination, const Region &source) {
  Backend &backend = destination.backend();
  if (source.bytes() == 0)
    return;
  if (&backend != &source.backend())
    backend.upload(destination, downloaded(source).data());
  else if (destination.buffer == source.buffer)
    backend.copy(destination, cloneRegion(backend, source));
  else
    backend.copy(destination, source);
}

Region cloneRegion(Backend &backend, const Region &source) {
  Region clone = allocateRegion(backend, source.view.extent, source.elementSize);
  copyRegion(clone, source);
  return clone;
}

Region denseOn(Backend &backend, const Region &region) {
  return &region.backend() == &backend && startsDenseBuffer(region.view)
             ? region
             : cloneRegion(backend, region);
}

} // namespace brook::detail
