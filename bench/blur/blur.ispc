#include "tasks.isph"

// A pixel is one word. Its even and its odd bytes are summed as two pairs of 16-bit numbers.
#define ADD(pixel) (even += (pixel) & 0xff00ff, odd += ((pixel) >> 8) & 0xff00ff)
#define ADD_ROW(row) (ADD(row[left]), ADD(row[x]), ADD(row[right]))

// 7282 / 65536 is close enough to a ninth for every sum of nine bytes.
static inline uint32 ninths(uint32 pair) {
  return (((pair & 0xffff) * 7282) >> 16) | (((pair >> 16) * 7282) & 0xff0000);
}

static inline uint32 average(const uniform uint32 up[], const uniform uint32 row[],
                             const uniform uint32 down[], int left, int x, int right) {
  uint32 even = 0, odd = 0;
  ADD_ROW(up);
  ADD_ROW(row);
  ADD_ROW(down);
  return ninths(even) | (ninths(odd) << 8);
}

static task void slice(const uniform uint32 image[], uniform uint32 r[], uniform int side) {
  for (uniform int y = SLICE_BEGIN(side); y < SLICE_END(side); y++) {
    const uniform uint32 *uniform row = image + y * side;
    const uniform uint32 *uniform up = y > 0 ? row - side : row;
    const uniform uint32 *uniform down = y + 1 < side ? row + side : row;
    for (uniform int first = 0; first < side; first += programCount) {
      int x = first + programIndex;
      if (first > 0 && first + programCount < side)
        r[y * side + x] = average(up, row, down, x - 1, x, x + 1);
      else
        r[y * side + x] = average(up, row, down, max(x - 1, 0), x, min(x + 1, side - 1));
    }
  }
}

export void blurIspc(const uniform uint32 image[], uniform uint32 r[], uniform int side) {
  launch[TASKS] slice(image, r, side);
}
