#include "tasks.isph"

#define ROWS 4

static task void slice(const uniform float a[], const uniform float b[], uniform float r[],
                       uniform int side) {
  foreach (x = 0 ... side)
    for (uniform int y = SLICE_BEGIN(side); y < SLICE_END(side); y += ROWS) {
      float totals[ROWS] = {0, 0, 0, 0};
      for (uniform int k = 0; k < side; k++)
        for (uniform int i = 0; i < ROWS; i++)
          totals[i] += a[(y + i) * side + k] * b[k * side + x];
      for (uniform int i = 0; i < ROWS; i++)
        r[(y + i) * side + x] = totals[i];
    }
}

export void matmulIspc(const uniform float a[], const uniform float b[], uniform float r[],
                       uniform int side) {
  launch[TASKS] slice(a, b, r, side);
}
