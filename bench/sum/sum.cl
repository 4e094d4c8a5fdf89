typedef float Item;
Item combine(Item a, Item b) { return a + b; }

kernel void rowSums(global const float *x, int side, global float *totals) {
  int row = get_global_id(0);
  float total = 0;
  for (int column = 0; column < side; column++)
    total += x[row * side + column];
  totals[row] = total;
}

kernel void columnSums(global const float *x, int side, global float *totals) {
  int column = get_global_id(0);
  float total = 0;
  for (int row = 0; row < side; row++)
    total += x[row * side + column];
  totals[column] = total;
}

float addLanes(float4 v) { return (v.x + v.y) + (v.z + v.w); }

// For GPUs: neighbouring work-items read neighbouring vectors, four loads in flight each.
kernel void sumStrided(global const float4 *restrict x, int count, global float *restrict totals) {
  local float partial[256];
  int lane = get_local_id(0), stride = get_global_size(0), i = get_global_id(0);
  float4 total = 0;
  for (; i + 3 * stride < count / 4; i += 4 * stride)
    total += (x[i] + x[i + stride]) + (x[i + 2 * stride] + x[i + 3 * stride]);
  for (; i < count / 4; i += stride)
    total += x[i];
  partial[lane] = addLanes(total);
  for (int step = 128; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step)
      partial[lane] += partial[lane + step];
  }
  if (lane == 0)
    totals[get_group_id(0)] = partial[0];
}

// For CPUs: each work-item walks a chunk of its own.
kernel void sumChunks(global const float16 *restrict x, int count, global float *restrict totals) {
  size_t length = count / 16 / get_global_size(0), first = get_global_id(0) * length;
  float16 even = 0, odd = 0;
  for (size_t i = first; i < first + length; i += 2) {
    even += x[i];
    odd += x[i + 1];
  }
  float8 total = (even + odd).lo + (even + odd).hi;
  totals[get_global_id(0)] = addLanes(total.lo + total.hi);
}
