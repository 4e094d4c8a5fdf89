#include "cuda.cuh"

constexpr int rows = 4;

static __global__ void matmul(const float *__restrict__ a, const float *__restrict__ b,
                              float *__restrict__ r, int side) {
  const int x = threadX(), y = threadY() * rows;
  float totals[rows] = {};
#pragma unroll 8
  for (int k = 0; k < side; k++)
    for (int i = 0; i < rows; i++)
      totals[i] += a[(y + i) * side + k] * b[k * side + x];
  for (int i = 0; i < rows; i++)
    r[(y + i) * side + x] = totals[i];
}

void matmulCuda(const float *a, const float *b, float *r, int side) {
  launch(matmul, dim3(side / 32, side / rows / 8), dim3(32, 8), a, b, r, side);
}
