#include <cstdint>

// Channels do not mix, so a row is just bytes whose neighbours lie four apart.
void blurOpenMp(const uint8_t *image, uint8_t *r, int side) {
  const int width = side * 4;
#pragma omp parallel for
  for (int y = 0; y < side; y++) {
    const uint8_t *row = image + y * width;
    const uint8_t *up = y > 0 ? row - width : row, *down = y + 1 < side ? row + width : row;
    uint8_t *out = r + y * width;
    auto column = [=](int i) { return up[i] + row[i] + down[i]; };
    auto update = [=](int left, int i, int right) {
      out[i] = static_cast<uint16_t>(column(left) + column(i) + column(right)) / 9;
    };
    for (int i = 0; i < 4; i++) {
      update(i, i, i + 4);
      update(width - 8 + i, width - 4 + i, width - 4 + i);
    }
    const int end = width - 4;
#pragma omp simd
    for (int i = 4; i < end; i++)
      update(i - 4, i, i + 4);
  }
}
