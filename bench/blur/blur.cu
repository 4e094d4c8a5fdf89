#include "cuda.cuh"

#include <cstdint>

constexpr int rowsPerThread = 4;

// A thread for four pixels of a column, which share their rows' sums.
static __global__ void blur(const uchar4 *__restrict__ image, uchar4 *__restrict__ r, int side) {
  const int x = threadX(), top = threadY() * rowsPerThread;
  uint4 sums[rowsPerThread + 2];
#pragma unroll
  for (int i = 0; i < rowsPerThread + 2; i++) {
    const uchar4 *row = image + min(max(top + i - 1, 0), side - 1) * side;
    const uchar4 a = row[max(x - 1, 0)], b = row[x], c = row[min(x + 1, side - 1)];
    sums[i] = make_uint4(a.x + b.x + c.x, a.y + b.y + c.y, a.z + b.z + c.z, a.w + b.w + c.w);
  }
#pragma unroll
  for (int i = 0; i < rowsPerThread; i++) {
    const uint4 a = sums[i], b = sums[i + 1], c = sums[i + 2];
    r[(top + i) * side + x] = make_uchar4((a.x + b.x + c.x) / 9, (a.y + b.y + c.y) / 9,
                                          (a.z + b.z + c.z) / 9, (a.w + b.w + c.w) / 9);
  }
}

void blurCuda(const uint8_t *image, uint8_t *r, int side) {
  launch(blur, dim3(side / 64, side / rowsPerThread / 4), dim3(64, 4), (const uchar4 *)image,
         (uchar4 *)r, side);
}
