// Turns diagnostics into text, and tokens into places in files.
#pragma once

#include "frontend/source/Source.h"

namespace brcc {

/// As Clang shows them: the source line, a caret, fix-its, and the macros and includes behind it.
std::string renderText(const Source &source, const std::vector<Diagnostic> &diagnostics,
                       bool colour);

/// Bytes of one file. Lines and columns start at 1 and count bytes; `end` is past the last byte.
struct Span {
  struct Point {
    uint32_t offset, line, column;
  };
  std::string path;
  std::string_view fileText;
  Point begin, end;
};

std::optional<Span> spanOf(const Source &source, ir::Range range);
std::optional<Span> spanOf(const Source &source, const Diagnostic &diagnostic);
/// The bytes that a fix-it replaces. There are none if that would change only part of a macro.
std::optional<Span> spanOf(const Source &source, const FixIt &fix);

} // namespace brcc
