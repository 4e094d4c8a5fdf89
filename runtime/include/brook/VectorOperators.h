// Operators on the host's vectors, with the meaning that they have in kernels.
//
// Each operand needs a conversion, to a base class or to a Number, so an operator that the program
// defines itself is always the better match.
#ifndef BROOK_VECTOR_OPERATORS_H
#define BROOK_VECTOR_OPERATORS_H

#include <type_traits>

namespace brook::detail::vectors {

/// Names the vector of Width components, such as float3.
template <class T, int Width> struct Named;
template <class T, int Width> using VectorOf = typename Named<T, Width>::Type;

/// The base of VectorOf<T, Width>.
template <class T, int Width> struct Vector {};

/// What a comparison gives.
template <int Width> struct Vector<bool, Width> {
  /// Its value as a condition.
  int whole;
  bool x, y, z, w;
};

/// As a condition, `==` asks whether all components are equal, and `!=` whether any differs.
template <int Width> struct Equality : Vector<bool, Width> {
  constexpr operator bool() const { return this->whole; }
};

template <int Width> struct Truths : Vector<bool, Width> {
  [[deprecated("only .x is tested; use any(), all() or select()")]] constexpr
  operator bool() const {
    return this->whole;
  }
};

template <class T> struct Promotion {
  using Sum = decltype(T() + 0);
  using Wide = std::conditional_t<std::is_signed_v<Sum>, long, unsigned long>;
  using Type = std::conditional_t<std::is_floating_point_v<Sum>, float,
                                  std::conditional_t<(sizeof(Sum) > 4), Wide, Sum>>;
};

/// A scalar that is promoted to T. A double counts as a float unless it meets doubles, as a literal
/// does in a kernel.
template <class T> struct Number {
  std::conditional_t<std::is_floating_point_v<T>, double, T> value;

  template <class Scalar,
            class = std::enable_if_t<std::is_arithmetic_v<Scalar> || std::is_enum_v<Scalar>>,
            class = std::enable_if_t<std::is_same_v<typename Promotion<Scalar>::Type, T>>>
  constexpr Number(Scalar given) : value(given) {}
};

template <int Which, int Width, class Members> constexpr auto member(const Members &v) {
  if constexpr (Which == 0 || Which >= Width)
    return v.x;
  else if constexpr (Which == 1)
    return v.y;
  else if constexpr (Which == 2)
    return v.z;
  else
    return v.w;
}

/// Past the last component, the first.
template <int Which, class T, int Width> constexpr T component(const Vector<T, Width> &v) {
  if constexpr (std::is_same_v<T, bool>)
    return member<Which, Width>(v);
  else
    return member<Which, Width>(static_cast<const VectorOf<T, Width> &>(v));
}
template <int Which, class T> constexpr auto component(Number<T> number) { return number.value; }

/// A float saturates, and a NaN is 0.
template <class To, class From> constexpr To converted(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    constexpr To highest = static_cast<To>(~0UL >> (64 - 8 * sizeof(To) + std::is_signed_v<To>));
    constexpr To lowest = static_cast<To>(~highest);
    if (!(value > static_cast<From>(lowest) && value < static_cast<From>(highest)))
      return value > 0 ? highest : value < 0 ? lowest : 0;
  }
  return static_cast<To>(value);
}

/// Integers are computed without a sign, so that they wrap.
template <class T> constexpr auto wrapping(T value) {
  if constexpr (std::is_integral_v<T>)
    return static_cast<std::make_unsigned_t<T>>(value);
  else
    return value;
}

template <class T> constexpr T quotient(T a, T b) {
  if constexpr (std::is_integral_v<T>)
    if (b == 0 || (std::is_signed_v<T> && b == T(-1)))
      return static_cast<T>(wrapping(a) * wrapping(b));
  return a / b;
}

/// Converts the operands' components to T, and combines them.
template <class T, int Width, class Left, class Right, class Combine>
constexpr VectorOf<T, Width> combined(const Left &a, const Right &b, Combine combine) {
  const auto at = [&](auto i) {
    return static_cast<T>(
        combine(static_cast<T>(component<i.value>(a)), static_cast<T>(component<i.value>(b))));
  };
  using std::integral_constant;
  if constexpr (Width == 2)
    return {at(integral_constant<int, 0>()), at(integral_constant<int, 1>())};
  else if constexpr (Width == 3)
    return {at(integral_constant<int, 0>()), at(integral_constant<int, 1>()),
            at(integral_constant<int, 2>())};
  else
    return {at(integral_constant<int, 0>()), at(integral_constant<int, 1>()),
            at(integral_constant<int, 2>()), at(integral_constant<int, 3>())};
}

template <class T, int Width> constexpr bool any(const Vector<T, Width> &v) {
  return component<0>(v) || component<1>(v) || component<2>(v) || component<3>(v);
}
template <class T, int Width> constexpr bool all(const Vector<T, Width> &v) {
  return component<0>(v) && component<1>(v) && component<2>(v) && component<3>(v);
}

enum class Whole { First, All, Any };

template <Whole whole, class T, int Width, class Left, class Right, class Compare>
constexpr auto compared(const Left &a, const Right &b, Compare compare) {
  const auto at = [&](auto p, auto q) -> bool {
    return compare(static_cast<T>(p), static_cast<T>(q));
  };
  Vector<bool, Width> truths{
      0, at(component<0>(a), component<0>(b)), at(component<1>(a), component<1>(b)),
      at(component<2>(a), component<2>(b)), at(component<3>(a), component<3>(b))};
  truths.whole = whole == Whole::First ? truths.x : whole == Whole::All ? all(truths) : any(truths);
  return std::conditional_t<whole == Whole::First, Truths<Width>, Equality<Width>>{truths};
}

template <class T, int Width> constexpr VectorOf<T, Width> &derived(Vector<T, Width> &v) {
  return static_cast<VectorOf<T, Width> &>(v);
}

template <class T> using IfNumeric = std::enable_if_t<!std::is_same_v<T, bool>, T>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and operators.
// FORM takes an operator's own arguments, its template's head, and both operands with their
// scalars.
#define BROOK_HEAD template <class T, int Width, class = IfNumeric<T>>
#define BROOK_BOTH_HEAD template <class T, class Other, int Width>
#define BROOK_LEFT const Vector<T, Width> &
#define BROOK_RIGHT const Vector<Other, Width> &
#define BROOK_WITH(Scalar, FORM, ...)                                                              \
  FORM(BROOK_HEAD, BROOK_LEFT, T, Number<Scalar>, Scalar, __VA_ARGS__)                             \
  FORM(BROOK_HEAD, Number<Scalar>, Scalar, BROOK_LEFT, T, __VA_ARGS__)
#define BROOK_FORMS(FORM, ...)                                                                     \
  FORM(BROOK_BOTH_HEAD, BROOK_LEFT, T, BROOK_RIGHT, Other, __VA_ARGS__)                            \
  BROOK_WITH(int, FORM, __VA_ARGS__)                                                               \
  BROOK_WITH(unsigned, FORM, __VA_ARGS__)                                                          \
  BROOK_WITH(long, FORM, __VA_ARGS__)                                                              \
  BROOK_WITH(unsigned long, FORM, __VA_ARGS__) BROOK_WITH(float, FORM, __VA_ARGS__)

#define BROOK_OPERATOR(head, Left, P, Right, Q, op, value)                                         \
  head constexpr auto operator op(Left a, Right b)                                                 \
      ->VectorOf<decltype(static_cast<P>(1) op static_cast<Q>(1)), Width> {                        \
    using Result = decltype(static_cast<P>(1) op static_cast<Q>(1));                               \
    return combined<Result, Width>(a, b, [](Result p, Result q) { return value; });                \
  }
#define BROOK_COMPOUND(head, Right, op, assign)                                                    \
  head constexpr auto operator assign(Vector<T, Width> &a, Right b)                                \
      ->decltype(derived(a) = a op b) {                                                            \
    return derived(a) = a op b;                                                                    \
  }
#define BROOK_ARITHMETIC(op, assign, value)                                                        \
  BROOK_FORMS(BROOK_OPERATOR, op, value)                                                           \
  BROOK_COMPOUND(BROOK_BOTH_HEAD, BROOK_RIGHT, op, assign)                                         \
  BROOK_COMPOUND(BROOK_HEAD, Number<int>, op, assign)                                              \
  BROOK_COMPOUND(BROOK_HEAD, Number<unsigned>, op, assign)                                         \
  BROOK_COMPOUND(BROOK_HEAD, Number<long>, op, assign)                                             \
  BROOK_COMPOUND(BROOK_HEAD, Number<unsigned long>, op, assign)                                    \
  BROOK_COMPOUND(BROOK_HEAD, Number<float>, op, assign)
#define BROOK_COMPARISON(head, Left, P, Right, Q, op, whole)                                       \
  head constexpr auto operator op(Left a, Right b) {                                               \
    using Common = decltype(static_cast<P>(1) + static_cast<Q>(1));                                \
    return compared<Whole::whole, Common, Width>(a, b, [](Common p, Common q) { return p op q; }); \
  }
// With a scalar on either side they stay C's own, which may skip the right side.
#define BROOK_LOGICAL(op)                                                                          \
  BROOK_COMPARISON(BROOK_BOTH_HEAD, BROOK_LEFT, T, BROOK_RIGHT, Other, op, First)                  \
  template <int Width>                                                                             \
  constexpr Equality<Width> operator op(Equality<Width> a, Equality<Width> b) {                    \
    return {{a.whole op b.whole, a.x op b.x, a.y op b.y, a.z op b.z, a.w op b.w}};                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

BROOK_ARITHMETIC(+, +=, wrapping(p) + wrapping(q))
BROOK_ARITHMETIC(-, -=, wrapping(p) - wrapping(q))
BROOK_ARITHMETIC(*, *=, wrapping(p) * wrapping(q))
BROOK_ARITHMETIC(/, /=, quotient(p, q))
BROOK_ARITHMETIC(%, %=, q == 0 ? 0 : wrapping(p) - wrapping(quotient(p, q)) * wrapping(q))
BROOK_ARITHMETIC(<<, <<=, wrapping(p) << (q & (8 * sizeof p - 1)))
BROOK_ARITHMETIC(>>, >>=, p >> (q & (8 * sizeof p - 1)))
BROOK_ARITHMETIC(&, &=, p &q)
BROOK_ARITHMETIC(|, |=, p | q)
BROOK_ARITHMETIC(^, ^=, p ^ q)
BROOK_FORMS(BROOK_COMPARISON, ==, All)
BROOK_FORMS(BROOK_COMPARISON, !=, Any)
BROOK_FORMS(BROOK_COMPARISON, <, First)
BROOK_FORMS(BROOK_COMPARISON, <=, First)
BROOK_FORMS(BROOK_COMPARISON, >, First)
BROOK_FORMS(BROOK_COMPARISON, >=, First)
BROOK_LOGICAL(&&)
BROOK_LOGICAL(||)

BROOK_HEAD constexpr auto operator+(BROOK_LEFT v) { return v * 1; }
BROOK_HEAD constexpr auto operator-(BROOK_LEFT v) { return v * -1; }
BROOK_HEAD constexpr auto operator~(BROOK_LEFT v) { return v ^ -1; }
BROOK_HEAD constexpr auto &operator++(Vector<T, Width> &v) { return v += 1; }
BROOK_HEAD constexpr auto &operator--(Vector<T, Width> &v) { return v -= 1; }
BROOK_HEAD constexpr auto operator++(Vector<T, Width> &v, int) {
  const auto old = derived(v);
  ++v;
  return old;
}
BROOK_HEAD constexpr auto operator--(Vector<T, Width> &v, int) {
  const auto old = derived(v);
  --v;
  return old;
}

template <class T, int Width> constexpr Truths<Width> operator!(const Vector<T, Width> &v) {
  return compared<Whole::First, bool, Width>(v, v, [](bool p, bool) { return !p; });
}
template <int Width> constexpr Equality<Width> operator!(Equality<Width> v) {
  return {{!v.whole, !v.x, !v.y, !v.z, !v.w}};
}

/// `condition ? b : a` for each component, which C++ cannot overload.
template <class T, class Other, int Width>
constexpr VectorOf<T, Width> select(const Vector<T, Width> &a, const Vector<T, Width> &b,
                                    const Vector<Other, Width> &condition) {
  VectorOf<T, Width> chosen = a;
  const bool takes[] = {component<0>(condition) != 0, component<1>(condition) != 0,
                        component<2>(condition) != 0, component<3>(condition) != 0};
  for (int i = 0; i < Width; ++i)
    if (takes[i])
      chosen[i] = static_cast<const VectorOf<T, Width> &>(b)[i];
  return chosen;
}

#undef BROOK_LOGICAL
#undef BROOK_COMPARISON
#undef BROOK_ARITHMETIC
#undef BROOK_COMPOUND
#undef BROOK_OPERATOR
#undef BROOK_FORMS
#undef BROOK_WITH
#undef BROOK_RIGHT
#undef BROOK_LEFT
#undef BROOK_BOTH_HEAD
#undef BROOK_HEAD

} // namespace brook::detail::vectors

#endif
