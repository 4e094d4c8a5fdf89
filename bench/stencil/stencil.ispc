#include "tasks.isph"

static task void slice(const uniform float grid[], uniform float r[], uniform int side) {
  for (uniform int y = SLICE_BEGIN(side); y < SLICE_END(side); y++) {
    const uniform float *uniform row = grid + y * side;
    const uniform float *uniform up = y > 0 ? row - side : row;
    const uniform float *uniform down = y + 1 < side ? row + side : row;
    for (uniform int first = 0; first < side; first += programCount) {
      int x = first + programIndex;
      float left, right;
      if (first > 0 && first + programCount < side) {
        left = row[x - 1];
        right = row[x + 1];
      } else {
        left = row[max(x - 1, 0)];
        right = row[min(x + 1, side - 1)];
      }
      streaming_store(r + y * side + first, 0.2f * (row[x] + left + right + up[x] + down[x]));
    }
  }
  memory_barrier();
}

export void stencilIspc(const uniform float grid[], uniform float r[], uniform int side) {
  launch[TASKS] slice(grid, r, side);
}
