// What the generated function of a kernel is built from.
#ifndef BROOK_KERNEL_INTERFACE_H
#define BROOK_KERNEL_INTERFACE_H

#include "StreamHandle.h"

namespace brook {

/// A kernel as a value.
class KernelInterface {
public:
  constexpr explicit KernelInterface(const abi::Kernel &kernel) : kernel_(&kernel) {}
  /// A kernel that a header declares as functions has one that takes this and gives the descriptor.
  struct Query {};
  constexpr KernelInterface(const abi::Kernel &(*describe)(Query)) : kernel_(&describe({})) {}

  /// Where the calling thread's next launch of this kernel starts, x first.
  void domainOffset(uint4 offset) const;
  /// How many elements that launch runs in each dimension.
  void domainSize(uint4 size) const;

  const abi::Kernel &descriptor() const { return *kernel_; }

private:
  const abi::Kernel *kernel_;
};

/// The argument of a gather with declared extents: a stream or a host array.
class ArrayArgument {
public:
  ArrayArgument(const stream &handle) : argument{&handle, nullptr} {}
  ArrayArgument(const void *data) : argument{nullptr, data} {}

  abi::Argument argument;
};

#define BROOK_SCALAR_FOR_VECTOR                                                                    \
  [[deprecated("host code puts a scalar only in .x of a vector, and a kernel puts it in every "    \
               "component; write them all")]]

namespace detail {

/// Passes on the argument for a vector constant, and warns of a scalar.
template <class T, std::enable_if_t<!std::is_arithmetic_v<T>, int> = 0>
const T &asVector(const T &value) {
  return value;
}
template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
BROOK_SCALAR_FOR_VECTOR T asVector(T value) {
  return value;
}

template <class... Types>
using IfAnyScalar = std::enable_if_t<(std::is_arithmetic_v<Types> || ...)>;

} // namespace detail

/// Converts to any object pointer, as void * does in C.
struct UntypedPointer {
  void *address;

  template <class T> operator T *() const { return static_cast<T *>(address); }
  explicit operator bool() const { return address != nullptr; }
  bool operator==(const void *other) const { return address == other; }
  bool operator!=(const void *other) const { return address != other; }
};

inline UntypedPointer untyped(void *address) { return {address}; }

} // namespace brook

#endif
