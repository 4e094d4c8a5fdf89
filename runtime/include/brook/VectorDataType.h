// The element types as host code sees them. They are packed as a C compiler packs them.
#ifndef BROOK_VECTOR_DATA_TYPE_H
#define BROOK_VECTOR_DATA_TYPE_H

#include "VectorOperators.h"
#include "abi.h"

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

namespace brook::detail {

template <class T> struct ElementOf;
template <class T, bool = std::is_enum_v<T>> struct ProgramElement {
  static constexpr abi::ElementType type{"struct", abi::Scalar::Struct, 1, sizeof(T), {}};
};
/// An enum that names no underlying type has the one that it is promoted to, as in a kernel.
template <class T, class Own = std::underlying_type_t<T>>
auto integerOf(int) -> decltype(T{Own()}, Own());
template <class T, class Promoted = std::common_type_t<T, int>>
auto integerOf(...)
    -> std::conditional_t<sizeof(T) == sizeof(Promoted), Promoted, std::underlying_type_t<T>>;
template <class T> struct ProgramElement<T, true> : ElementOf<decltype(integerOf<T>(0))> {};

/// What the runtime knows about an element. A type without a specialisation is an enum or a struct.
template <class T> struct ElementOf : ProgramElement<T> {};
template <class T> struct ElementOf<const T> : ElementOf<T> {};

/// A kernel's char is signed, even where the host's is not.
using SignedChar = std::conditional_t<std::is_signed_v<char>, char, signed char>;

/// Whether a vector of these components passes for a pointer to Target.
template <class Target, class Component>
using IfPointsTo = std::enable_if_t<std::is_convertible_v<Component *, Target *> ||
                                    (std::is_same_v<Component, SignedChar> &&
                                     std::is_convertible_v<char *, Target *>)>;

/// Takes a fixed-point component either as a fraction of one or, from an integer of its own type,
/// as its bits.
template <class Bits> struct FixedComponent {
  static constexpr float one = static_cast<Bits>(~0U);
  Bits bits;

  constexpr FixedComponent(Bits raw = 0) : bits(raw) {}
  template <class Number> constexpr FixedComponent(Number value) : bits(nearest(value)) {}

private:
  static constexpr Bits nearest(float value) {
    const float scaled = value > 0 ? (value < 1 ? value : 1) * one : 0;
    const auto whole = static_cast<Bits>(scaled);
    return scaled - whole < 0.5F ? whole : whole + 1;
  }
};

} // namespace brook::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define BROOK_ELEMENT(Type, kind, width)                                                           \
  template <> struct brook::detail::ElementOf<Type> {                                              \
    static constexpr abi::ElementType type{#Type, abi::Scalar::kind, width, sizeof(Type), {}};     \
  };

// The conversions to pointers are templates, which C's own operators do not consider.
#define BROOK_COMPONENTS(T)                                                                        \
  constexpr T &operator[](long index) { return (&x)[index]; }                                      \
  constexpr const T &operator[](long index) const { return (&x)[index]; }                          \
  constexpr T &operator*() & { return x; }                                                         \
  constexpr const T &operator*() const & { return x; }                                             \
  void operator*() const && = delete;                                                              \
  template <class Target, class = ::brook::detail::IfPointsTo<Target, T>> operator Target *() {    \
    return reinterpret_cast<Target *>(&x);                                                         \
  }                                                                                                \
  template <class Target, class = ::brook::detail::IfPointsTo<const Target, T>>                    \
  operator const Target *() const {                                                                \
    return reinterpret_cast<const Target *>(&x);                                                   \
  }

#define BROOK_FROM(Type, width)                                                                    \
  template <class Other> constexpr Type(const ::brook::detail::vectors::Vector<Other, width> &v)
#define BROOK_TAKE(T, index)                                                                       \
  ::brook::detail::vectors::converted<T>(::brook::detail::vectors::component<index>(v))
#define BROOK_NAMED(Vector, T, kind, width)                                                        \
  template <> struct brook::detail::vectors::Named<T, width> {                                     \
    using Type = ::Vector;                                                                         \
  };                                                                                               \
  BROOK_ELEMENT(Vector, kind, width)

#define BROOK_VECTORS(name, T, kind)                                                               \
  struct name##2 : brook::detail::vectors::Vector<T, 2> {                                          \
    T x, y;                                                                                        \
    constexpr name##2(T first = 0, T second = 0) : x(first), y(second) {}                          \
    BROOK_FROM(name##2, 2) : name##2(BROOK_TAKE(T, 0), BROOK_TAKE(T, 1)) {}                        \
    BROOK_COMPONENTS(T)                                                                            \
  };                                                                                               \
  struct name##3 : brook::detail::vectors::Vector<T, 3> {                                          \
    T x, y, z;                                                                                     \
    constexpr name##3(T first = 0, T second = 0, T third = 0) : x(first), y(second), z(third) {}   \
    BROOK_FROM(name##3, 3) : name##3(BROOK_TAKE(T, 0), BROOK_TAKE(T, 1), BROOK_TAKE(T, 2)) {}      \
    BROOK_COMPONENTS(T)                                                                            \
  };                                                                                               \
  struct name##4 : brook::detail::vectors::Vector<T, 4> {                                          \
    T x, y, z, w;                                                                                  \
    constexpr name##4(T first = 0, T second = 0, T third = 0, T fourth = 0)                        \
        : x(first), y(second), z(third), w(fourth) {}                                              \
    BROOK_FROM(name##4, 4)                                                                         \
        : name##4(BROOK_TAKE(T, 0), BROOK_TAKE(T, 1), BROOK_TAKE(T, 2), BROOK_TAKE(T, 3)) {}       \
    BROOK_COMPONENTS(T)                                                                            \
  };                                                                                               \
  BROOK_ELEMENT(name, kind, 1)                                                                     \
  BROOK_NAMED(name##2, T, kind, 2) BROOK_NAMED(name##3, T, kind, 3) BROOK_NAMED(name##4, T, kind, 4)

#define BROOK_FRACTIONS(T)                                                                         \
  using Part = ::brook::detail::FixedComponent<T>;                                                 \
  float getAt(int index) const { return (&x)[index] / Part::one; }

#define BROOK_FIXED_VECTORS(name, T, kind)                                                         \
  struct name {                                                                                    \
    T x;                                                                                           \
    BROOK_FRACTIONS(T)                                                                             \
    constexpr name() : x(0) {}                                                                     \
    template <class Number, class = decltype(Number() * 1.0F)>                                     \
    constexpr name(Number value) : x(Part(value).bits) {}                                          \
    constexpr name(Part a, Part, Part, Part) : x(a.bits) {}                                        \
  };                                                                                               \
  struct name##2 {                                                                                 \
    T x, y;                                                                                        \
    BROOK_FRACTIONS(T)                                                                             \
    constexpr name##2(Part a = {}, Part b = {}, Part = {}, Part = {}) : x(a.bits), y(b.bits) {}    \
  };                                                                                               \
  struct name##3 {                                                                                 \
    T x, y, z;                                                                                     \
    BROOK_FRACTIONS(T)                                                                             \
    constexpr name##3(Part a = {}, Part b = {}, Part c = {}, Part = {})                            \
        : x(a.bits), y(b.bits), z(c.bits) {}                                                       \
  };                                                                                               \
  struct name##4 {                                                                                 \
    T x, y, z, w;                                                                                  \
    BROOK_FRACTIONS(T)                                                                             \
    constexpr name##4(Part a = {}, Part b = {}, Part c = {}, Part d = {})                          \
        : x(a.bits), y(b.bits), z(c.bits), w(d.bits) {}                                            \
  };                                                                                               \
  BROOK_ELEMENT(name, kind, 1)                                                                     \
  BROOK_ELEMENT(name##2, kind, 2) BROOK_ELEMENT(name##3, kind, 3) BROOK_ELEMENT(name##4, kind, 4)
// NOLINTEND(bugprone-macro-parentheses)

BROOK_VECTORS(char, ::brook::detail::SignedChar, Char)
BROOK_VECTORS(uchar, uchar, UChar)
BROOK_VECTORS(short, short, Short)
BROOK_VECTORS(ushort, ushort, UShort)
BROOK_VECTORS(int, int, Int)
BROOK_VECTORS(uint, uint, UInt)
BROOK_VECTORS(long, long, Long)
BROOK_VECTORS(ulong, ulong, ULong)
BROOK_VECTORS(float, float, Float)
BROOK_VECTORS(double, double, Double)
BROOK_FIXED_VECTORS(fixed, uchar, Fixed)
BROOK_FIXED_VECTORS(shortfixed, ushort, ShortFixed)
BROOK_ELEMENT(bool, UChar, 1)
BROOK_ELEMENT(signed char, Char, 1)
BROOK_ELEMENT(long long, Long, 1)
BROOK_ELEMENT(unsigned long long, ULong, 1)

#undef BROOK_FIXED_VECTORS
#undef BROOK_FRACTIONS
#undef BROOK_VECTORS
#undef BROOK_NAMED
#undef BROOK_TAKE
#undef BROOK_FROM
#undef BROOK_COMPONENTS
#undef BROOK_ELEMENT

/// Stanford's unaligned float4, which every float4 now is.
typedef float4 float4ua;

#endif
