// The arithmetic of the reference back end: the language's rules, one scalar at a time.
//
// Like abi.h it includes no library header, so no macro can collide with a name in a kernel.
#ifndef BROOK_REFERENCE_H
#define BROOK_REFERENCE_H

#include "abi.h"
#include "abi_math.h"

namespace brook::ref {

using Word = abi::Word;
using int_t = int;
using uint_t = unsigned;
using long_t = long;
using ulong_t = unsigned long;
using float_t = float;
using double_t = double;

template <class Scalar, int Width> struct Vec;
template <class Scalar> struct Vec<Scalar, 2> {
  Scalar x, y;
};
template <class Scalar> struct Vec<Scalar, 3> {
  Scalar x, y, z;
};
template <class Scalar> struct Vec<Scalar, 4> {
  Scalar x, y, z, w;
};

template <int Which, class Vector> constexpr auto &part(Vector &vector) {
  if constexpr (Which == 0)
    return vector.x;
  else if constexpr (Which == 1)
    return vector.y;
  else if constexpr (Which == 2)
    return vector.z;
  else
    return vector.w;
}

template <int... Which, class Scalar, int Width>
Vec<Scalar, sizeof...(Which)> pick(Vec<Scalar, Width> vector) {
  return {part<Which>(vector)...};
}

template <int... Which, class Scalar, int Width>
void put(Vec<Scalar, Width> &vector, Vec<Scalar, sizeof...(Which)> value) {
  Scalar values[4] = {value.x, value.y, part < sizeof...(Which) == 2 ? 1 : 2 > (value),
                      part<sizeof...(Which) - 1>(value)};
  int next = 0;
  ((part<Which>(vector) = values[next++]), ...);
}

template <int Width, class Operation, class... Vectors>
auto each(Operation operation, Vectors... v) {
  using Result = Vec<decltype(operation(v.x...)), Width>;
  if constexpr (Width == 2)
    return Result{operation(v.x...), operation(v.y...)};
  else if constexpr (Width == 3)
    return Result{operation(v.x...), operation(v.y...), operation(v.z...)};
  else
    return Result{operation(v.x...), operation(v.y...), operation(v.z...), operation(v.w...)};
}

template <int Width, class Scalar> Vec<Scalar, Width> splat(Scalar value) {
  return each<Width>([=](int) { return value; }, Vec<int, Width>{});
}

template <class Scalar> constexpr bool isReal = Scalar(0.5) != Scalar(0);
template <> inline constexpr bool isReal<bool> = false;
template <class Scalar> constexpr bool isSigned = Scalar(-1) < Scalar(0);
template <class Scalar> constexpr int bitsIn = 8 * sizeof(Scalar);
template <class Scalar> constexpr Word allBits = ~Word{0} >> (64 - bitsIn<Scalar>);

// Gives a scalar function an overload for vectors.
#define BROOK_EACH(name)                                                                           \
  template <class Scalar, int Width, class... Rest>                                                \
  auto name(Vec<Scalar, Width> first, Rest... rest) {                                              \
    return each<Width>([](auto... parts) { return ref::name(parts...); }, first, rest...);         \
  }
#define BROOK_UNARY(name, result)                                                                  \
  template <class Scalar> Scalar name(Scalar a) { return static_cast<Scalar>(result); }            \
  BROOK_EACH(name)
#define BROOK_BINARY_AS(Result, name, result)                                                      \
  template <class Scalar> Result name(Scalar a, Scalar b) { return static_cast<Result>(result); }  \
  template <class Scalar, int Width> auto name(Vec<Scalar, Width> a, Vec<Scalar, Width> b) {       \
    return each<Width>([](Scalar p, Scalar q) { return ref::name(p, q); }, a, b);                  \
  }
#define BROOK_BINARY(name, result) BROOK_BINARY_AS(Scalar, name, result)
#define BROOK_EXACT(name)                                                                          \
  inline float name(float a) { return __builtin_##name##f(a); }                                    \
  inline double name(double a) { return __builtin_##name(a); }                                     \
  BROOK_EACH(name)
#define BROOK_MATH(name)                                                                           \
  using abi::math::name;                                                                           \
  BROOK_EACH(name)

/// Integers are computed in 64 unsigned bits, where C++ lets them wrap.
template <class Scalar> auto wrapping(Scalar a) {
  if constexpr (isReal<Scalar>)
    return a;
  else
    return static_cast<Word>(a);
}

/// Keeps the host compiler from fusing a product with a later sum.
template <class Scalar> Scalar rounded(Scalar a) {
#if defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__aarch64__)
  if constexpr (isReal<Scalar>)
    asm("" : "+m"(a));
#endif
  return a;
}

template <class Scalar> Scalar quotient(Scalar a, Scalar b) {
  if constexpr (!isReal<Scalar>)
    if (b == 0 || (isSigned<Scalar> && b == Scalar(-1)))
      return static_cast<Scalar>(wrapping(a) * wrapping(b));
  return a / b;
}

template <class Scalar> Word rotated(Scalar a, int count) {
  Word bits = wrapping(a) & allBits<Scalar>;
  return count == 0 ? bits : bits << count | bits >> (bitsIn<Scalar> - count);
}

template <class Scalar> Scalar highProduct(Scalar a, Scalar b) {
  __extension__ using Signed = __int128;
  __extension__ using Unsigned = unsigned __int128;
  return static_cast<Scalar>(Unsigned(Signed(a)) * Unsigned(Signed(b)) >> bitsIn<Scalar>);
}

BROOK_UNARY(negate, -wrapping(a))
BROOK_UNARY(logicalNot, !a)
BROOK_UNARY(complement, ~a)
BROOK_UNARY(popcount, __builtin_popcountll(wrapping(a) & allBits<Scalar>))
BROOK_UNARY(clz, a == 0 ? bitsIn<Scalar> : __builtin_clzll(wrapping(a) << (64 - bitsIn<Scalar>)))
BROOK_BINARY(add, wrapping(a) + wrapping(b))
BROOK_BINARY(subtract, wrapping(a) - wrapping(b))
BROOK_BINARY(multiply, rounded(wrapping(a) * wrapping(b)))
BROOK_BINARY(divide, quotient(a, b))
BROOK_BINARY(modulo, b == 0 ? 0 : wrapping(a) - wrapping(quotient(a, b)) * wrapping(b))
BROOK_BINARY(shiftLeft, wrapping(a) << (b & (bitsIn<Scalar> - 1)))
BROOK_BINARY(shiftRight, a >> (b & (bitsIn<Scalar> - 1)))
BROOK_BINARY(bitAnd, a &b)
BROOK_BINARY(bitOr, a | b)
BROOK_BINARY(bitXor, a ^ b)
BROOK_BINARY_AS(bool, less, a < b)
BROOK_BINARY_AS(bool, lessEqual, a <= b)
BROOK_BINARY_AS(bool, greater, a > b)
BROOK_BINARY_AS(bool, greaterEqual, a >= b)
BROOK_BINARY_AS(bool, equal, a == b)
BROOK_BINARY_AS(bool, notEqual, a != b)
BROOK_BINARY(min, b < a ? b : a)
BROOK_BINARY(max, a < b ? b : a)
BROOK_BINARY(rotate, rotated(a, b &(bitsIn<Scalar> - 1)))
BROOK_BINARY(mulHigh, highProduct(a, b))

BROOK_EXACT(ceil)
BROOK_EXACT(fabs)
BROOK_EXACT(floor)
BROOK_EXACT(rint)
BROOK_EXACT(sqrt)
BROOK_EXACT(trunc)
BROOK_MATH_FUNCTIONS(BROOK_MATH, BROOK_MATH)

inline float copysign(float a, float b) { return __builtin_copysignf(a, b); }
inline double copysign(double a, double b) { return __builtin_copysign(a, b); }
BROOK_EACH(copysign)

inline float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
BROOK_EACH(fma)

template <class Scalar> Scalar select(bool condition, Scalar a, Scalar b) {
  return condition ? a : b;
}
BROOK_EACH(select)

#undef BROOK_EACH
#undef BROOK_UNARY
#undef BROOK_BINARY_AS
#undef BROOK_BINARY
#undef BROOK_EXACT
#undef BROOK_MATH

template <class To, class From> To convert(From value) {
  if constexpr (isReal<From> && !isReal<To>) {
    constexpr To highest = static_cast<To>(allBits<To> >> isSigned<To>),
                 lowest = static_cast<To>(~highest);
    if (value != value)
      return 0;
    if (value <= static_cast<From>(lowest) || value >= static_cast<From>(highest))
      return value > 0 ? highest : lowest;
  }
  return static_cast<To>(value);
}

template <class To, class From, int Width> Vec<To, Width> convert(Vec<From, Width> vector) {
  return each<Width>([](From value) { return convert<To>(value); }, vector);
}

template <class To, class From> To bitsAs(From value) {
  To result;
  __builtin_memcpy(&result, &value, sizeof result);
  return result;
}

template <class To, class From, int Width> Vec<To, Width> bitsAs(Vec<From, Width> vector) {
  return each<Width>([](From value) { return bitsAs<To>(value); }, vector);
}

/// A value as the runtime's reports carry it.
template <class Scalar> Word wordOf(Scalar value) {
  if constexpr (!isReal<Scalar>)
    return static_cast<Word>(value);
  else if constexpr (sizeof value == 4)
    return bitsAs<unsigned>(value);
  else
    return bitsAs<Word>(value);
}

template <class... Scalars> void report(unsigned site, Scalars... values) {
  abi::report(site, wordOf(values)...);
}

template <class... Scalars> void print(unsigned site, Scalars... values) {
  const Word words[] = {wordOf(values)..., 0};
  abi::print(site, words);
}

template <class Scalar> bool inRange(Scalar index, long extent) {
  return static_cast<Word>(index) < static_cast<Word>(extent);
}

template <class Scalar> long clamp(Scalar index, long extent) {
  return inRange(index, extent)    ? static_cast<long>(index)
         : index > 0 && extent > 0 ? extent - 1
                                   : 0;
}

/// What a debugger finds after some of a gather's indices.
template <class Element, int Rank> struct Rows {
  Element *first;
  const Word *stride;

  /// Spelled out, because gdb cannot call a function whose result is deduced.
  using Next = Rows<Element, Rank - 1>;

  [[gnu::used]] Next operator[](long index) const {
    return {first + index * stride[Rank - 2], stride};
  }
};

template <class Element> struct Rows<Element, 1> {
  Element *first;
  const Word *stride;

  using Next = Element &;

  [[gnu::used]] Next operator[](long index) const { return first[index]; }
};

/// A gather or scatter. Indices come outermost first.
template <class Element, int Rank> struct Indexed {
  const abi::Array *array;

#ifndef __OPTIMIZE__
  /// For a debugger.
  [[gnu::used]] typename Rows<Element, Rank>::Next operator[](long index) const {
    return Rows<Element, Rank>{static_cast<Element *>(array->data) + array->offset,
                               array->stride}[index];
  }
#endif

  long extent(int dimension) const { return static_cast<long>(array->extent[dimension]); }

  template <class... Indices> Word offsetOf(Indices... indices) const {
    Word offset = array->offset;
    int dimension = sizeof...(indices);
    ((--dimension,
      offset += static_cast<Word>(indices) * (dimension > 0 ? array->stride[dimension - 1] : 1)),
     ...);
    return offset;
  }

  template <class... Indices> Element &operator()(Indices... indices) const {
    return static_cast<Element *>(array->data)[offsetOf(indices...)];
  }

  template <class... Indices> void claim(unsigned site, Indices... indices) const {
    if (Word owner = abi::claim(*array, offsetOf(indices...)))
      abi::report(site, offsetOf(indices...), owner - 1);
  }
};

} // namespace brook::ref

#endif
