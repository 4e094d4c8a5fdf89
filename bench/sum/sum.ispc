#include "tasks.isph"

static inline uniform float addUp(const uniform float x[], uniform int count) {
  float even = 0, odd = 0;
  for (uniform int i = 0; i < count; i += 2 * programCount) {
    even += x[i + programIndex];
    odd += x[i + programCount + programIndex];
  }
  return reduce_add(even + odd);
}

static task void rows(const uniform float x[], uniform float totals[], uniform int height,
                      uniform int width) {
  for (uniform int row = SLICE_BEGIN(height); row < SLICE_END(height); row++)
    totals[row] = addUp(x + row * width, width);
}

export void sumIspc(const uniform float x[], uniform float total[], uniform int count) {
  uniform float partial[TASKS];
  launch[TASKS] rows(x, partial, TASKS, count / TASKS);
  sync;
  total[0] = addUp(partial, TASKS);
}

export void rowSumsIspc(const uniform float x[], uniform float totals[], uniform int side) {
  launch[TASKS] rows(x, totals, side, side);
}

static void addRows(const uniform float x[], uniform float totals[], uniform int height,
                    uniform int width) {
  foreach (i = 0 ... width)
    totals[i] = 0;
  for (uniform int row = 0; row < height; row += 4) {
    const uniform float *uniform top = x + row * width;
    foreach (i = 0 ... width)
      totals[i] += (top[i] + top[i + width]) + (top[i + 2 * width] + top[i + 3 * width]);
  }
}

static task void band(const uniform float x[], uniform float partial[], uniform int side) {
  addRows(x + SLICE_BEGIN(side) * side, partial + taskIndex * side, side / TASKS, side);
}

export void columnSumsIspc(const uniform float x[], uniform float totals[], uniform int side) {
  uniform float *uniform partial = uniform new uniform float[TASKS * side];
  launch[TASKS] band(x, partial, side);
  sync;
  addRows(partial, totals, TASKS, side);
  delete[] partial;
}
