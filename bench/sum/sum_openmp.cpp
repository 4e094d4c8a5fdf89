#include <algorithm>
#include <numeric>

namespace {

/// Separate sums for 32 lanes hide the latency of an addition.
float addUp(const float *x, int count) {
  float lanes[32] = {};
  for (const float *end = x + count; x < end; x += 32)
#pragma omp simd
    for (int lane = 0; lane < 32; lane++)
      lanes[lane] += x[lane];
  return std::reduce(lanes, lanes + 32);
}

} // namespace

void sumOpenMp(const float *x, float *total, int count) {
  constexpr int chunk = 1 << 16;
  float sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < count; i += chunk)
    sum += addUp(x + i, chunk);
  *total = sum;
}

void rowSumsOpenMp(const float *x, float *totals, int side) {
#pragma omp parallel for
  for (int row = 0; row < side; row++)
    totals[row] = addUp(x + row * side, side);
}

void columnSumsOpenMp(const float *x, float *totals, int side) {
  std::fill_n(totals, side, 0);
#pragma omp parallel for reduction(+ : totals[ : side])
  for (int row = 0; row < side; row += 4) {
    const float *top = x + row * side;
#pragma omp simd
    for (int i = 0; i < side; i++)
      totals[i] += (top[i] + top[i + side]) + (top[i + 2 * side] + top[i + 3 * side]);
  }
}
