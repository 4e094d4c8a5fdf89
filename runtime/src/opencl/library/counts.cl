// An exclusive scan of counts. Sums saturate, so that the host can tell an overflow.

__kernel void sum_chunks(__global const uint *counts, __global uint *sums, ulong count,
                         ulong chunk) {
  const ulong start = get_global_id(0) * chunk;
  if (start >= count)
    return;
  uint sum = 0;
  for (ulong i = start; i < min(start + chunk, count); ++i)
    sum = add_sat(sum, counts[i]);
  sums[get_global_id(0)] = sum;
}

__kernel void scan_chunks(__global uint *counts, __global const uint *starts, ulong count,
                          ulong chunk) {
  const ulong start = get_global_id(0) * chunk;
  if (start >= count)
    return;
  uint sum = start == 0 ? 0 : starts[get_global_id(0)];
  for (ulong i = start; i < min(start + chunk, count); ++i) {
    const uint own = counts[i];
    counts[i] = sum;
    sum = add_sat(sum, own);
  }
}
