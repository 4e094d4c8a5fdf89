#include "tasks.isph"

// A point that has escaped goes on, unmasked, but never comes back.
static task void slice(uniform float step, uniform int limit, uniform int turns[],
                       uniform int side) {
  for (uniform int row = SLICE_BEGIN(side); row < SLICE_END(side); row++)
    foreach (column = 0 ... side) {
      float cx = column * step - 2, cy = row * step - 1.25f, x = 0, y = 0;
      int count = 0;
      for (uniform int i = 0; i < limit; i++) {
        bool inside = x * x + y * y <= 4;
        if (!any(inside))
          break;
        count += select(inside, 1, 0);
        float next = x * x + (cx - y * y);
        y = 2 * x * y + cy;
        x = next;
      }
      turns[row * side + column] = count;
    }
}

export void mandelbrotIspc(uniform float step, uniform int limit, uniform int turns[],
                           uniform int side) {
  launch[TASKS] slice(step, limit, turns, side);
}
