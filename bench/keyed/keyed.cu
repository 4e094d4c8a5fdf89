#include "thrust.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/binary_search.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

// Like the others, it tells the host the number of runs.
template <class T>
void reduceByKeyCub(const int *keys, const T *values, int *firsts, T *totals, int *runs,
                    int count) {
  runCub([&](void *storage, size_t &bytes) {
    return cub::DeviceReduce::ReduceByKey(storage, bytes, keys, firsts, values, totals, runs,
                                          thrust::plus<T>(), count);
  });
  fetched(runs);
}

template <class T>
void reduceByKeyThrust(const int *keys, const T *values, int *firsts, T *totals, int *, int count) {
  thrust::reduce_by_key(thrustPolicy(), keys, keys + count, values, firsts, totals);
}

template <class T> void scanByKeyCub(const int *keys, const T *values, T *sums, int count) {
  runCub([&](void *storage, size_t &bytes) {
    return cub::DeviceScan::InclusiveSumByKey(storage, bytes, keys, values, sums, count);
  });
}

template <class T> void scanByKeyThrust(const int *keys, const T *values, T *sums, int count) {
  thrust::inclusive_scan_by_key(thrustPolicy(), keys, keys + count, values, sums);
}

#define INSTANTIATE(T)                                                                             \
  template void reduceByKeyCub(const int *, const T *, int *, T *, int *, int);                    \
  template void reduceByKeyThrust(const int *, const T *, int *, T *, int *, int);                 \
  template void scanByKeyCub(const int *, const T *, T *, int);                                    \
  template void scanByKeyThrust(const int *, const T *, T *, int);
INSTANTIATE(float)
INSTANTIATE(double)

void lowerBoundThrust(const float *sorted, int length, const float *queries, int *indices,
                      int count) {
  thrust::lower_bound(thrustPolicy(), sorted, sorted + length, queries, queries + count, indices);
}
