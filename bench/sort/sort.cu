#include "cuda.cuh"

#include <cub/device/device_radix_sort.cuh>

void sortCuda(const unsigned *keys, unsigned *sorted, int count) {
  runCub([&](void *storage, size_t &bytes) {
    return cub::DeviceRadixSort::SortKeys(storage, bytes, keys, sorted, count);
  });
}

void sortPairsCuda(const unsigned *keys, const unsigned *values, unsigned *sortedKeys,
                   unsigned *sortedValues, int count) {
  runCub([&](void *storage, size_t &bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, sortedKeys, values, sortedValues,
                                           count);
  });
}
