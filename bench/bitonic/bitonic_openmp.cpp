#include "network.h"

#include <algorithm>

namespace {

constexpr int lanes = 16;

/// The partners of 16 keys are 16 others in a row, in an order that `near` fixes.
template <int near> void pass(int size, int distance, const int *keys, int *r, int count) {
#pragma omp parallel for
  for (int first = 0; first < count; first += lanes) {
    const int *partners = keys + (first ^ (distance - near));
    int others[lanes];
#pragma GCC unroll 16
    for (int lane = 0; lane < lanes; lane++)
      others[lane] = partners[lane ^ near];
#pragma omp simd
    for (int lane = 0; lane < lanes; lane++) {
      const int i = first + lane, mine = keys[i], other = others[lane];
      const int low = std::min(mine, other), high = std::max(mine, other);
      r[i] = ((i & size) == 0) == ((i & distance) == 0) ? low : high;
    }
  }
}

} // namespace

void bitonicOpenMp(const int *keys, int *scratch, int *sorted, int count) {
  forEachPass(count, keys, scratch, sorted, [&](int size, int distance, const int *from, int *to) {
    constexpr decltype(&pass<0>) passes[] = {pass<1>, pass<2>, pass<4>, pass<8>, pass<0>};
    passes[std::min(__builtin_ctz(distance), 4)](size, distance, from, to, count);
  });
}
