// The math of a plain function that kernels call too. brcc sends the function's calls here, so that
// host code gets the devices' bits. Programs do not use this header.
#ifndef BROOK_SHARED_MATH_H
#define BROOK_SHARED_MATH_H

#include "VectorDataType.h"
#include "abi_math.h"

namespace brook::detail::shared {

template <class T, int Width> struct Shape {
  using Part = T;
  /// 0 for what is neither a number nor a vector.
  static constexpr int width = Width;
};

template <class Given, class T, int Width>
Shape<T, Width> shapeAt(const vectors::Vector<T, Width> *);
template <class Given>
Shape<Given, std::is_arithmetic_v<Given> || std::is_enum_v<Given>> shapeAt(const void *);
template <class T> using ShapeOf = decltype(shared::shapeAt<T>(static_cast<const T *>(nullptr)));

/// The type that one argument asks for, in a call of this width.
template <class T, int Width, class Integer, class Part = typename ShapeOf<T>::Part>
using RealOf =
    std::conditional_t<(ShapeOf<T>::width < Width), float,
                       std::conditional_t<std::is_floating_point_v<Part>, Part,
                                          std::conditional_t<Width == 1, Integer, float>>>;

/// A type of the program's, which a template meets only on the host, finds its own overload.
template <class Function, bool TakesVectors, class... Given>
constexpr auto call(const Given &...given) {
  constexpr int widths = ((1 << ShapeOf<Given>::width) | ...);
  constexpr int width = widths >= 16 ? 4 : widths >= 8 ? 3 : widths >= 4 ? 2 : 1;
  if constexpr ((widths & 1) == 0 && (TakesVectors || width == 1)) {
    using T = std::common_type_t<RealOf<Given, width, typename Function::Integer>...>;
    if constexpr (width == 1)
      return Function::at(static_cast<T>(given)...);
    else
      return vectors::EachComponent<Function>::apply(vectors::UpTo<T, width>(given)...);
  } else if constexpr (std::is_invocable_v<Function, const Given &...>) {
    return Function()(given...);
  } else {
    return call<Function, true>(+given...);
  }
}

template <class T> constexpr auto asFloats(const T &given) {
  if constexpr (ShapeOf<T>::width > 1)
    return vectors::assembled<ShapeOf<T>::width>([&](int i) {
      return static_cast<float>(vectors::UpTo<double, ShapeOf<T>::width>(given).parts[i]);
    });
  else
    return static_cast<float>(given);
}

template <class T> constexpr auto inverseRoot(T x) { return 1 / __builtin_sqrtl(x); }
template <class T> constexpr auto powerOfTen(T x) { return __builtin_powl(10, x); }

} // namespace brook::detail::shared

// A constant expression and a long double take the compiler's function. The struct lies outside
// `shared`, so that only the arguments' types give its last call a meaning.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define BROOK_SHARED(name, Whole, own, compilers)                                                  \
  namespace brook::detail::formulas {                                                              \
  struct name##Formula {                                                                           \
    using Integer = Whole;                                                                         \
    template <class T, class... Rest> static constexpr T at(T x, Rest... rest) {                   \
      if constexpr (!std::is_same_v<T, long double>)                                               \
        if (!__builtin_is_constant_evaluated())                                                    \
          return own(x, rest...);                                                                  \
      return static_cast<T>(compilers(x, rest...));                                                \
    }                                                                                              \
    template <class... Given>                                                                      \
    constexpr auto operator()(const Given &...given) const -> decltype(name(given...)) {           \
      return name(given...);                                                                       \
    }                                                                                              \
  };                                                                                               \
  }                                                                                                \
  namespace brook::detail::shared {                                                                \
  template <bool TakesVectors = true, class... Given> constexpr auto(name)(Given... given) {       \
    return call<formulas::name##Formula, TakesVectors>(given...);                                  \
  }                                                                                                \
  template <bool TakesVectors = true, class... Given> constexpr auto(name##f)(Given... given) {    \
    return call<formulas::name##Formula, TakesVectors>(asFloats(given)...);                        \
  }                                                                                                \
  }
#define BROOK_FROM_C(name) BROOK_SHARED(name, double, abi::math::name, __builtin_##name##l)
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
BROOK_FROM_C(acos) BROOK_FROM_C(acosh) BROOK_FROM_C(asin) BROOK_FROM_C(asinh) BROOK_FROM_C(atan)
BROOK_FROM_C(atan2) BROOK_FROM_C(atanh) BROOK_FROM_C(cbrt) BROOK_FROM_C(cos) BROOK_FROM_C(cosh)
BROOK_FROM_C(erf) BROOK_FROM_C(erfc) BROOK_FROM_C(exp) BROOK_FROM_C(exp2) BROOK_FROM_C(expm1)
BROOK_FROM_C(hypot) BROOK_FROM_C(lgamma) BROOK_FROM_C(log) BROOK_FROM_C(log10) BROOK_FROM_C(log1p)
BROOK_FROM_C(log2) BROOK_FROM_C(pow) BROOK_FROM_C(sin) BROOK_FROM_C(sinh) BROOK_FROM_C(tan)
BROOK_FROM_C(tanh) BROOK_FROM_C(tgamma)
BROOK_SHARED(exp10, double, abi::math::exp10, shared::powerOfTen)
BROOK_SHARED(rsqrt, float, abi::math::rsqrt, shared::inverseRoot)
BROOK_SHARED(fmax, double, vectors::greaterOf, vectors::greaterOf)
BROOK_SHARED(fmin, double, vectors::lesserOf, vectors::lesserOf)
// clang-format on

#undef BROOK_FROM_C
#undef BROOK_SHARED

#endif
