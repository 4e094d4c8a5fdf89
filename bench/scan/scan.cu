#include "cuda.cuh"

#include <cub/device/device_scan.cuh>

void scanCuda(const float *x, float *sums, int count) {
  runCub([&](void *storage, size_t &bytes) {
    return cub::DeviceScan::InclusiveSum(storage, bytes, x, sums, count);
  });
}
