// Folds neighbours first, so the elements keep their order.
kernel void fold(global const Item *input, int count, global Item *output) {
  local Item items[256];
  int i = get_global_id(0), lane = get_local_id(0);
  if (i < count)
    items[lane] = input[i];
  for (int step = 1; step < 256; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((lane & (2 * step - 1)) == 0 && i + step < count)
      items[lane] = combine(items[lane], items[lane + step]);
  }
  if (lane == 0)
    output[get_group_id(0)] = items[0];
}
