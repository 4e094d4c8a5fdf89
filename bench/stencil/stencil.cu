#include "cuda.cuh"

// A thread for four neighbours in a row of `width` vectors.
static __global__ void stencil(const float4 *__restrict__ grid, float4 *__restrict__ r, int width,
                               int height) {
  const int x = threadX(), y = threadY(), i = y * width + x;
  const float4 c = grid[i], up = grid[y > 0 ? i - width : i];
  const float4 down = grid[y + 1 < height ? i + width : i];
  const float left = x > 0 ? grid[i - 1].w : c.x, right = x + 1 < width ? grid[i + 1].x : c.w;
  r[i] = {0.2f * (c.x + left + c.y + up.x + down.x), 0.2f * (c.y + c.x + c.z + up.y + down.y),
          0.2f * (c.z + c.y + c.w + up.z + down.z), 0.2f * (c.w + c.z + right + up.w + down.w)};
}

void stencilCuda(const float *grid, float *r, int side) {
  launch(stencil, dim3(side / 4 / 64, side / 4), dim3(64, 4), (const float4 *)grid, (float4 *)r,
         side / 4, side);
}
