#include "cuda.cuh"

#include <cub/device/device_histogram.cuh>

void histogramCuda(const unsigned char *bytes, unsigned *bins, int count) {
  runCub([&](void *storage, size_t &size) {
    return cub::DeviceHistogram::HistogramEven(storage, size, bytes, bins, 257, 0, 256, count);
  });
}
