// One row, in what C++, CUDA and OpenCL C share. Each defines FUNCTION and GLOBAL first.
FUNCTION float rowProduct(GLOBAL const int *start, GLOBAL const int *column,
                          GLOBAL const float *value, GLOBAL const float *x, int row) {
  float total = 0;
  for (int i = start[row], end = start[row + 1]; i < end; i++)
    total += value[i] * x[column[i]];
  return total;
}
