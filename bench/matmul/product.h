#pragma once

/// The sizes of `batch` products, and how their row-major operands are stored.
struct Product {
  int rows, columns, depth;
  int batch = 1;
  bool flipA = false; ///< a[k][row] rather than a[row][k]
  bool flipB = false; ///< b[column][k] rather than b[k][column]
};
