kernel void mandelbrot(float step, int limit, global int *turns) {
  int x = get_global_id(0), y = get_global_id(1);
  turns[y * get_global_size(0) + x] = escape(x, y, step, limit);
}
