// One point of the set, in what C++, CUDA and OpenCL C share. Each defines FUNCTION first.
FUNCTION int escape(int column, int row, float step, int limit) {
  float cx = column * step - 2, cy = row * step - 1.25f, x = 0, y = 0;
  int i = 0;
  while (i < limit && x * x + y * y <= 4) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    i++;
  }
  return i;
}
