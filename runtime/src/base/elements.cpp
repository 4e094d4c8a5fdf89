#include "base/elements.h"

#include "base/error.h"

#include <brook/VectorDataType.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <optional>
#include <utility>

namespace brook::detail {
namespace {

bool isFraction(abi::Scalar scalar) {
  return scalar == abi::Scalar::Fixed || scalar == abi::Scalar::ShortFixed;
}

/// Nothing if T has no room for it. An integer may change its sign, so that -1 sets all bits.
template <class T, class Number> std::optional<T> narrowed(Number value) {
  if constexpr (std::is_integral_v<T> && std::is_integral_v<Number>) {
    if (!std::in_range<std::make_signed_t<T>>(value) &&
        !std::in_range<std::make_unsigned_t<T>>(value))
      return std::nullopt;
  } else if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (!(std::trunc(value) >= static_cast<double>(Limits::lowest()) &&
          value < std::ldexp(1.0, Limits::digits)))
      return std::nullopt;
  }
  return static_cast<T>(value);
}

/// Says whether the value fits.
template <class Number> bool storeComponent(Number value, abi::Scalar scalar, std::byte *place) {
  return withScalarType(scalar, [&]<class T>(T) {
    std::optional<T> stored = narrowed<T>(value);
    if constexpr (std::is_unsigned_v<T> && sizeof(T) <= 2)
      if (isFraction(scalar))
        stored = FixedComponent<T>(value).bits;
    if (stored)
      std::memcpy(place, &*stored, sizeof(T));
    return stored.has_value();
  });
}

} // namespace

unsigned Component::size() const {
  return withScalarType(scalar, [](auto zero) -> unsigned { return sizeof zero; });
}

double Component::number(const std::byte *element) const {
  return withScalarType(scalar, [&]<class T>(T) {
    const auto value = static_cast<double>(load<T>(element + offset));
    return isFraction(scalar) ? value / static_cast<double>(std::numeric_limits<T>::max()) : value;
  });
}

std::string Component::format(const std::byte *element) const {
  return withScalarType(scalar, [&]<class T>(T) {
    const auto value = +load<T>(element + offset);
    if (scalar == abi::Scalar::UInt || scalar == abi::Scalar::ULong)
      if (value > 0xffff)
        return text("0x", std::hex, std::uppercase, value);
    return text(std::setprecision(std::numeric_limits<T>::max_digits10), value);
  });
}

std::vector<Component> componentsOf(const abi::ElementType &type) {
  std::vector<Component> components;
  const auto add = [&](const abi::Run &run) {
    const unsigned size = Component{run.scalar, 0}.size();
    for (unsigned i = 0; i < run.count; ++i)
      components.push_back({run.scalar, run.offset + i * size});
  };
  for (const abi::Run &run : type.runs)
    add(run);
  if (components.empty() && type.scalar != abi::Scalar::Struct)
    add({type.scalar, 0, type.width});
  return components;
}

bool sameType(const abi::ElementType &a, const abi::ElementType &b) {
  return a.scalar == b.scalar && a.size == b.size;
}

bool isBool(const abi::ElementType &type) { return std::string_view(type.name) == "bool"; }

std::string formatType(const abi::ElementType &type) {
  if (type.scalar == abi::Scalar::Struct)
    return text(type.name, " (", type.size, " bytes)");
  return type.name;
}

std::string formatElement(const abi::ElementType &type, const std::byte *element) {
  constexpr size_t mostShown = 16;
  const std::vector<Component> components = componentsOf(type);
  if (components.size() == 1)
    return components[0].format(element);
  std::string result = "{";
  for (size_t i = 0; i < components.size() && i < mostShown; ++i)
    result += text(i == 0 ? "" : ", ", components[i].format(element));
  return result + (components.size() > mostShown ? ", ...}" : "}");
}

Bytes convertedElement(const abi::ElementType &from, const std::byte *value,
                       const abi::ElementType &to) {
  if (sameType(from, to) && !isBool(to))
    return {value, value + to.size};
  const bool isNumber = from.scalar != abi::Scalar::Struct && from.width == 1;
  Bytes element(to.size);
  if (to.scalar == abi::Scalar::Struct && isNumber && Component{from.scalar, 0}.number(value) == 0)
    return element;
  if (from.scalar == abi::Scalar::Struct || to.scalar == abi::Scalar::Struct ||
      (!isNumber && from.width != to.width))
    fail("the value has type ", formatType(from), ", but the elements have type ", formatType(to));

  const std::vector<Component> sources = componentsOf(from), targets = componentsOf(to);
  for (size_t i = 0; i < targets.size(); ++i) {
    const Component &source = sources[isNumber ? 0 : i];
    const auto store = [&](auto number) {
      return storeComponent(number, to.scalar, &element[targets[i].offset]);
    };
    const bool fits = withScalarType(from.scalar, [&]<class T>(T) {
      if (isBool(to))
        return store(source.number(value) != 0 ? 1 : 0);
      return isFraction(from.scalar) || isBool(from) ? store(source.number(value))
                                                     : store(load<T>(value + source.offset));
    });
    if (!fits)
      fail("the value ", formatElement(from, value), " does not fit in ", formatType(to));
  }
  return element;
}

Bytes repeated(const Bytes &element, size_t count) {
  Bytes bytes(element.size() * count);
  size_t done = std::min(element.size(), bytes.size());
  std::copy_n(element.begin(), done, bytes.begin());
  for (; done < bytes.size(); done *= 2)
    std::copy_n(bytes.data(), std::min(done, bytes.size() - done), &bytes[done]);
  return bytes;
}

} // namespace brook::detail
