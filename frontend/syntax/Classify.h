// Decides what each word is. `out`, `iter`, `half` or `float2` is a keyword or a type only where a
// name could not stand, and only until the program declares a variable of that name.
#pragma once

#include "frontend/syntax/Outline.h"

namespace brcc {

enum class WordClass : uint8_t { Verbatim, Name, Type, Qualifier, Vout, Attribute, IndexOf };

/// One for each token of a kernel or a file-scope declaration.
std::vector<WordClass> classify(const Source &source, const Outline &outline, ir::Range range,
                                bool isKernel);

/// A type that needs no declaration and is no C keyword, such as `float3` or `uint8_t`.
std::optional<ir::Type> builtinType(std::string_view name);
std::vector<std::string_view> builtinTypeNames();
bool isTypeKeyword(std::string_view word);

} // namespace brcc
