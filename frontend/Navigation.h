// What an editor asks about a place in the main file.
#pragma once

#include "frontend/Compilation.h"
#include "frontend/diagnostics/Render.h"

namespace brcc {

struct Meaning {
  Span name;
  /// Either may be empty.
  std::string declaration, summary;
  std::vector<Span> definitions;
};

/// For the name that holds this byte or ends just before it. Needs LanguageOptions::recordUses.
std::optional<Meaning> meaningAt(const Compilation &compilation, uint32_t offset);

} // namespace brcc
