// Moves elements of any type, each as WORDS values of type WORD.

typedef struct {
  WORD words[WORDS];
} Element;

__kernel void number(__global uint *indices, ulong count) {
  const ulong i = get_global_id(0);
  if (i < count)
    indices[i] = i;
}

__kernel void pick(__global const Element *from, ulong count, __global const uint *indices,
                   __global Element *to) {
  const ulong i = get_global_id(0);
  if (i < count)
    to[i] = from[indices[i]];
}

// Each run of 32 elements has a mask of those to keep, and the place for the first of them.
__kernel void keep_flagged(__global const Element *from, ulong count, __global const uint *masks,
                           __global const uint *starts, __global Element *to) {
  const ulong i = get_global_id(0);
  const uint bit = 1U << i % 32;
  if (i < count && (masks[i / 32] & bit) != 0)
    to[starts[i / 32] + popcount(masks[i / 32] & (bit - 1))] = from[i];
}
