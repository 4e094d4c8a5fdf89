#pragma once

#include <string>

namespace brcc::opencl {

/// Clang's errors for this OpenCL C 1.2; empty if it has none.
std::string validate(const std::string &source);

} // namespace brcc::opencl
