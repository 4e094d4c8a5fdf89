#include "cuda.cuh"

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_reduce.cuh>

void sumCuda(const float *x, float *total, int count) {
  runCub([&](void *storage, size_t &bytes) {
    return cub::DeviceReduce::Sum(storage, bytes, x, total, count);
  });
}

// A block for each row of `width` vectors.
static __global__ void rowSums(const float4 *__restrict__ x, float *__restrict__ totals,
                               int width) {
  using Reduce = cub::BlockReduce<float, blockSize>;
  __shared__ Reduce::TempStorage storage;
  float total = 0;
#pragma unroll 4
  for (int i = threadIdx.x; i < width; i += blockSize) {
    const float4 v = x[blockIdx.x * width + i];
    total += (v.x + v.y) + (v.z + v.w);
  }
  total = Reduce(storage).Sum(total);
  if (threadIdx.x == 0)
    totals[blockIdx.x] = total;
}

void rowSumsCuda(const float *x, float *totals, int side) {
  launch(rowSums, side, blockSize, (const float4 *)x, totals, side / 4);
}

// A thread for four columns of one band of `rows` rows.
static __global__ void bandSums(const float4 *__restrict__ x, float4 *__restrict__ totals,
                                int width, int rows) {
  float4 total = {};
#pragma unroll 8
  for (int row = 0; row < rows; row++) {
    const float4 v = x[(blockIdx.y * rows + row) * width + threadX()];
    total = {total.x + v.x, total.y + v.y, total.z + v.z, total.w + v.w};
  }
  totals[blockIdx.y * width + threadX()] = total;
}

void columnSumsCuda(const float *x, float *totals, int side) {
  const int bands = 64, width = side / 4;
  auto *partial = (float4 *)temporary(bands * side * sizeof(float));
  launch(bandSums, dim3(width / blockSize, bands), blockSize, (const float4 *)x, partial, width,
         side / bands);
  launch(bandSums, width / 32, 32, partial, (float4 *)totals, width, bands);
}
