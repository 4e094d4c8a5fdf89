// An open file, and the protocol's answers about it.
#pragma once

#include "driver/Json.h"
#include "frontend/Compilation.h"

namespace brcc::lsp {

/// What the editor has said that it understands.
struct Client {
  bool markdown = false, relatedInformation = false, codeActions = false, preferredActions = false;
};

class Document {
public:
  /// `options.source` holds its path and contents.
  Document(std::string uri, const FrontendOptions &options, Client client);

  bool includes(const std::string &file) const;

  json::Array diagnostics() const;
  json::Array quickFixes(const json::Object *range) const;
  json::Value hover(const json::Object *position) const;
  json::Array definitions(const json::Object *position) const;

private:
  uint32_t offsetOf(const json::Object *position) const;
  json::Object rangeOf(const Span &span) const;
  std::string uriOf(const Span &span) const;
  json::Object locationOf(const Span &span) const;
  Span placeOf(const Diagnostic &diagnostic) const;
  json::Object describe(const Diagnostic &diagnostic) const;

  std::string uri, path, text;
  Client client;
  /// The files whose text came from the editor.
  std::set<std::string> open;
  Compilation compilation;
  std::vector<Diagnostic> found;
};

/// One spelling for each file.
std::string canonicalPath(const std::string &path);

} // namespace brcc::lsp
