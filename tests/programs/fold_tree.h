// The tree of a reduction into blocks, in plain C++.
#pragma once

#include "compare.h"

struct Case {
  const char *name;
  /// Of the input and of a block, x first.
  int shape[3], block[3];
  /// The input is a view with so many elements on each side of its rows.
  int margin;
};

/// Folds `count` values from `first`: the largest power of two below the count, and then the rest.
template <class At, class Combine> auto tree(int first, int count, At at, Combine combine) {
  if (count == 1)
    return at(first);
  int half = 1;
  while (2 * half < count)
    half *= 2;
  return combine(tree(first, half, at, combine), tree(first + half, count - half, at, combine));
}

template <class T, class Make, class Combine>
void checkFold(const Case &c, void (*reduction)(brook::stream, brook::stream &), Make make,
               Combine combine) {
  const int width = c.shape[0], height = c.shape[1], pitch = width + 2 * c.margin;
  const int across = width / c.block[0], down = height / c.block[1];
  brook::stream whole = brook::stream::create<T>(c.shape[2], height, pitch),
                results = brook::stream::create<T>(c.shape[2] / c.block[2], down, across);
  const std::vector<T> data = fill<T>(whole, [&](int) { return T(make()); });
  reduction(whole.domain(int3(c.margin, 0, 0), int3(c.margin + width, height, c.shape[2])),
            results);

  // A block that spans whole rows is one run.
  const int run = c.block[0] * (across == 1 ? c.block[1] : 1), rows = across == 1 ? 1 : c.block[1];
  compare<T>(c.name, results, [&](int result) {
    auto layer = [&](int z) {
      auto row = [&](int y) {
        auto element = [&](int x) {
          return data[(z * height + y + x / width) * pitch + x % width + c.margin];
        };
        return tree(result % across * c.block[0], run, element, combine);
      };
      return tree(result / across % down * c.block[1], rows, row, combine);
    };
    return tree(result / across / down * c.block[2], c.block[2], layer, combine);
  });
}
