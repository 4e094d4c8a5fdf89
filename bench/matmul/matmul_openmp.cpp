#include <algorithm>

// Walks along the rows of b, adding each to four rows of the result.
void matmulOpenMp(const float *a, const float *b, float *r, int side) {
  constexpr int rows = 4;
#pragma omp parallel for
  for (int y = 0; y < side; y += rows) {
    float *out = r + y * side;
    std::fill_n(out, rows * side, 0);
    for (int k = 0; k < side; k++) {
      const float *column = a + y * side + k, *row = b + k * side;
      const float a0 = column[0], a1 = column[side], a2 = column[2 * side], a3 = column[3 * side];
#pragma omp simd
      for (int x = 0; x < side; x++) {
        const float value = row[x];
        out[x] += a0 * value;
        out[x + side] += a1 * value;
        out[x + 2 * side] += a2 * value;
        out[x + 3 * side] += a3 * value;
      }
    }
  }
}
