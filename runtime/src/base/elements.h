// Elements whose type is known only at run time.
#pragma once

#include <brook/abi.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace brook::detail {

using Bytes = std::vector<std::byte>;

template <class T> T load(const std::byte *address) {
  T value;
  std::memcpy(static_cast<void *>(&value), address, sizeof(T));
  return value;
}

/// Calls `action` with a zero of the C++ type that stores a scalar.
template <class Action> auto withScalarType(abi::Scalar scalar, Action action) {
  switch (scalar) {
  case abi::Scalar::Char: return action(std::int8_t{});
  case abi::Scalar::Short: return action(std::int16_t{});
  case abi::Scalar::UShort:
  case abi::Scalar::ShortFixed: return action(std::uint16_t{});
  case abi::Scalar::Int: return action(std::int32_t{});
  case abi::Scalar::UInt: return action(std::uint32_t{});
  case abi::Scalar::Long: return action(std::int64_t{});
  case abi::Scalar::ULong: return action(std::uint64_t{});
  case abi::Scalar::Float: return action(float{});
  case abi::Scalar::Double: return action(double{});
  case abi::Scalar::UChar:
  case abi::Scalar::Fixed:
  case abi::Scalar::Struct: break;
  }
  return action(std::uint8_t{});
}

/// One scalar of an element.
struct Component {
  abi::Scalar scalar;
  unsigned offset;

  unsigned size() const;
  bool isFloating() const { return scalar == abi::Scalar::Float || scalar == abi::Scalar::Double; }
  /// Its value, where a fixed-point one is a fraction of one.
  double number(const std::byte *element) const;
  std::string format(const std::byte *element) const;
};

/// Empty for a struct that only C++ has seen.
std::vector<Component> componentsOf(const abi::ElementType &type);

bool sameType(const abi::ElementType &a, const abi::ElementType &b);
/// A bool is stored as a uchar, but may hold only 0 or 1.
bool isBool(const abi::ElementType &type);
std::string formatType(const abi::ElementType &type);
/// "3" or "{1.5, 2}".
std::string formatElement(const abi::ElementType &type, const std::byte *element);

/// A value as an element of another type. A number stands for every component, and a fraction is
/// cut off as in C++. Throws if the types do not convert, or a component has no room for its value.
Bytes convertedElement(const abi::ElementType &from, const std::byte *value,
                       const abi::ElementType &to);
Bytes repeated(const Bytes &element, size_t count);

} // namespace brook::detail
