#include "base/elements.h"

#include "base/error.h"

#include <iomanip>
#include <limits>

namespace brook::detail {

unsigned Component::size() const {
  return withScalarType(scalar, [](auto zero) -> unsigned { return sizeof zero; });
}

double Component::number(const std::byte *element) const {
  return withScalarType(scalar, [&]<class T>(T) {
    const auto value = static_cast<double>(load<T>(element + offset));
    const bool fraction = scalar == abi::Scalar::Fixed || scalar == abi::Scalar::ShortFixed;
    return fraction ? value / static_cast<double>(std::numeric_limits<T>::max()) : value;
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

} // namespace brook::detail
