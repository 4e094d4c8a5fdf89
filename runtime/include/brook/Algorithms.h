// Totals, scans, compaction, sort and search. Each takes a stream's elements in row-major order,
// runs on its result's device, and may write to a stream that it reads.
#ifndef BROOK_ALGORITHMS_H
#define BROOK_ALGORITHMS_H

#include "KernelInterface.h"

namespace brook {

namespace detail {

/// A scan's first value, before it has the type of the elements.
struct FirstValue {
  const abi::ElementType &type;
  const void *data;
};

void exclusiveScan(const stream &input, const stream &output, const KernelInterface &operation,
                   const FirstValue &first);

} // namespace detail

/// output[i] folds input[0] to input[i] with a reduce kernel.
void inclusiveScan(const stream &input, const stream &output, const KernelInterface &operation,
                   detail::CallSite site = detail::CallSite::here());

/// output[i] folds `first` and then input[0] to input[i - 1]. `first` is an element, or a number
/// for every component of one.
template <class T>
void exclusiveScan(const stream &input, const stream &output, const KernelInterface &operation,
                   const T &first, detail::CallSite site = detail::CallSite::here()) {
  const detail::Caller caller(site, "exclusiveScan");
  detail::exclusiveScan(input, output, operation, {detail::ElementOf<T>::type, &first});
}

/// Resizes `kept` to hold just the values whose flag is not zero, in order. Returns their number.
unsigned long long compact(const stream &values, const stream &flags, const stream &kept,
                           detail::CallSite site = detail::CallSite::here());

/// Sorts integer or floating-point scalars into ascending order.
void sort(const stream &keys, const stream &sorted,
          detail::CallSite site = detail::CallSite::here());
inline void sort(const stream &keys, detail::CallSite site = detail::CallSite::here()) {
  sort(keys, keys, site);
}

/// Each value goes where its key goes. Equal keys keep their order.
void sortByKey(const stream &keys, const stream &values, const stream &sortedKeys,
               const stream &sortedValues, detail::CallSite site = detail::CallSite::here());
inline void sortByKey(const stream &keys, const stream &values,
                      detail::CallSite site = detail::CallSite::here()) {
  sortByKey(keys, values, keys, values, site);
}

namespace detail {

namespace bases {
template <class T, class Handle> struct StreamOf;
}

/// Any stream, by a conversion that matches worse than a program's own function of the same name.
struct AnyStream {
  AnyStream(const stream &given, CallSite place = CallSite::here()) : handle(given), site(place) {}

  const stream &handle;
  /// Of the call that takes it.
  CallSite site;
};

/// A stream, or a host variable of a built-in type.
struct Destination {
  Destination(const stream &given) : handle(&given) {}
  template <class T, class = std::enable_if_t<ElementOf<T>::type.scalar != abi::Scalar::Struct &&
                                              !std::is_const_v<T>>>
  Destination(T &given) : Destination(ElementOf<T>::type, &given) {}
  Destination(const abi::ElementType &elementType, void *address)
      : type(&elementType), variable(address) {}

  const stream *handle = nullptr;
  const abi::ElementType *type = nullptr;
  void *variable = nullptr;
};

enum class Total { Sum, Minimum, Maximum };

constexpr const char *nameOf(Total total) {
  return total == Total::Sum ? "sum" : total == Total::Minimum ? "minimum" : "maximum";
}

/// What such scalars are added in, unless the caller names a type.
constexpr abi::Scalar sumScalarOf(abi::Scalar scalar) {
  using abi::Scalar;
  if (scalar == Scalar::Fixed || scalar == Scalar::ShortFixed)
    return Scalar::Float;
  if (scalar == Scalar::Char || scalar == Scalar::Short)
    return Scalar::Long;
  return scalar == Scalar::UChar || scalar == Scalar::UShort ? Scalar::ULong : scalar;
}

template <class T> auto zeroSumOf() {
  constexpr abi::Scalar scalar = sumScalarOf(ElementOf<T>::type.scalar);
  using Integer = std::conditional_t<scalar == abi::Scalar::Long, long, unsigned long>;
  using Component = std::conditional_t<scalar == abi::Scalar::Float, float, Integer>;
  if constexpr (scalar == ElementOf<T>::type.scalar)
    return T();
  else if constexpr (ElementOf<T>::type.width == 1)
    return Component();
  else
    return vectors::VectorOf<Component, ElementOf<T>::type.width>();
}

void computeTotal(Total total, AnyStream input, const Destination &result);
double totalAsDouble(Total total, AnyStream input);
void findLargest(AnyStream input, const Destination &result);
unsigned long long foldByKey(AnyStream input, const stream &values, const stream &uniqueKeys,
                             const stream &totals, const KernelInterface *operation);
void scanByKey(AnyStream input, const stream &values, const stream &output,
               const KernelInterface *operation);
void findLowerBounds(AnyStream input, const stream &queries, const stream &indices);

template <class T> T totalAs(Total total, AnyStream input) {
  static_assert(ElementOf<T>::type.scalar != abi::Scalar::Struct,
                "the library totals numbers and vectors; for a struct, write a reduce kernel");
  T result = T();
  computeTotal(total, input, {ElementOf<T>::type, &result});
  return result;
}

} // namespace detail

// Programs have these names for things of their own. So the functions lie where argument-dependent
// lookup does not find them, and are templates that lose to any other overload. A macro of the
// name, even `#define sum sum`, leaves that function out. `int &...` takes no template argument.
namespace brook_library {

// Each total has four forms: for a Stream<T>; for any stream, with the result's type in <>; for any
// stream of scalars, as a double; and into a host variable or a stream, as a reduction.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define BROOK_TOTAL(name, total, Result)                                                           \
  template <int &..., class T, class Handle>                                                       \
  auto name(const detail::bases::StreamOf<T, Handle> &input,                                       \
            detail::CallSite site = detail::CallSite::here()) {                                    \
    return detail::totalAs<Result>(total, {static_cast<const Handle &>(input), site});             \
  }                                                                                                \
  template <class T> T name(detail::AnyStream input) { return detail::totalAs<T>(total, input); }  \
  template <int &...> double name(detail::AnyStream input) {                                       \
    return detail::totalAsDouble(total, input);                                                    \
  }                                                                                                \
  template <int &...> void name(detail::AnyStream input, detail::Destination result) {             \
    detail::computeTotal(total, input, result);                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

#ifndef sum
/// Adds in the result's type, which may be wider. Integers of 8 and 16 bits default to 64.
BROOK_TOTAL(sum, detail::Total::Sum, decltype(detail::zeroSumOf<T>()))
#endif
#ifndef minimum
/// The first least of each component, or its first NaN.
BROOK_TOTAL(minimum, detail::Total::Minimum, T)
#endif
#ifndef maximum
/// The first largest of each component, or its first NaN.
BROOK_TOTAL(maximum, detail::Total::Maximum, T)
#endif
#undef BROOK_TOTAL

#ifndef argmax
/// The row-major index of the first largest scalar, or of the first NaN.
template <int &...> unsigned long long argmax(detail::AnyStream input) {
  unsigned long long index = 0;
  detail::findLargest(input, index);
  return index;
}
/// The same into integers, with a reduction's shapes. An index counts within its block.
template <int &...> void argmax(detail::AnyStream input, detail::Destination result) {
  detail::findLargest(input, result);
}
#endif

#ifndef reduceByKey
/// Resizes the results to hold the first key and the sum of each run of equal adjacent keys.
/// Returns the number of runs.
template <int &...>
unsigned long long reduceByKey(detail::AnyStream keys, detail::AnyStream values,
                               detail::AnyStream uniqueKeys, detail::AnyStream totals) {
  return detail::foldByKey(keys, values.handle, uniqueKeys.handle, totals.handle, nullptr);
}
/// The same with a reduce kernel.
template <int &...>
unsigned long long reduceByKey(detail::AnyStream keys, detail::AnyStream values,
                               detail::AnyStream uniqueKeys, detail::AnyStream totals,
                               const KernelInterface &operation) {
  return detail::foldByKey(keys, values.handle, uniqueKeys.handle, totals.handle, &operation);
}
#endif

#ifndef inclusiveScanByKey
/// output[i] is the sum of the values up to values[i] in its run of equal adjacent keys.
template <int &...>
void inclusiveScanByKey(detail::AnyStream keys, detail::AnyStream values,
                        detail::AnyStream output) {
  detail::scanByKey(keys, values.handle, output.handle, nullptr);
}
/// The same with a reduce kernel.
template <int &...>
void inclusiveScanByKey(detail::AnyStream keys, detail::AnyStream values, detail::AnyStream output,
                        const KernelInterface &operation) {
  detail::scanByKey(keys, values.handle, output.handle, &operation);
}
#endif

#ifndef lowerBound
/// indices[i] is the number of sorted keys that sort() would put before queries[i].
template <int &...>
void lowerBound(detail::AnyStream sorted, detail::AnyStream queries, detail::AnyStream indices) {
  detail::findLowerBounds(sorted, queries.handle, indices.handle);
}
#endif

} // namespace brook_library

using namespace brook_library;

} // namespace brook

#endif
