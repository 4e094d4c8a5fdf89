// Fixed OpenCL C, in sections. A program holds only the sections that it uses.

//: prelude
// brcc decides which operations to fuse, so that every device gives the same bits.
#pragma OPENCL FP_CONTRACT OFF

#ifdef BROOK_WIDE
typedef long brook_index;
// NVIDIA's get_global_id wraps at 2^32.
#define brook_id() ((ulong)get_group_id(0) * get_local_size(0) + get_local_id(0))
#else
typedef int brook_index;
#define brook_id() get_global_id(0)
#endif

//: cpu
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define BROOK_CPU
#endif

//: double
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

//: lane_index
#ifdef BROOK_WIDE
typedef long16 brook_index16;
#define convert_brook_index16 convert_long16
#else
typedef int16 brook_index16;
#define convert_brook_index16 convert_int16
#endif

//: domain
typedef struct {
  ulong extent[4], origin[4], shape[4], chunk[2];
} brook_domain;

//: view
typedef struct {
  ulong offset, extent[4], stride[3], owners;
} brook_view;

//: offset
//+ view
static brook_index brook_offset(brook_view view, const brook_index at[4]) {
  return (brook_index)view.offset + at[0] + at[1] * (brook_index)view.stride[0] +
         at[2] * (brook_index)view.stride[1] + at[3] * (brook_index)view.stride[2];
}

//: input_view
//+ view
typedef struct {
  brook_view view;
  ulong whole[4], fraction[4];
} brook_input_view;

//: resize
//+ domain
//+ input_view
// i * extent / shape, without a division.
static brook_index brook_resized(brook_index i, ulong whole, ulong fraction, ulong extent, ulong shape) {
  brook_index at = i * (brook_index)whole;
  if (fraction == 0) {
    return at;
  }
  at += (brook_index)mul_hi((ulong)i, fraction);
#ifdef BROOK_WIDE
  at -= (long)((ulong)i * extent - (ulong)at * shape) < 0;
#endif
  return at;
}

static void brook_resize(brook_index to[4], const brook_index at[4], brook_input_view input, brook_domain domain) {
#pragma unroll
  for (int d = 0; d < 4; ++d) {
    to[d] = brook_resized(at[d], input.whole[d], input.fraction[d], input.view.extent[d], domain.shape[d]);
  }
}

//: shape
typedef struct {
  brook_index size_x, size_y, size_z, size_w, stride_y, stride_z, stride_w;
  ulong offset, owners;
} brook_shape;

//: shape_of
//+ view
//+ shape
static brook_shape brook_shape_of(brook_view v) {
  brook_shape shape = {v.extent[0], v.extent[1], v.extent[2], v.extent[3],
                       v.stride[0], v.stride[1], v.stride[2], v.offset, v.owners};
  return shape;
}

//: fold
//+ view
typedef struct {
  ulong count, length, chunk, parts, inner, team;
  brook_view input;
  ulong block[4], blocks[4];
} brook_fold;

//: add
static $T $name($T a, $T b) { return as_$T(as_$U(a) + as_$U(b)); }

//: subtract
static $T $name($T a, $T b) { return as_$T(as_$U(a) - as_$U(b)); }

//: multiply
static $T $name($T a, $T b) { return as_$T(as_$U(a) * as_$U(b)); }

//: negate
static $T $name($T a) { return as_$T(-as_$U(a)); }

//: divide
// Dividing by 0 or -1 is multiplying by it, which cannot trap.
static $T $name($T a, $T b) {
  $T quotient = a / (b == 0 || b == -1 ? ($T)1 : b);
  return b == 0 || b == -1 ? as_$T(as_$U(a) * as_$U(b)) : quotient;
}

//: modulo
static $T $name($T a, $T b) { return a % (b == 0 || b == -1 ? ($T)1 : b); }

//: divide_unsigned
static $T $name($T a, $T b) { return b == 0 ? ($T)0 : a / max(b, ($T)1); }

//: modulo_unsigned
static $T $name($T a, $T b) { return a % max(b, ($T)1); }

//: truncate
static $T $name($F x) { return convert_$T_sat(x == x ? x : ($F)0); }

//: truncate_to_index
//+ vectors
static $T $name($F x) {
#ifdef BROOK_WIDE
  return convert_long$N_sat(x == x ? x : ($F)0);
#elif $N + 0 == 16
  // Only a clamp or a test of range sees an index, and no stream here reaches these bounds.
  return brook_convert($T, x > ($F)2147483520 ? ($F)2147483520 : x >= ($F)-2147483520 ? x : x == x ? ($F)-2147483520 : ($F)0);
#else
  return convert_int$N_sat(x == x ? x : ($F)0);
#endif
}

//: clamp_straight
static brook_index $name($T i, brook_index size) { return max((brook_index)0, min((brook_index)i, size - 1)); }

//: clamp
//+ cpu
static brook_index $name($T i, brook_index size) {
#ifdef BROOK_CPU
  // A load need not wait for a predicted branch.
  if (__builtin_expect((ulong)i < (ulong)size, 1)) {
    return i;
  }
#endif
  return max((brook_index)0, min((brook_index)i, size - 1));
}

//: clamp_wide
static brook_index $name($T i, brook_index size) { return i <= 0 ? 0 : (ulong)i < (ulong)size ? (brook_index)i : size - 1; }

//: inside
static bool $name($T i, brook_index size) { return (ulong)i < (ulong)size; }

//: atomic_float
static float $name(volatile $space float *place, float value) {
  volatile $space uint *word = (volatile $space uint *)place;
  uint expected, found = atomic_or(word, 0u);
  do {
    expected = found;
    found = atomic_cmpxchg(word, expected, as_uint($update));
  } while (found != expected);
  return as_float(found);
}

//: log
// The words are laid out as brook/abi.h says.
typedef struct {
  volatile global uint *words;
  ulong element;
} brook_log;

static void brook_put(volatile global uint *to, ulong value) {
  to[0] = (uint)value;
  to[1] = (uint)(value >> 32);
}

//: report
//+ log
static void brook_report(brook_log reports, uint site, ulong a, ulong b, ulong c) {
  volatile global uint *record = reports.words + 8 + 12 * (site - reports.words[2]);
  uint earlier = atomic_inc(record);
  if (earlier == UINT_MAX) {
    atomic_inc(record + 1);
  }
  atomic_min((volatile global int *)record + 2, convert_int_sat((long)a));
  atomic_max((volatile global int *)record + 3, convert_int_sat((long)a));
  if (earlier == 0) {
    brook_put(record + 4, reports.element);
    brook_put(record + 6, a);
    brook_put(record + 8, b);
    brook_put(record + 10, c);
  }
}

//: claim
//+ report
//+ shape
static void brook_claim(brook_log reports, uint site, brook_shape shape, ulong at) {
  uint me = (uint)(reports.element % UINT_MAX) + 1;
  uint owner = atomic_cmpxchg(reports.words + shape.owners + shape.offset + at, 0u, me);
  if (owner != 0 && owner != me) {
    brook_report(reports, site, shape.offset + at, owner - 1, 0);
  }
}

//: print
//+ log
static void brook_print(brook_log reports, uint site, uint count, const ulong *values) {
  uint size = 3 + 2 * count, capacity = reports.words[4];
  // The first test keeps the counter from wrapping.
  uint start = atomic_or(reports.words + 5, 0u) > capacity ? capacity : atomic_add(reports.words + 5, size);
  if (start + size > capacity) {
    atomic_inc(reports.words + 6);
    return;
  }
  volatile global uint *line = reports.words + reports.words[3] + start;
  line[0] = site + 1;
  brook_put(line + 1, reports.element);
  for (uint i = 0; i < count; ++i) {
    brook_put(line + 3 + 2 * i, values[i]);
  }
}

//: packed_vector
typedef struct {
  $S $fields;
} $name;

//: pack_vector
static $P $name($T v) {
  $P packed = {$components};
  return packed;
}

//: unpack_vector
static $T $name($P v) { return ($T)($components); }

//: batch
// Adjacent elements, moved as whole words.
typedef union {
  $W words[$words];
  $M at[$count];
} $name;

static $name $name_load(global const $M *from) {
  $name batch;
#pragma unroll
  for (int i = 0; i < $words; ++i) {
    batch.words[i] = ((global const $W *)from)[i];
  }
  return batch;
}

static void $name_store(global $M *to, const $name *batch) {
#pragma unroll
  for (int i = 0; i < $words; ++i) {
    ((global $W *)to)[i] = batch->words[i];
  }
}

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

//: resize_lanes
//+ lane_index
//+ resize
static brook_index16 brook_resize_lanes(brook_index first, brook_input_view input, brook_domain domain) {
  brook_index at[16];
  for (int lane = 0; lane < 16; ++lane) {
    at[lane] = brook_resized(first + lane, input.whole[0], input.fraction[0], input.view.extent[0], domain.shape[0]);
  }
  return vload16(0, at);
}

//: vectors
//+ cpu
// Clang's own operations, which stay whole vectors where a CPU driver's library splits them.
#ifdef BROOK_CPU
#define brook_convert(T, value) __builtin_convertvector(value, T)
#define brook_load(T, i, p) ({ typedef T __attribute__((aligned(1))) Loose; ((global const Loose *)(p))[i]; })
#define brook_store(T, value, i, p) ({ typedef T __attribute__((aligned(1))) Loose; ((global Loose *)(p))[i] = (value); })
#else
#define brook_convert(T, value) convert_##T(value)
#define brook_load(T, i, p) vload16(i, p)
#define brook_store(T, value, i, p) vstore16(value, i, p)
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

//: streaming
//+ vectors
// A store that bypasses the cache saves reading the line first, if the output would not fit anyway.
#if defined(BROOK_CPU) && defined(__x86_64__)
#define brook_stream(T, value, i, p) __builtin_nontemporal_store((T)(value), (global T *)(p) + i)
#define brook_streams(domain, p) \
  (domain.extent[0] * domain.extent[1] * domain.extent[2] * sizeof *(p) >= 16 << 20 && (size_t)(p) % 128 == 0)
#define brook_end_streaming() __builtin_ia32_sfence()
#else
#define brook_stream brook_store
#define brook_streams(domain, p) false
#define brook_end_streaming()
#endif

//: truncate_lanes
//+ vectors
static __attribute__((always_inline)) int16 $name(float16 x) {
  int16 inside = brook_convert(int16, x > -0x1p31f && x < 0x1p31f ? x : 0.0f);
  return x >= 0x1p31f ? INT_MAX : x <= -0x1p31f ? INT_MIN : inside;
}

//: exponential
//+ vectors
// e^x = 2^n * e^r with |r| <= ln(2) / 2, by Taylor's series. It gives the same bits in lanes.
static __attribute__((always_inline)) $T $name($T x) {
#ifdef BROOK_CPU
  x = x > 89.0f ? 89.0f : x < -104.0f ? -104.0f : x;
  $T shifted = fma(x, ($T)0x1.715476p0f, ($T)0x1.8p23f), n = shifted - 0x1.8p23f;
  $T r = fma(n, ($T)-0x1.7f7d1cp-20f, fma(n, ($T)-0x1.62e4p-1f, x));
  $T tail = fma(fma(fma(r, ($T)(1.0f / 5040), ($T)(1.0f / 720)), r, ($T)(1.0f / 120)), r, ($T)(1.0f / 24));
  $T series = fma(r * r, fma(fma(tail, r, ($T)(1.0f / 6)), r, ($T)0.5f), r) + 1.0f;
  // Two factors, because 2^n itself may not fit.
  $U biased = as_$U(shifted) - (0x4b400000u - 254u), first = biased >> 1;
  return series * as_$T(first << 23) * as_$T((biased - first) << 23);
#else
  return exp(x);
#endif
}

//: logarithm
//+ vectors
// x = 2^e * (1 + f) with 1 + f near 1, and ln(1 + f) = 2 atanh(f / (2 + f)).
static __attribute__((always_inline)) $T $name($T x) {
#ifdef BROOK_CPU
  $U bits = as_$U(x < 0x1p-126f ? x * 0x1p23f : x) + (0x3f800000u - 0x3f3504f3u);
  $T e = as_$T(bits >> 23 | 0x4b000000u) - (x < 0x1p-126f ? ($T)(0x1p23f + 150) : ($T)(0x1p23f + 127));
  $T f = as_$T((bits & 0x7fffffu) + 0x3f3504f3u) - 1.0f, s = f / (2.0f + f), z = s * s;
  $T rest = z * fma(fma(fma(z, ($T)(2.0f / 9), ($T)(2.0f / 7)), z, ($T)(2.0f / 5)), z, ($T)(2.0f / 3));
  $T result = fma(e, ($T)0x1.62e4p-1f, fma(e, ($T)0x1.7f7d1cp-20f, s * (rest - f)) + f);
  return x > 0.0f && x < INFINITY ? result : x == 0.0f ? ($T)-INFINITY : x < 0.0f ? ($T)NAN : x;
#else
  return log(x);
#endif
}

//: flip_sign
// NVIDIA's optimiser can turn the negative of 0 into 0.
static $T $name($T a) { return as_$T(as_$U(a) ^ as_$U(($T)-0.0f)); }
