kernel void triad(float scale, global const float *a, global const float *b, global float *r) {
  size_t i = get_global_id(0);
  r[i] = a[i] + scale * b[i];
}

kernel void triadWide(float scale, global const float4 *restrict a, global const float4 *restrict b,
                      global float4 *restrict r) {
  uint i = get_global_id(0);
  r[i] = a[i] + scale * b[i];
}

// On a CPU, a store that bypasses the cache saves reading the line first.
#if defined(__x86_64__) && defined(__clang__)
#define STORE(value, place) __builtin_nontemporal_store(value, place)
#else
#define STORE(value, place) (*(place) = (value))
#endif

kernel void triadChunks(float scale, global const float16 *restrict a,
                        global const float16 *restrict b, global float16 *restrict r) {
  size_t first = get_global_id(0) * 4096;
  for (size_t i = first; i < first + 4096; i++)
    STORE(a[i] + scale * b[i], r + i);
}
