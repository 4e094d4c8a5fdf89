#include "frontend/diagnostics/Render.h"
#include "frontend/source/ClangState.h"

#include <clang/Frontend/TextDiagnostic.h>
#include <clang/Lex/Lexer.h>

namespace brcc {
namespace {

using clang::CharSourceRange;
using clang::SourceLocation;

SourceLocation locationOf(const Source &source, uint32_t token) {
  return SourceLocation::getFromRawEncoding(source[token].location);
}

CharSourceRange tokensOf(const Source &source, ir::Range range) {
  return CharSourceRange::getTokenRange(locationOf(source, range.first),
                                        locationOf(source, range.last));
}

CharSourceRange inFile(const Source &source, CharSourceRange range) {
  return clang::Lexer::makeFileCharRange(range, source.clang->sources, source.clang->language);
}

CharSourceRange bytesOf(const Source &source, const FixIt &fix) {
  CharSourceRange range = inFile(source, tokensOf(source, fix.range));
  if (fix.kind == FixIt::Kind::Before)
    range.setEnd(range.getBegin());
  if (fix.kind == FixIt::Kind::After)
    range.setBegin(range.getEnd());
  return range;
}

SourceLocation caretOf(const Source &source, const Diagnostic &diagnostic) {
  if (diagnostic.range.first == 0)
    return SourceLocation::getFromRawEncoding(diagnostic.location);
  uint32_t token = diagnostic.caret != 0 ? diagnostic.caret : diagnostic.range.first;
  SourceLocation after = inFile(source, tokensOf(source, at(token))).getEnd();
  return diagnostic.afterToken && after.isValid() ? after : locationOf(source, token);
}

std::optional<Span> spanOf(const Source &source, CharSourceRange bytes) {
  if (bytes.isInvalid())
    return {};
  const clang::SourceManager &sources = source.clang->sources;
  auto pointOf = [&](SourceLocation location) {
    auto [file, offset] = sources.getDecomposedLoc(location);
    return Span::Point{offset, sources.getLineNumber(file, offset),
                       sources.getColumnNumber(file, offset)};
  };
  return Span{sources.getBufferName(bytes.getBegin()).str(),
              sources.getBufferData(sources.getFileID(bytes.getBegin())), pointOf(bytes.getBegin()),
              pointOf(bytes.getEnd())};
}

void render(clang::TextDiagnostic &printer, llvm::raw_ostream &out, const Source &source,
            const Diagnostic &diagnostic) {
  std::string message = diagnostic.message();
  if (diagnostic.severity != Severity::Note)
    message += cat(" [", diagnostic.code(), ']');
  // Clang reads this byte as a switch of colour.
  std::erase(message, '\x7f');
  auto level = diagnostic.severity == Severity::Error     ? clang::DiagnosticsEngine::Error
               : diagnostic.severity == Severity::Warning ? clang::DiagnosticsEngine::Warning
                                                          : clang::DiagnosticsEngine::Note;
  std::vector<CharSourceRange> ranges;
  if (diagnostic.range.first != 0 && !diagnostic.afterToken)
    ranges.push_back(tokensOf(source, diagnostic.range));
  std::vector<clang::FixItHint> hints;
  for (const FixIt &fix : diagnostic.fixes)
    if (CharSourceRange bytes = bytesOf(source, fix); bytes.isValid())
      hints.push_back(clang::FixItHint::CreateReplacement(bytes, fix.text));
  SourceLocation caret = caretOf(source, diagnostic);
  if (caret.isInvalid() && diagnostic.severity != Severity::Note)
    out << "brcc: ";
  printer.emitDiagnostic(clang::FullSourceLoc(caret, source.clang->sources), level, message, ranges,
                         hints);
  for (const Diagnostic &note : diagnostic.notes)
    render(printer, out, source, note);
}

} // namespace

std::string renderText(const Source &source, const std::vector<Diagnostic> &diagnostics,
                       bool colour) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out.enable_colors(colour);
  ClangOptions<clang::DiagnosticOptions> options;
  options->ShowColors = colour;
  options->SnippetLineLimit = 4;
  options->MacroBacktraceLimit = 6;
  clang::TextDiagnostic printer(out, source.clang->language, options.argument());
  for (const Diagnostic &diagnostic : diagnostics)
    render(printer, out, source, diagnostic);
  return text;
}

std::optional<Span> spanOf(const Source &source, ir::Range range) {
  if (range.first == 0)
    return {};
  const clang::SourceManager &sources = source.clang->sources;
  CharSourceRange bytes = inFile(source, tokensOf(source, range));
  if (bytes.isInvalid())
    bytes = inFile(source, sources.getExpansionRange(locationOf(source, range.first)));
  return spanOf(source, bytes);
}

std::optional<Span> spanOf(const Source &source, const Diagnostic &diagnostic) {
  if (diagnostic.range.first != 0)
    return spanOf(source, diagnostic.range);
  SourceLocation place = source.clang->sources.getExpansionLoc(caretOf(source, diagnostic));
  return spanOf(source, CharSourceRange::getCharRange(place, place));
}

std::optional<Span> spanOfLocations(const Source &source, uint32_t first, uint32_t last) {
  return spanOf(source, inFile(source, CharSourceRange::getTokenRange(
                                           SourceLocation::getFromRawEncoding(first),
                                           SourceLocation::getFromRawEncoding(last))));
}

std::optional<Span> spanInMainFile(const Source &source, const Diagnostic &diagnostic) {
  const clang::SourceManager &sources = source.clang->sources;
  SourceLocation own = sources.getExpansionLoc(caretOf(source, diagnostic)), place = own;
  while (place.isValid() && !sources.isWrittenInMainFile(place))
    place = sources.getExpansionLoc(sources.getIncludeLoc(sources.getFileID(place)));
  if (place.isInvalid())
    return {};
  return place == own ? spanOf(source, diagnostic)
                      : spanOfLocations(source, place.getRawEncoding(), place.getRawEncoding());
}

std::vector<Replacement> replacementsOf(const Source &source, const Diagnostic &diagnostic) {
  std::vector<Replacement> replacements;
  for (const FixIt &fix : diagnostic.fixes) {
    std::optional<Span> span = spanOf(source, bytesOf(source, fix));
    if (!span || (!replacements.empty() && span->path != replacements[0].span.path))
      return {};
    replacements.push_back({*span, fix.text});
  }
  return replacements;
}

} // namespace brcc
