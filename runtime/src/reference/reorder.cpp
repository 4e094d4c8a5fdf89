#include "reference/reorder.h"

#include "base/profile.h"
#include "reference/backend.h"

#include <algorithm>
#include <compare>
#include <numeric>

namespace brook::detail {
namespace {

Region pickedFrom(const Region &source, const std::vector<unsigned> &indices) {
  if (!source.buffer)
    return {};
  const size_t size = source.elementSize;
  Region result = allocateRegion(source.backend(), rowOf(indices.size()), size);
  for (size_t i = 0; i < indices.size(); ++i)
    std::memcpy(hostData(result) + i * size, hostData(source) + indices[i] * size, size);
  return result;
}

} // namespace

Pairs sortOnHost(const Pairs &pairs, abi::Scalar keyType) {
  const profile::Span span({profile::Activity::Kernel, "sort"});
  std::vector<unsigned> order(countOf(pairs.keys.view));
  std::iota(order.begin(), order.end(), 0U);
  withScalarType(keyType, [&]<class T>(T) {
    const auto *keys = reinterpret_cast<const T *>(hostData(pairs.keys));
    std::ranges::stable_sort(order, [keys](unsigned a, unsigned b) {
      return std::is_lt(std::strong_order(keys[a], keys[b]));
    });
  });
  return {pickedFrom(pairs.keys, order), pickedFrom(pairs.values, order)};
}

Pairs compactOnHost(const Pairs &pairs, abi::Scalar keyType) {
  const profile::Span span({profile::Activity::Kernel, "compact"});
  std::vector<unsigned> kept;
  withScalarType(keyType, [&]<class T>(T zero) {
    const auto *flags = reinterpret_cast<const T *>(hostData(pairs.keys));
    for (Word i = 0; i < countOf(pairs.keys.view); ++i)
      if (flags[i] != zero)
        kept.push_back(i);
  });
  return {{}, pickedFrom(pairs.values, kept)};
}

} // namespace brook::detail
