// The intrinsics for host code, with the types and the order of operations that kernels have.
//
// Only a vector argument finds the vectors' overloads, so their names stay free. Every argument
// needs a conversion to an Operand and every overload is a template, so any function of the
// program's own that can take the call is the better match.
#ifndef BROOK_VECTOR_INTRINSICS_H
#define BROOK_VECTOR_INTRINSICS_H

#include "VectorOperators.h"

namespace brook::detail::vectors {

/// The place of T, once promoted, among int, unsigned, long, unsigned long, float and double.
template <class T, class Sum = decltype(T() + 0)>
constexpr int rankOf =
    std::is_floating_point_v<Sum> ? 4 + (sizeof(Sum) > 4)
                                  : 2 * (sizeof(Sum) > 4) + std::is_unsigned_v<Sum>;

template <class T> T keptApart(T value) {
#if defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__aarch64__)
  asm("" : "+m"(value));
#endif
  return value;
}

/// Keeps the host compiler from fusing a product with a later sum.
template <class T> constexpr T unfused(T value) {
  return __builtin_is_constant_evaluated() ? value : keptApart(value);
}

template <class T, int Width> struct Parts {
  T parts[Width];
};

/// An argument whose rank is from Lowest to Highest, converted to T. A scalar fills every
/// component, and beside vectors it is promoted as a Number is.
template <class T, int Width, int Lowest, int Highest> struct Operand : Parts<T, Width> {
  template <int Rank> using IfAdmitted = std::enable_if_t<Lowest <= Rank && Rank <= Highest>;

  template <class Scalar,
            class = std::enable_if_t<std::is_arithmetic_v<Scalar> || std::is_enum_v<Scalar>>,
            class = IfAdmitted<
                rankOf<std::conditional_t<Width == 1, Scalar, typename Promotion<Scalar>::Type>>>>
  constexpr Operand(Scalar given) : Parts<T, Width>{} {
    for (T &each : this->parts)
      each = unfused(static_cast<T>(given));
  }

  template <class Other, class = IfAdmitted<rankOf<Other>>>
  constexpr Operand(const Vector<Other, Width> &v) : Parts<T, Width>{} {
    const Other given[] = {component<0>(v), component<1>(v), component<2>(v), component<3>(v)};
    for (int i = 0; i < Width; ++i)
      this->parts[i] = unfused(static_cast<T>(given[i]));
  }
};

template <class T, int Width> using Below = Operand<T, Width, 0, rankOf<T> - 1>;
template <class T, int Width> using Exactly = Operand<T, Width, rankOf<T>, rankOf<T>>;
template <class T, int Width> using UpTo = Operand<T, Width, 0, rankOf<T>>;

/// The scalar or vector whose component i is at(i).
template <int Width, class Function> constexpr auto assembled(Function at) {
  using T = decltype(at(0));
  if constexpr (Width == 1)
    return at(0);
  else if constexpr (std::is_same_v<T, bool>)
    return Truths<Width>{{at(0), at(0), at(1), at(2 % Width), at(Width == 4 ? 3 : 0)}};
  else if constexpr (Width == 2)
    return VectorOf<T, 2>(at(0), at(1));
  else if constexpr (Width == 3)
    return VectorOf<T, 3>(at(0), at(1), at(2));
  else
    return VectorOf<T, 4>(at(0), at(1), at(2), at(3));
}

template <class Formula> struct EachComponent {
  template <class T, int Width, class... Rest>
  static constexpr auto apply(const Parts<T, Width> &first, const Rest &...rest) {
    return assembled<Width>([&](int i) { return Formula::at(first.parts[i], rest.parts[i]...); });
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
// C's function for a T.
#define BROOK_C(name, ...)                                                                         \
  (sizeof(T) == 4 ? static_cast<T>(__builtin_##name##f(__VA_ARGS__))                               \
                  : static_cast<T>(__builtin_##name(__VA_ARGS__)))

template <class T> constexpr bool isBelow(T a, T b) {
  if constexpr (std::is_floating_point_v<T>)
    if (a == 0 && b == 0)
      return BROOK_C(copysign, 1, a) < BROOK_C(copysign, 1, b);
  return a < b;
}

// NOLINTBEGIN(misc-redundant-expression): only a NaN differs from itself.
template <class T> constexpr T lesserOf(T a, T b) { return isBelow(b, a) || a != a ? b : a; }
template <class T> constexpr T greaterOf(T a, T b) { return isBelow(a, b) || a != a ? b : a; }
// NOLINTEND(misc-redundant-expression)
template <class T> constexpr T clampedTo(T a, T b, T c) { return lesserOf(greaterOf(a, b), c); }

template <class T> constexpr T magnitudeOf(T a) {
  if constexpr (std::is_floating_point_v<T>)
    return BROOK_C(copysign, a, 1);
  else
    return a > 0 || std::is_unsigned_v<T> ? a : static_cast<T>(-wrapping(a));
}

template <class T> constexpr T roundedUpwards(T a) {
  const T below = BROOK_C(floor, a);
  return a - below >= T(0.5) ? below + 1 : below;
}

template <class T> constexpr T smoothed(T a) { return unfused(a * a * (3 - 2 * a)); }

template <class T, int Width>
constexpr T dotProductOf(const Parts<T, Width> &a, const Parts<T, Width> &b) {
  auto value = wrapping(a.parts[0]) * wrapping(b.parts[0]);
  for (int i = 1; i < Width; ++i)
    if constexpr (std::is_floating_point_v<T>)
      value = BROOK_C(fma, a.parts[i], b.parts[i], value);
    else
      value += wrapping(a.parts[i]) * wrapping(b.parts[i]);
  return unfused(static_cast<T>(value));
}

template <class T, int Width> constexpr T lengthOf(const Parts<T, Width> &a) {
  return BROOK_C(sqrt, dotProductOf(a, a));
}

template <class T, int Width> constexpr T distanceOf(Parts<T, Width> a, const Parts<T, Width> &b) {
  for (int i = 0; i < Width; ++i)
    a.parts[i] -= b.parts[i];
  return lengthOf(a);
}

template <class T, int Width> constexpr auto unitVectorOf(const Parts<T, Width> &a) {
  const T whole = lengthOf(a);
  return assembled<Width>([&](int i) { return a.parts[i] / whole; });
}

template <class T, int Width>
constexpr auto reflectionOf(const Parts<T, Width> &a, const Parts<T, Width> &b) {
  const T doubled = 2 * dotProductOf(a, b);
  return assembled<Width>([&](int i) { return a.parts[i] - unfused(doubled * b.parts[i]); });
}

template <class T> constexpr auto crossProductOf(const Parts<T, 3> &a, const Parts<T, 3> &b) {
  return assembled<3>([&](int i) {
    const int p = (i + 1) % 3, q = (i + 2) % 3;
    return unfused(a.parts[p] * b.parts[q]) - unfused(a.parts[q] * b.parts[p]);
  });
}

// The overloads that compute in T. Each takes the calls whose first argument of that rank is in one
// place, so no call has two. Those of an intrinsic's least type take all lower ranks too.
#define BROOK_OVERLOAD(name, Formula, arguments, ...)                                              \
  template <class Deferred = Formula> constexpr auto(name)(__VA_ARGS__) {                          \
    return Deferred::apply arguments;                                                              \
  }
#define BROOK_WITH_1(name, Formula, T, Width, A)                                                   \
  BROOK_OVERLOAD(name, Formula, (a), const A<T, Width> &a)
#define BROOK_WITH_2(name, Formula, T, Width, A, B)                                                \
  BROOK_OVERLOAD(name, Formula, (a, b), const A<T, Width> &a, const B<T, Width> &b)
#define BROOK_WITH_3(name, Formula, T, Width, A, B, C)                                             \
  BROOK_OVERLOAD(name, Formula, (a, b, c), const A<T, Width> &a, const B<T, Width> &b,             \
                 const C<T, Width> &c)
#define BROOK_LEAST_1(...) BROOK_WITH_1(__VA_ARGS__, UpTo)
#define BROOK_LEAST_2(...) BROOK_WITH_2(__VA_ARGS__, UpTo, UpTo)
#define BROOK_LEAST_3(...) BROOK_WITH_3(__VA_ARGS__, UpTo, UpTo, UpTo)
#define BROOK_HIGHER_1(...) BROOK_WITH_1(__VA_ARGS__, Exactly)
#define BROOK_HIGHER_2(...)                                                                        \
  BROOK_WITH_2(__VA_ARGS__, Exactly, UpTo) BROOK_WITH_2(__VA_ARGS__, Below, Exactly)
#define BROOK_HIGHER_3(...)                                                                        \
  BROOK_WITH_3(__VA_ARGS__, Exactly, UpTo, UpTo)                                                   \
  BROOK_WITH_3(__VA_ARGS__, Below, Exactly, UpTo) BROOK_WITH_3(__VA_ARGS__, Below, Below, Exactly)

// The types that an intrinsic computes in.
#define BROOK_REALS(Width, arity, ...)                                                             \
  BROOK_LEAST_##arity(__VA_ARGS__, float, Width) BROOK_HIGHER_##arity(__VA_ARGS__, double, Width)
#define BROOK_NUMBERS(Width, arity, ...)                                                           \
  BROOK_LEAST_##arity(__VA_ARGS__, int, Width) BROOK_HIGHER_##arity(__VA_ARGS__, unsigned, Width)  \
      BROOK_HIGHER_##arity(__VA_ARGS__, long, Width)                                               \
          BROOK_HIGHER_##arity(__VA_ARGS__, unsigned long, Width)                                  \
              BROOK_HIGHER_##arity(__VA_ARGS__, float, Width)                                      \
                  BROOK_HIGHER_##arity(__VA_ARGS__, double, Width)

// The widths that it takes.
#define BROOK_THREE(TYPES, ...) TYPES(3, __VA_ARGS__)
#define BROOK_WIDE(TYPES, ...) TYPES(2, __VA_ARGS__) TYPES(3, __VA_ARGS__) TYPES(4, __VA_ARGS__)
#define BROOK_ANY(TYPES, ...)                                                                      \
  BROOK_WIDE(TYPES, __VA_ARGS__) namespace scalars { TYPES(1, __VA_ARGS__) }

// An intrinsic that makes each component from those of its arguments: a, b and c.
#define BROOK_EACH(name, arity, WIDTHS, TYPES, ...)                                                \
  struct name##Formula {                                                                           \
    template <class T>                                                                             \
    static constexpr auto at(T a, [[maybe_unused]] T b = 0, [[maybe_unused]] T c = 0) {            \
      return __VA_ARGS__;                                                                          \
    }                                                                                              \
  };                                                                                               \
  WIDTHS(TYPES, arity, name, EachComponent<name##Formula>)
#define BROOK_WHOLE(name, arity, WIDTHS, TYPES, function)                                          \
  struct name##Formula {                                                                           \
    template <class... Given> static constexpr auto apply(const Given &...given) {                 \
      return function(given...);                                                                   \
    }                                                                                              \
  };                                                                                               \
  WIDTHS(TYPES, arity, name, name##Formula)
// One of <math.h>, which has it for scalars.
#define BROOK_MATH(name, arity, ...)                                                               \
  BROOK_EACH(name, arity, BROOK_WIDE, BROOK_REALS,                                                 \
             sizeof(T) == 4 ? static_cast<T>(__builtin_##name##f(__VA_ARGS__))                     \
                            : static_cast<T>(__builtin_##name(__VA_ARGS__)))
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
BROOK_MATH(floor, 1, a) BROOK_MATH(ceil, 1, a) BROOK_MATH(trunc, 1, a) BROOK_MATH(rint, 1, a)
BROOK_MATH(sqrt, 1, a) BROOK_MATH(cbrt, 1, a) BROOK_MATH(exp, 1, a)
BROOK_MATH(exp2, 1, a) BROOK_MATH(expm1, 1, a) BROOK_MATH(log, 1, a) BROOK_MATH(log2, 1, a)
BROOK_MATH(log10, 1, a) BROOK_MATH(log1p, 1, a) BROOK_MATH(sin, 1, a) BROOK_MATH(cos, 1, a)
BROOK_MATH(tan, 1, a) BROOK_MATH(asin, 1, a) BROOK_MATH(acos, 1, a) BROOK_MATH(atan, 1, a)
BROOK_MATH(sinh, 1, a) BROOK_MATH(cosh, 1, a) BROOK_MATH(tanh, 1, a) BROOK_MATH(erf, 1, a)
BROOK_MATH(pow, 2, a, b) BROOK_MATH(atan2, 2, a, b) BROOK_MATH(hypot, 2, a, b)
BROOK_MATH(fmod, 2, a, b) BROOK_MATH(copysign, 2, a, b) BROOK_MATH(fma, 3, a, b, c)
BROOK_EACH(fabs, 1, BROOK_WIDE, BROOK_REALS, magnitudeOf(a))
BROOK_EACH(fmin, 2, BROOK_WIDE, BROOK_REALS, lesserOf(a, b))
BROOK_EACH(fmax, 2, BROOK_WIDE, BROOK_REALS, greaterOf(a, b))
BROOK_EACH(isnan, 1, BROOK_WIDE, BROOK_REALS, __builtin_isnan(a) != 0)
BROOK_EACH(isinf, 1, BROOK_WIDE, BROOK_REALS, __builtin_isinf(a) != 0)
BROOK_EACH(isfinite, 1, BROOK_WIDE, BROOK_REALS, __builtin_isfinite(a) != 0)
BROOK_EACH(select, 3, BROOK_ANY, BROOK_NUMBERS, c != 0 ? b : a)

// A program's macro keeps its name.
#ifndef abs
BROOK_EACH(abs, 1, BROOK_WIDE, BROOK_NUMBERS, magnitudeOf(a))
#endif
#ifndef round
BROOK_EACH(round, 1, BROOK_WIDE, BROOK_REALS, roundedUpwards(a))
#endif
#ifndef min
BROOK_EACH(min, 2, BROOK_ANY, BROOK_NUMBERS, lesserOf(a, b))
#endif
#ifndef max
BROOK_EACH(max, 2, BROOK_ANY, BROOK_NUMBERS, greaterOf(a, b))
#endif
#ifndef clamp
BROOK_EACH(clamp, 3, BROOK_ANY, BROOK_NUMBERS, clampedTo(a, b, c))
#endif
#ifndef sign
BROOK_EACH(sign, 1, BROOK_ANY, BROOK_NUMBERS, static_cast<T>((T() < a) - (a < T())))
#endif
#ifndef saturate
BROOK_EACH(saturate, 1, BROOK_ANY, BROOK_REALS, clampedTo<T>(a, 0, 1))
#endif
#ifndef step
BROOK_EACH(step, 2, BROOK_ANY, BROOK_REALS, static_cast<T>(!(b < a)))
#endif
#ifndef smoothstep
BROOK_EACH(smoothstep, 3, BROOK_ANY, BROOK_REALS, smoothed(clampedTo<T>((c - a) / (b - a), 0, 1)))
#endif
#ifndef lerp
BROOK_EACH(lerp, 3, BROOK_ANY, BROOK_REALS, BROOK_C(fma, c, b - a, a))
#endif
#ifndef frac
BROOK_EACH(frac, 1, BROOK_ANY, BROOK_REALS, a - BROOK_C(floor, a))
#endif
#ifndef rsqrt
BROOK_EACH(rsqrt, 1, BROOK_ANY, BROOK_REALS, 1 / BROOK_C(sqrt, a))
#endif
#ifndef degrees
BROOK_EACH(degrees, 1, BROOK_ANY, BROOK_REALS, unfused(a * T(180 / 3.14159265358979323846)))
#endif
#ifndef radians
BROOK_EACH(radians, 1, BROOK_ANY, BROOK_REALS, unfused(a * T(3.14159265358979323846 / 180)))
#endif
#ifndef dot
BROOK_WHOLE(dot, 2, BROOK_ANY, BROOK_NUMBERS, dotProductOf)
#endif
#ifndef cross
BROOK_WHOLE(cross, 2, BROOK_THREE, BROOK_REALS, crossProductOf)
#endif
#ifndef length
BROOK_WHOLE(length, 1, BROOK_ANY, BROOK_REALS, lengthOf)
#endif
#ifndef distance
BROOK_WHOLE(distance, 2, BROOK_ANY, BROOK_REALS, distanceOf)
#endif
#ifndef normalize
BROOK_WHOLE(normalize, 1, BROOK_ANY, BROOK_REALS, unitVectorOf)
#endif
#ifndef reflect
BROOK_WHOLE(reflect, 2, BROOK_ANY, BROOK_REALS, reflectionOf)
#endif
// clang-format on

#undef BROOK_MATH
#undef BROOK_WHOLE
#undef BROOK_EACH
#undef BROOK_ANY
#undef BROOK_WIDE
#undef BROOK_THREE
#undef BROOK_NUMBERS
#undef BROOK_REALS
#undef BROOK_HIGHER_3
#undef BROOK_HIGHER_2
#undef BROOK_HIGHER_1
#undef BROOK_LEAST_3
#undef BROOK_LEAST_2
#undef BROOK_LEAST_1
#undef BROOK_WITH_3
#undef BROOK_WITH_2
#undef BROOK_WITH_1
#undef BROOK_OVERLOAD
#undef BROOK_C

} // namespace brook::detail::vectors

namespace brook {
/// The intrinsics for scalars that C++ lacks. A program has to ask for them, since a function that
/// is always visible would clash with a variable of the same name.
namespace scalar_intrinsics = detail::vectors::scalars;
} // namespace brook

#endif
