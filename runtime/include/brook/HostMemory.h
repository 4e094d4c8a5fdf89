// What the host compiler knows about the memory in a transfer.
#ifndef BROOK_HOST_MEMORY_H
#define BROOK_HOST_MEMORY_H

#include "VectorDataType.h"

#include <type_traits>

namespace brook::detail {

struct HostMemory {
  const abi::ElementType &type;
  /// All ones if it is not known.
  abi::Word bytes;
  /// The size is that of an array's type, which may be one row of a larger array.
  bool isArray;
};

template <class Memory>
using PointedTo =
    std::remove_cv_t<std::remove_all_extents_t<std::remove_pointer_t<std::decay_t<Memory>>>>;

template <class Memory>
using IfTypedMemory = std::enable_if_t<std::is_pointer_v<std::decay_t<Memory>> &&
                                       std::is_object_v<PointedTo<Memory>>>;

/// Whether ElementOf knows its scalars. The type may be incomplete.
template <class T, class = void> constexpr bool isBuiltIn = false;
template <class T>
constexpr bool isBuiltIn<T, std::void_t<decltype(sizeof(T))>> =
    ElementOf<T>::type.scalar != abi::Scalar::Struct;

// Inlined, so that an optimising compiler can see which object a pointer points into.
template <class Memory>
[[gnu::always_inline]] inline HostMemory describeMemory(const Memory &memory) {
  using Element = std::conditional_t<isBuiltIn<PointedTo<Memory>>, PointedTo<Memory>, HostMemory>;
  const abi::Word bytes = __builtin_object_size(memory, 0);
  // An array of one element often ends a struct that is allocated with room for more.
  if constexpr (std::extent_v<Memory> > 1)
    if (bytes == ~abi::Word{0})
      return {ElementOf<Element>::type, sizeof memory, true};
  return {ElementOf<Element>::type, bytes, false};
}

} // namespace brook::detail

#endif
