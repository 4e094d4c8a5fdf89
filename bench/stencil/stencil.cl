kernel void stencil(global const float *grid, int side, global float *r) {
  int x = get_global_id(0), y = get_global_id(1), i = y * side + x;
  r[i] = 0.2f * (grid[i] + grid[x > 0 ? i - 1 : i] + grid[x + 1 < side ? i + 1 : i] +
                 grid[y > 0 ? i - side : i] + grid[y + 1 < side ? i + side : i]);
}
