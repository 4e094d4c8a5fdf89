#include "tasks.isph"

static task void slice(uniform float scale, const uniform float a[], const uniform float b[],
                       uniform float r[], uniform int count) {
  for (uniform int i = SLICE_BEGIN(count); i < SLICE_END(count); i += programCount)
    streaming_store(r + i, a[i + programIndex] + scale * b[i + programIndex]);
  memory_barrier();
}

export void triadIspc(uniform float scale, const uniform float a[], const uniform float b[],
                      uniform float r[], uniform int count) {
  launch[TASKS] slice(scale, a, b, r, count);
}
