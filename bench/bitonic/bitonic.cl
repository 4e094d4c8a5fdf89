kernel void bitonic(int size, int distance, global const int *keys, global int *r) {
  int i = get_global_id(0), mine = keys[i], other = keys[i ^ distance];
  r[i] = ((i & size) == 0) == ((i & distance) == 0) ? min(mine, other) : max(mine, other);
}
