void stencilOpenMp(const float *grid, float *r, int side) {
#pragma omp parallel for
  for (int y = 0; y < side; y++) {
    const float *row = grid + y * side;
    const float *up = y > 0 ? row - side : row, *down = y + 1 < side ? row + side : row;
    auto update = [=](int left, int x, int right) {
      r[y * side + x] = 0.2f * (row[x] + row[left] + row[right] + up[x] + down[x]);
    };
    update(0, 0, 1);
#pragma omp simd
    for (int x = 1; x < side - 1; x++)
      update(x - 1, x, x + 1);
    update(side - 2, side - 1, side - 1);
  }
}
