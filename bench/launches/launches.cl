kernel void increment(global const int *x, global int *r) {
  r[get_global_id(0)] = x[get_global_size(0) - 1 - get_global_id(0)] + 1;
}
