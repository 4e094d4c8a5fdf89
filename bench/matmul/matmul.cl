kernel void matmul(int side, global const float *a, global const float *b, global float *r) {
  int x = get_global_id(0), y = get_global_id(1);
  float total = 0;
  for (int k = 0; k < side; k++)
    total += a[y * side + k] * b[k * side + x];
  r[y * side + x] = total;
}
