#pragma once

#include <string>

namespace brcc::opencl {

/// Clang's errors for this OpenCL C 1.2; empty if it has none. `wide` is BROOK_WIDE.
std::string validate(const std::string &source, bool wide = false);

} // namespace brcc::opencl
