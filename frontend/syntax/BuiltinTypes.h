// The names of types that need no declaration.
#pragma once

#include "ir/Type.h"

#include <optional>
#include <string_view>

namespace brcc {

/// One that is no C keyword, such as `float3` or `uint8_t`.
std::optional<ir::Type> builtinType(std::string_view name);
std::vector<std::string_view> builtinTypeNames();
bool isTypeKeyword(std::string_view word);
/// Whether `std::name` is a type, as far as kernels know.
bool isStandardType(std::string_view name);
/// Whether `std::name` takes the reference off a type.
bool isStrippingTrait(std::string_view name);

} // namespace brcc
