// Fixed OpenCL C, in sections. A program holds only the sections that it uses.

//: prelude
// brcc decides which operations to fuse, so that every device gives the same bits.
#pragma OPENCL FP_CONTRACT OFF

#ifdef BROOK_WIDE
typedef long brook_index;
#else
typedef int brook_index;
#endif

//: cpu
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define BROOK_CPU
#endif

//: ordered
#ifdef BROOK_MISORDERS_LONGS
// The offset is 0, but keeps the driver from narrowing a comparison.
#define brook_ordered(x) ((x) ^ (long)get_global_offset(0))
#else
#define brook_ordered(x) (x)
#endif

//: double
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

//: shape
typedef struct {
  brook_index size_x, size_y, size_z, size_w, stride_y, stride_z, stride_w;
  ulong offset, owners;
} brook_shape;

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

//: is_number
// NVIDIA's compiler takes a NaN that it knows, such as 0 / 0, to equal itself.
#ifdef __NV_CL_C_VERSION
#define brook_is_number(x) (fabs(x) <= INFINITY)
#else
#define brook_is_number(x) ((x) == (x))
#endif

//: truncate
//+ is_number
static $T $name($F x) { return convert_$T_sat(brook_is_number(x) ? x : ($F)0); }

//: truncate_narrow
//+ is_number
// By way of int: NVIDIA's assembler can widen a direct conversion with another value's upper bits.
static $T $name($F x) {
  x = brook_is_number(x) ? x : ($F)0;
  x = x < ($F)($lowest) ? ($F)($lowest) : x;
  return convert_$T(convert_int$N(x > ($F)($highest) ? ($F)($highest) : x));
}

//: truncate_to_index
//+ vectors
//+ is_number
static $T $name($F x) {
#ifdef BROOK_WIDE
  return convert_long$N_sat(brook_is_number(x) ? x : ($F)0);
#elif $N + 0 == 16
  // Only a clamp or a test of range sees an index, and no stream here reaches these bounds.
  return brook_convert($T, x > ($F)2147483520 ? ($F)2147483520 : x >= ($F)-2147483520 ? x : brook_is_number(x) ? ($F)-2147483520 : ($F)0);
#else
  return convert_int$N_sat(brook_is_number(x) ? x : ($F)0);
#endif
}

//: positive_part
// NVIDIA's assembler joins max(min(a, b), 0) into one instruction, and then is wrong about whether
// the result equals b. So a clamp takes its minimum last, and this takes no maximum.
static $T $name($T x) {
#ifdef __NV_CL_C_VERSION
  return x & ~(x >> 31);
#else
  return $larger(x, ($T)0);
#endif
}

//: clamp_straight
static brook_index $name($T i, brook_index size) { return min(max((brook_index)i, (brook_index)0), max(size - 1, (brook_index)0)); }

//: clamp
//+ cpu
static brook_index $name($T i, brook_index size) {
#ifdef BROOK_CPU
  // A load need not wait for a predicted branch.
  if (__builtin_expect((ulong)i < (ulong)size, 1)) {
    return i;
  }
#endif
  return min(max((brook_index)i, (brook_index)0), max(size - 1, (brook_index)0));
}

//: clamp_wide
static brook_index $name($T i, brook_index size) { return i <= 0 ? 0 : (ulong)i < (ulong)size ? (brook_index)i : max(size - 1, (brook_index)0); }

//: inside
static bool $name($T i, brook_index size) { return (ulong)i < (ulong)size; }

//: base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

//: extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

//: atomic_by_retrying
static $T $name(volatile $space $T *place, $T value) {
  volatile $space $U *word = (volatile $space $U *)place;
  $U expected, found = $add(word, ($U)0);
  do {
    expected = found;
    $T old = as_$T(expected);
    found = $cmpxchg(word, expected, as_$U($update));
  } while (found != expected);
  return as_$T(found);
}

//: exchange_bits
static $T $name(volatile $space $T *place, $T value) {
  return as_$T($builtin((volatile $space $U *)place, as_$U(value)));
}

//: compare_bits
static $T $name(volatile $space $T *place, $T expected, $T value) {
  return as_$T($builtin((volatile $space $U *)place, as_$U(expected), as_$U(value)));
}

//: add_in_halves
// Whoever makes the low half wrap carries into the high one. The old value is not known.
static $T $name(volatile $space $T *place, $T value) {
  volatile $space uint *halves = (volatile $space uint *)place;
  uint low = (uint)value, before = atomic_add(halves, low);
  atomic_add(halves + 1, (uint)((ulong)value >> 32) + (before + low < low));
  return 0;
}

//: bits_in_halves
// The old value is not known.
static $T $name(volatile $space $T *place, $T value) {
  volatile $space uint *halves = (volatile $space uint *)place;
  atomic_$operation(halves, (uint)value);
  atomic_$operation(halves + 1, (uint)((ulong)value >> 32));
  return 0;
}

//: log
typedef struct {
  volatile global uint *words;
  ulong element;
} brook_log;

// Where the words of the log's header lie, and those of a site's record.
enum {
  BROOK_TURN_LIMIT = $turnLimit, BROOK_GROUP_TURN_LIMIT = $groupTurnLimit, BROOK_FIRST_SITE = $firstSite,
  BROOK_PRINT_START = $printStart, BROOK_PRINT_CAPACITY = $printCapacity, BROOK_PRINT_USED = $printUsed,
  BROOK_PRINT_DROPPED = $printDropped, BROOK_HEADER_WORDS = $headerWords,
  BROOK_COUNT_LOW = $countLow, BROOK_COUNT_HIGH = $countHigh, BROOK_LOWEST = $lowest, BROOK_HIGHEST = $highest,
  BROOK_ELEMENT = $element, BROOK_VALUES = $values, BROOK_RECORD_WORDS = $recordWords
};

static void brook_put(volatile global uint *to, ulong value) {
  to[0] = (uint)value;
  to[1] = (uint)(value >> 32);
}

//: report
static void brook_report(brook_log reports, uint site, ulong a, ulong b, ulong c) {
  volatile global uint *record =
      reports.words + BROOK_HEADER_WORDS + BROOK_RECORD_WORDS * (site - reports.words[BROOK_FIRST_SITE]);
  uint earlier = atomic_inc(record + BROOK_COUNT_LOW);
  if (earlier == UINT_MAX) {
    atomic_inc(record + BROOK_COUNT_HIGH);
  }
  atomic_min((volatile global int *)record + BROOK_LOWEST, convert_int_sat((long)a));
  atomic_max((volatile global int *)record + BROOK_HIGHEST, convert_int_sat((long)a));
  if (earlier == 0) {
    brook_put(record + BROOK_ELEMENT, reports.element);
    brook_put(record + BROOK_VALUES, a);
    brook_put(record + BROOK_VALUES + 2, b);
    brook_put(record + BROOK_VALUES + 4, c);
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
static void brook_print(brook_log reports, uint site, uint count, const ulong *values) {
  uint size = 3 + 2 * count, capacity = reports.words[BROOK_PRINT_CAPACITY];
  volatile global uint *used = reports.words + BROOK_PRINT_USED;
  // The first test keeps the counter from wrapping.
  uint start = atomic_or(used, 0u) > capacity ? capacity : atomic_add(used, size);
  if (start + size > capacity) {
    atomic_inc(reports.words + BROOK_PRINT_DROPPED);
    return;
  }
  volatile global uint *line = reports.words + reports.words[BROOK_PRINT_START] + start;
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

//: load_run
// Adjacent elements, moved as whole words.
static void $name($T *brook_array, $space const $M *brook_first) {
  union { $W words[$words]; $M at[$count]; } brook_run;
#pragma unroll
  for (int brook_i = 0; brook_i < $words; ++brook_i) {
    brook_run.words[brook_i] = (($space const $W *)brook_first)[brook_i];
  }
#pragma unroll
  for (int brook_i = 0; brook_i < $count; ++brook_i) {
    brook_array[brook_i] = $value;
  }
}

//: store_run
static void $name(const $T *brook_array, $space $M *brook_first) {
  union { $W words[$words]; $M at[$count]; } brook_run;
#pragma unroll
  for (int brook_i = 0; brook_i < $count; ++brook_i) {
    brook_run.at[brook_i] = $value;
  }
#pragma unroll
  for (int brook_i = 0; brook_i < $words; ++brook_i) {
    (($space $W *)brook_first)[brook_i] = brook_run.words[brook_i];
  }
}

//: estimate_divide
static $T $name($T dividend, $T divisor) { return dividend / divisor; }

//: estimate_sqrt
static $T $name($T square) { return sqrt(square); }

//: extreme
// NVIDIA's instruction puts -0 below 0, which OpenCL's function need not do.
static $T $name($T a, $T b) {
#ifdef __NV_CL_C_VERSION
  $T result;
  asm("$instruction %0, %1, %2;" : "=$register"(result) : "$register"(a), "$register"(b));
  return result;
#else
  return $portable(a, b);
#endif
}

//: inverse_root
// The steps that NVIDIA's compiler takes for sqrt and then for 1 / s, behind one test and not two.
static __attribute__((always_inline)) float $name(float x) {
#ifdef __NV_CL_C_VERSION
  if (as_uint(x) - as_uint(0x1p-100f) < as_uint(INFINITY) - as_uint(0x1p-100f)) {
    float y;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    float s = x * y;
    s = fma(fma(-s, s, x), 0.5f * y, s);
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(s));
    return fma(fma(-s, y, 1.0f), y, y);
  }
#endif
  return $portable(x);
}

//: bounded
static __attribute__((always_inline)) $T $name($T x, $T bound) { return x $keeps bound ? x : bound; }

//: hide_extreme
// PoCL 3's math converts its argument to int before it tests the range. If the optimiser knows that
// this overflows, it may drop the whole kernel.
static $T $name($T x) {
#ifdef POCL_DEVICE_ADDRESS_BITS
  if (__builtin_expect(!(x > -0x1p20f && x < 0x1p20f), 0)) {
    volatile $T hidden = x;
    return hidden;
  }
#endif
  return x;
}

//: by_component
static $T $name($parameters) { return ($T)($calls); }

//: by_lane
// In a driver's vector math, one lane can spoil another.
static $T $name($parameters) {
  $S parts[2][$N];
  vstore$N(x, 0, parts[0]);
  vstore$N($second, 0, parts[1]);
#pragma unroll 1
  for (int i = 0; i < $N; ++i) {
    parts[0][i] = $call;
  }
  return vload$N(0, parts[0]);
}

//: moderate_lanes
//+ any_lane
//+ vectors
// Only a huge lane spoils the others.
static __attribute__((always_inline)) $T $name($T x) {
  return brook_any_lane(brook_convert(int16, !(x > -0x1p20f && x < 0x1p20f))) ? $apart(x) : $whole(x);
}

//: flip_sign
// NVIDIA's optimiser can turn the negative of 0 into 0.
static $T $name($T a) { return as_$T(as_$U(a) ^ as_$U(($T)-0.0f)); }
