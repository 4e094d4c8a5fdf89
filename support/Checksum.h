#pragma once

#include <string>
#include <string_view>

namespace brcc {

constexpr size_t checksumLength = 32;

/// A 128-bit hash in hexadecimal, which is the same on every machine.
std::string checksumOf(std::string_view bytes);

} // namespace brcc
