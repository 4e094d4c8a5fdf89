// One input through the compiler, for the fuzzer and for its seeded slice.
#pragma once

#include <string>
#include <string_view>

namespace brcc::fuzz {

struct Outcome {
  bool accepted = false;
  /// Clang checked its OpenCL C. It does not check the same text twice.
  bool validated = false;
  /// Empty unless brcc is at fault.
  std::string fault;
  /// The generated C++, if it was accepted.
  std::string cpp;
};

Outcome attempt(std::string_view text);

} // namespace brcc::fuzz
