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

  std::string_view text() const { return fileText.substr(begin.offset, end.offset - begin.offset); }
};

struct Replacement {
  Span span;
  std::string text;
};

std::optional<Span> spanOf(const Source &source, ir::Range range);
std::optional<Span> spanOf(const Source &source, const Diagnostic &diagnostic);
/// From the token at one Clang source location to the token at another.
std::optional<Span> spanOfLocations(const Source &source, uint32_t first, uint32_t last);
/// The diagnostic's own place, or else the #include in the main file that leads to it.
std::optional<Span> spanInMainFile(const Source &source, const Diagnostic &diagnostic);
/// A diagnostic's fix-its, all in one file. There are none if one would change part of a macro.
std::vector<Replacement> replacementsOf(const Source &source, const Diagnostic &diagnostic);

} // namespace brcc
