// Turns each run of 32 flags into a mask of bits, and counts them.

__kernel void pack_flags(__global const KEY *flags, ulong count, __global uint *masks,
                         __global uint *counts) {
  const ulong run = get_global_id(0), first = run * 32;
  if (first >= count)
    return;
  uint mask = 0;
  // Minus zero is zero too.
  for (uint i = 0; i < min(count - first, 32UL); ++i)
    mask |= (uint)((KEY)(flags[first + i] << REAL) != 0) << i;
  masks[run] = mask;
  counts[run] = popcount(mask);
}
