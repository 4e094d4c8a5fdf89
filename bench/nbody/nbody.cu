#include "cuda.cuh"

static __global__ void nbody(float softening, const float4 *__restrict__ bodies,
                             float3 *__restrict__ pull, int count) {
  const float4 body = bodies[threadX()];
  float3 total = {};
#pragma unroll 8
  for (int i = 0; i < count; i++) {
    const float4 other = bodies[i];
    const float x = other.x - body.x, y = other.y - body.y, z = other.z - body.z;
    const float squared = x * x + y * y + z * z + softening;
    const float strength = other.w / (squared * sqrtf(squared));
    total = {total.x + x * strength, total.y + y * strength, total.z + z * strength};
  }
  pull[threadX()] = total;
}

void nbodyCuda(float softening, const float *bodies, float *pull, int count) {
  launch(nbody, count / 128, 128, softening, (const float4 *)bodies, (float3 *)pull, count);
}
