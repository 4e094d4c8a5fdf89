// Decides what each token is to the parser. `out`, `iter`, `class`, `half` or `float2` is a keyword
// or a type only where a name could not stand, and only until the program declares a variable of
// that name.
#pragma once

#include "frontend/syntax/BuiltinTypes.h"
#include "frontend/syntax/Outline.h"

namespace brcc {

enum class WordClass : uint8_t {
  Verbatim,
#define WORD_CLASS(name, token) name,
#include "frontend/syntax/WordClasses.def"
};

struct Word {
  WordClass wordClass;
  uint32_t token;
};

/// What parsing must know of a name.
struct NameKind {
  bool isType = false, isTemplate = false;
};

/// Some tokens to parse.
struct Excerpt {
  const Source &source;
  const Outline &outline;
  ir::Range range;
  /// Tells of the names in the structs and templates around them.
  std::function<std::optional<NameKind>(std::string_view)> enclosing = {};
};

/// Leaves out what semantic analysis ignores, or reads by itself: attributes, `using`, and the
/// members of a struct that are not data.
std::vector<Word> classify(const Excerpt &excerpt, bool isFunction);

} // namespace brcc
