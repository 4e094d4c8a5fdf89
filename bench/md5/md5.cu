#include "cuda.cuh"

#include <cstdint>

#define FUNCTION static __device__
#include "digest.h"

static __global__ void md5(const uint4 *__restrict__ messages, uint4 *__restrict__ digests) {
  const uint4 message = messages[threadX()];
  const Words digest = digestOf({message.x, message.y, message.z, message.w});
  digests[threadX()] = {digest.a, digest.b, digest.c, digest.d};
}

void md5Cuda(const uint32_t *messages, uint32_t *digests, int count) {
  launchEach(md5, count, (const uint4 *)messages, (uint4 *)digests);
}
