kernel void blur(global const uchar4 *image, int side, global uchar4 *r) {
  int x = get_global_id(0), y = get_global_id(1);
  int4 total = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      total += convert_int4(image[clamp(y + dy, 0, side - 1) * side + clamp(x + dx, 0, side - 1)]);
  r[y * side + x] = convert_uchar4(total / 9);
}
