// Fixed OpenCL C for 16 elements at once, in sections like those of library.cl.

//: lane_index
#ifdef BROOK_WIDE
typedef long16 brook_index16;
#define convert_brook_index16 convert_long16
#else
typedef int16 brook_index16;
#define convert_brook_index16 convert_int16
#endif

//: any_lane
static bool brook_any_lane(int16 mask) {
  int8 eight = mask.lo | mask.hi;
#ifdef __AVX__
  return __builtin_ia32_movmskps256(as_float8(eight)) != 0;
#else
  int4 four = eight.lo | eight.hi;
  return (four.x | four.y | four.z | four.w) != 0;
#endif
}

//: permute
static __attribute__((always_inline)) int16 brook_permute(int16 values, int16 lanes) {
#ifdef __AVX2__
  int16 low = (int16)(__builtin_ia32_permvarsi256(values.lo, lanes.lo), __builtin_ia32_permvarsi256(values.lo, lanes.hi));
  int16 high = (int16)(__builtin_ia32_permvarsi256(values.hi, lanes.lo), __builtin_ia32_permvarsi256(values.hi, lanes.hi));
  return lanes << 28 ? high : low;
#else
  return shuffle(values, as_uint16(lanes));
#endif
}

//: gather
//+ lane_index
static __attribute__(($inlining)) $T $name($space const $S *p, brook_index16 i) {
  return ($T)(p[i.s0], p[i.s1], p[i.s2], p[i.s3], p[i.s4], p[i.s5], p[i.s6], p[i.s7],
      p[i.s8], p[i.s9], p[i.sa], p[i.sb], p[i.sc], p[i.sd], p[i.se], p[i.sf]);
}

//: scatter
//+ lane_index
static __attribute__(($inlining)) void $name($space $S *p, brook_index16 offsets, $T values, int16 mask) {
  brook_index offset[16];
  $S value[16];
  int live[16];
  vstore16(offsets, 0, offset);
  vstore16(values, 0, value);
  vstore16(mask, 0, live);
  for (int lane = 0; lane < 16; ++lane) {
    if (live[lane]) {
      p[offset[lane]] = value[lane];
    }
  }
}

//: lane_numbers
//+ lane_index
#define brook_lanes ((brook_index16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

//: shuffle
//+ cpu
static __attribute__((always_inline)) $T $name($T a, $T b) {
#ifdef BROOK_CPU
  return __builtin_shufflevector(a, b, $sources);
#else
  return ($T)($components);
#endif
}

//: vectors
//+ cpu
// Clang's own operations, which stay whole vectors where a CPU driver's library splits them.
#ifdef BROOK_CPU
#define brook_convert(T, value) __builtin_convertvector(value, T)
#define brook_load(space, T, i, p) ({ typedef T __attribute__((aligned(1))) Loose; ((space const Loose *)(p))[i]; })
#define brook_store(space, T, value, i, p) ({ typedef T __attribute__((aligned(1))) Loose; ((space Loose *)(p))[i] = (value); })
#else
#define brook_convert(T, value) convert_##T(value)
#define brook_load(space, T, i, p) vload16(i, p)
#define brook_store(space, T, value, i, p) vstore16(value, i, p)
#endif

//: elementwise
//+ cpu
// A driver passes wide vectors to its own library through memory, which makes a build much slower.
#ifdef BROOK_CPU
#if __has_builtin(__builtin_elementwise_$builtin)
#define $name __builtin_elementwise_$builtin
#endif
#endif
#ifndef $name
#define $name $standard
#endif

//: fma_lanes
static __attribute__((always_inline)) float16 brook_fma_lanes(float16 a, float16 b, float16 c) {
#ifdef __FMA__
  return (float16)(__builtin_ia32_vfmaddps256(a.lo, b.lo, c.lo), __builtin_ia32_vfmaddps256(a.hi, b.hi, c.hi));
#else
  return fma(a, b, c);
#endif
}

//: fma_double_lanes
//+ double
static __attribute__((always_inline)) double16 brook_fma_double_lanes(double16 a, double16 b, double16 c) {
#ifdef __FMA__
  return (double16)(
      __builtin_ia32_vfmaddpd256(a.lo.lo, b.lo.lo, c.lo.lo), __builtin_ia32_vfmaddpd256(a.lo.hi, b.lo.hi, c.lo.hi),
      __builtin_ia32_vfmaddpd256(a.hi.lo, b.hi.lo, c.hi.lo), __builtin_ia32_vfmaddpd256(a.hi.hi, b.hi.hi, c.hi.hi));
#else
  return fma(a, b, c);
#endif
}

//: prefetch
//+ cpu
// The sum is of integers, since it may lie outside the buffer.
#ifdef BROOK_CPU
#define brook_prefetch(p, bytes) __builtin_prefetch((global const char *)((size_t)(p) + (bytes)))
#else
#define brook_prefetch(p, bytes)
#endif

//: streaming
//+ vectors
// A store that bypasses the cache saves reading the line first, if the output would not fit anyway.
#if defined(BROOK_CPU) && defined(__x86_64__)
#define brook_stream(space, T, value, i, p) __builtin_nontemporal_store((T)(value), (space T *)(p) + i)
#define brook_end_streaming() __builtin_ia32_sfence()
#else
#define brook_stream brook_store
#define brook_end_streaming()
#endif

//: truncate_lanes
//+ vectors
static __attribute__((always_inline)) int16 $name(float16 x) {
  int16 inside = brook_convert(int16, x > -0x1p31f && x < 0x1p31f ? x : 0.0f);
  return x >= 0x1p31f ? INT_MAX : x <= -0x1p31f ? INT_MIN : inside;
}
