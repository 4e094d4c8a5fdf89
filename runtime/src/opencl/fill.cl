// Fills rows of bytes. A work-item takes one aligned chunk of 16 bytes, or the part of it that lies
// in its row. Elements start where the buffer does, so the chunks repeat after PERIOD of them.
__kernel void fill_rows(__global uint4 *chunks, __global const uint4 *pattern, ulong first,
                        ulong rowBytes, ulong rows, ulong rowStride, ulong planeStride) {
  const ulong start = first + get_global_id(1) * rowStride + get_global_id(2) * planeStride;
  const ulong end = start + rowBytes, chunk = start / 16 + get_global_id(0);
  if (get_global_id(1) >= rows)
    return;
  if (chunk * 16 >= start && chunk * 16 + 16 <= end) {
    chunks[chunk] = pattern[chunk % PERIOD];
    return;
  }
  __global const uchar *bytes = (__global const uchar *)(pattern + chunk % PERIOD);
  for (ulong at = chunk * 16 > start ? chunk * 16 : start; at < end && at / 16 == chunk; ++at)
    ((__global uchar *)chunks)[at] = bytes[at % 16];
}
