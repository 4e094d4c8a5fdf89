kernel void spmv(global const int *start, global const int *column, global const float *value,
                 global const float *x, global float *r) {
  r[get_global_id(0)] = rowProduct(start, column, value, x, get_global_id(0));
}
