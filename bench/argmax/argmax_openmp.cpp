#include "entry.h"

#include <algorithm>
#include <vector>

namespace {

/// Finds each block's largest value in vector lanes, and looks for its place only if it is a
/// record.
Entry search(const Entry *x, int count) {
  Entry best = x[0];
  for (const Entry *end = x + count; x < end; x += 256) {
    float largest = best.value;
#pragma omp simd reduction(max : largest)
    for (int i = 0; i < 256; i++)
      largest = x[i].value > largest ? x[i].value : largest;
    if (largest > best.value)
      best = *std::ranges::find(x, x + 256, largest, &Entry::value);
  }
  return best;
}

} // namespace

void argmaxOpenMp(const Entry *x, Entry *best, int count) {
  constexpr int parts = 256;
  std::vector<Entry> partial(parts);
#pragma omp parallel for
  for (int part = 0; part < parts; part++)
    partial[part] = search(x + part * (count / parts), count / parts);
  *best = search(partial.data(), parts);
}
