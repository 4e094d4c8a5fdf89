#include "tasks.isph"

#define PARAMETERS                                                                                 \
  const uniform int start[], const uniform int column[], const uniform float value[],              \
      const uniform float x[], uniform float r[], uniform int rows

// The lanes share a row, so that only x needs a gather.
static task void slice(PARAMETERS) {
  for (uniform int row = SLICE_BEGIN(rows); row < SLICE_END(rows); row++) {
    float total = 0;
    foreach (i = start[row] ... start[row + 1])
      total += value[i] * x[column[i]];
    r[row] = reduce_add(total);
  }
}

export void spmvIspc(PARAMETERS) { launch[TASKS] slice(start, column, value, x, r, rows); }
