// Containers and spans in transfers.
#ifndef BROOK_HOST_RANGE_H
#define BROOK_HOST_RANGE_H

#include "VectorDataType.h"

#include <type_traits>

#ifndef BROOK_LEAN
#include "ToVector.h"
#endif

namespace brook::detail {

/// Defined in <brook/ToVector.h>.
template <class T> struct StdVector;

struct HostRange {
  const abi::ElementType &type;
  abi::Word count;
  /// The first element, or else the container that `copyBits` takes.
  void *address;
  /// For a std::vector<bool>, which packs its elements: copies them to or from an array.
  void (*copyBits)(void *container, bool *values);
};

template <class Range> Range &someRange();

template <class Range, class = void> constexpr bool isContiguousRange = false;
template <class Range>
constexpr bool isContiguousRange<
    Range, std::void_t<decltype(*someRange<Range>().data()), decltype(someRange<Range>().size())>> =
    std::is_pointer_v<decltype(someRange<Range>().data())>;

template <class Range, class = void> constexpr bool isBitVector = false;
template <class Range>
constexpr bool
    isBitVector<Range, std::void_t<typename Range::allocator_type, decltype(&Range::flip)>> = true;

/// A class that converts to a pointer is passed as that pointer, as it always was.
template <class Given, class Range = std::remove_reference_t<Given>>
using IfRange = std::enable_if_t<(isContiguousRange<Range> || isBitVector<Range>) &&
                                 !std::is_convertible_v<Given, const void *>>;

template <bool IsDestination, class Range> void copyBits(void *container, bool *values) {
  Range &bits = *static_cast<Range *>(container);
  for (decltype(bits.size()) i = 0; i < bits.size(); ++i) {
    if constexpr (IsDestination)
      bits[i] = values[i];
    else
      values[i] = bits[i];
  }
}

template <bool IsDestination, class Range> HostRange describeRange(Range &range) {
  const auto count = static_cast<abi::Word>(range.size());
  if constexpr (isBitVector<Range>) {
    return {ElementOf<bool>::type, count, const_cast<std::remove_const_t<Range> *>(&range),
            copyBits<IsDestination, Range>};
  } else {
    using Item = std::remove_pointer_t<decltype(range.data())>;
    using Element = std::remove_cv_t<std::remove_all_extents_t<Item>>;
    static_assert(!IsDestination || !std::is_const_v<Item>,
                  "write() copies the stream to the range, which must not be const");
    static_assert(std::is_trivially_destructible_v<Element>,
                  "a transfer needs one flat range of elements, not a range of containers");
    constexpr abi::Word itemBytes = sizeof(Item);
    return {ElementOf<Element>::type, count * (itemBytes / sizeof(Element)),
            const_cast<std::remove_cv_t<Item> *>(range.data()), nullptr};
  }
}

} // namespace brook::detail

#endif
