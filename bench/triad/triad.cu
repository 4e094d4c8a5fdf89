#include "cuda.cuh"

static __global__ void triad(float scale, const float4 *__restrict__ as,
                             const float4 *__restrict__ bs, float4 *__restrict__ r) {
  const float4 a = as[threadX()], b = bs[threadX()];
  r[threadX()] = {a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z, a.w + scale * b.w};
}

void triadCuda(float scale, const float *a, const float *b, float *r, int count) {
  launchEach(triad, count / 4, scale, (const float4 *)a, (const float4 *)b, (float4 *)r);
}
