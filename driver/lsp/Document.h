// An open file, and the protocol's answers about it.
#pragma once

#include "driver/Json.h"
#include "frontend/Compilation.h"

namespace brcc::lsp {

class Document {
public:
  /// `options.source` holds its path and contents.
  Document(std::string uri, const FrontendOptions &options);

  json::Array diagnostics() const;
  json::Array quickFixes(const json::Object *range) const;
  json::Value hover(const json::Object *position) const;
  json::Array definitions(const json::Object *position) const;

private:
  uint32_t offsetOf(const json::Object *position) const;
  std::string uriOf(const Span &span) const;
  json::Object locationOf(const Span &span) const;
  Span placeOf(const Diagnostic &diagnostic) const;
  json::Object describe(const Diagnostic &diagnostic) const;

  std::string uri, path, text;
  Compilation compilation;
  std::vector<Diagnostic> found;
};

} // namespace brcc::lsp
