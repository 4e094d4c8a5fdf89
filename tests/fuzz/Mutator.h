// Changes a program token by token, so that most mutants get past the lexer, and many past the
// parser.
#pragma once

#include <string>
#include <string_view>

namespace brcc::fuzz {

/// The same arguments always give the same mutant. It may borrow tokens from `other`.
std::string mutate(std::string_view program, std::string_view other, unsigned seed,
                   unsigned mostEdits = 3);

} // namespace brcc::fuzz
