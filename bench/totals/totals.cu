#include "thrust.cuh"

#include <cub/device/device_reduce.cuh>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/reduce.h>

template <class T, class Total> void librarySumCub(const T *x, Total *total, int count) {
  runCub([&](void *storage, size_t &bytes) {
    return cub::DeviceReduce::Sum(storage, bytes, x, total, count);
  });
}
template void librarySumCub(const float *, float *, int);
template void librarySumCub(const unsigned char *, unsigned long *, int);

void minimumCub(const float *x, float *least, int count) {
  runCub([&](void *storage, size_t &bytes) {
    return cub::DeviceReduce::Min(storage, bytes, x, least, count);
  });
}

void maximumCub(const double *x, double *largest, int count) {
  runCub([&](void *storage, size_t &bytes) {
    return cub::DeviceReduce::Max(storage, bytes, x, largest, count);
  });
}

void fillThrust(float *x, float value, int count) {
  thrust::fill(thrustPolicy(), x, x + count, value);
}

// The rest return their result to the host. The second argument is room on the device.
int argmaxCub(const float *x, void *pair, int count) {
  auto *best = static_cast<cub::KeyValuePair<int, float> *>(pair);
  runCub([&](void *storage, size_t &bytes) {
    return cub::DeviceReduce::ArgMax(storage, bytes, x, best, count);
  });
  return fetched(best).key;
}

int argmaxThrust(const float *x, void *, int count) {
  return thrust::max_element(thrustPolicy(), x, x + count) - x;
}

float hostSumCub(const float *x, void *total, int count) {
  librarySumCub(x, static_cast<float *>(total), count);
  return fetched(static_cast<float *>(total));
}

float hostSumThrust(const float *x, void *, int count) {
  return thrust::reduce(thrustPolicy(), x, x + count);
}
