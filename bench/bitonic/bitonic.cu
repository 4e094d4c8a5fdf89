#include "cuda.cuh"
#include "network.h"

// A thread for four keys, whose partners are one vector too.
static __global__ void pass(int size, int distance, const int4 *__restrict__ keys,
                            int4 *__restrict__ r) {
  const int4 mine = keys[threadX()];
  const int4 other = distance == 1   ? int4{mine.y, mine.x, mine.w, mine.z}
                     : distance == 2 ? int4{mine.z, mine.w, mine.x, mine.y}
                                     : keys[threadX() ^ (distance / 4)];
  auto keep = [=](int lane, int a, int b) {
    const int i = 4 * threadX() + lane;
    return ((i & size) == 0) == ((i & distance) == 0) ? min(a, b) : max(a, b);
  };
  r[threadX()] = {keep(0, mine.x, other.x), keep(1, mine.y, other.y), keep(2, mine.z, other.z),
                  keep(3, mine.w, other.w)};
}

void bitonicCuda(const int *keys, int *scratch, int *sorted, int count) {
  forEachPass(count, keys, scratch, sorted, [&](int size, int distance, const int *from, int *to) {
    launchEach(pass, count / 4, size, distance, (const int4 *)from, (int4 *)to);
  });
}
