// What SARIF and the language server protocol have in common.
#pragma once

#include "frontend/diagnostics/Render.h"

#include <llvm/Support/JSON.h>

namespace brcc {

namespace json = llvm::json;

/// JSON is UTF-8, so other bytes are replaced.
json::Value jsonText(std::string_view bytes);

/// A `file:` URI for an absolute path, and a relative reference for any other.
std::string uriOf(std::string_view path);
std::string pathOf(std::string_view uri);

/// The UTF-16 code units between the start of the line and the point. A byte order mark counts in
/// text that an editor sent, and not in a file.
uint32_t unitsBefore(const Span &span, Span::Point point, bool countsMark = false);
/// The byte at a position counted from 0 in lines and UTF-16 code units, or the end of its line.
size_t offsetAt(std::string_view text, int64_t line, int64_t units);

} // namespace brcc
