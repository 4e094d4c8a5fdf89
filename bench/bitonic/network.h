#pragma once

/// Calls pass(size, distance, from, to) for each pass of a bitonic sort. The first reads `keys`,
/// the last writes `sorted`, and the others go back and forth between that and `scratch`.
template <class Keys, class Pass>
void forEachPass(int count, const Keys *keys, Keys *scratch, Keys *sorted, Pass pass) {
  const int levels = __builtin_ctz(count);
  int left = levels * (levels + 1) / 2;
  for (int size = 2; size <= count; size *= 2)
    for (int distance = size / 2; distance > 0; distance /= 2) {
      Keys *to = --left % 2 ? scratch : sorted;
      pass(size, distance, keys, to);
      keys = to;
    }
}
