// Brook+'s typed stream.
#ifndef BROOK_STREAM_H
#define BROOK_STREAM_H

#include "brt.hpp"

namespace brook {

namespace detail {

/// An extent of any integer type. A list of these may mix types, and none is narrowed.
struct AnyExtent {
  template <class Integer,
            class = std::enable_if_t<std::is_integral_v<Integer> || std::is_enum_v<Integer>>>
  constexpr AnyExtent(Integer extent) : value(static_cast<double>(extent)) {}

  double value;
};

/// `extents` runs slowest first.
stream declareTyped(const abi::ElementType &type, std::initializer_list<AnyExtent> extents);
/// `dimensions` runs x first. Any `graphicsType` is refused.
stream declareTyped(const abi::ElementType &type, unsigned rank, const unsigned *dimensions,
                    const char *graphicsType);
stream requireType(const stream &handle, const abi::ElementType &type);
/// Lets a function deduce T and still match no better than a program's own that takes a stream.
/// Its namespace holds nothing for argument-dependent lookup to find.
namespace bases {
template <class T, class Handle> struct StreamOf {
private:
  StreamOf() = default;
  friend Handle;
};
} // namespace bases

} // namespace detail

/// A stream whose errors wait in error() and errorLog() and do not end the program.
template <class T> class Stream : public stream, public detail::bases::StreamOf<T, Stream<T>> {
public:
  Stream() = default;
  /// The extents run slowest first, as in a declaration: {height, width}.
  explicit Stream(std::initializer_list<detail::AnyExtent> extents)
      : stream(detail::declareTyped(detail::ElementOf<T>::type, extents)) {}
  /// `dimensions` runs x first: {width, height}.
  Stream(unsigned short rank, const unsigned *dimensions, const char *graphicsType = nullptr)
      : stream(detail::declareTyped(detail::ElementOf<T>::type, rank, dimensions, graphicsType)) {}
  Stream(const stream &other) : stream(detail::requireType(other, detail::ElementOf<T>::type)) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): these add the element type.
  template <class Start, class End>
  Stream domain(const Start &start, const End &end,
                detail::CallSite site = detail::CallSite::here()) const {
    return stream::domain(start, end, site);
  }
  Stream domain(const int4 &start, const int4 &end,
                detail::CallSite site = detail::CallSite::here()) const {
    return stream::domain(start, end, site);
  }

  /// A std::vector<T> of the elements, in row-major order.
  template <class Element = T>
  typename detail::StdVector<Element>::Type
  toVector(detail::CallSite site = detail::CallSite::here()) const {
    return stream::toVector<Element>(site);
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  /// Gives every element one value, on the device. A number stands for every component.
  template <class Value = T>
  void fill(const Value &value, detail::CallSite site = detail::CallSite::here()) const {
    constexpr bool needsCxx =
        !detail::isBuiltIn<T> || (std::is_class_v<Value> && !detail::isBuiltIn<Value>);
    if constexpr (needsCxx && std::is_convertible_v<const Value &, T>)
      stream::fill<T>(value, site);
    else
      stream::fill(value, site);
  }
};

} // namespace brook

#endif
