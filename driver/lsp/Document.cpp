#include "driver/lsp/Document.h"
#include "frontend/Navigation.h"

#include <filesystem>

namespace brcc::lsp {
namespace {

using json::Array;
using json::Object;

std::string titleOf(const std::vector<Replacement> &fix) {
  std::vector<std::string> steps;
  for (const auto &[span, text] : fix) {
    std::string added = llvm::StringRef(text).trim().str();
    steps.push_back(span.text().empty() ? cat("Insert '", added, "'")
                    : text.empty()      ? cat("Remove '", span.text(), "'")
                                        : cat("Change '", span.text(), "' to '", added, "'"));
  }
  return join(steps, "; ");
}

} // namespace

std::string canonicalPath(const std::string &path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
}

Document::Document(std::string uri, const FrontendOptions &options, Client client)
    : uri(std::move(uri)), path(options.source.path), text(options.source.contents.value_or("")),
      client(client), compilation(options), found(compilation.diagnostics.sorted()) {
  for (const auto &[file, contents] : options.source.unsaved)
    open.insert(file);
}

bool Document::includes(const std::string &file) const {
  return std::ranges::any_of(compilation.source.files, [&](const SourceFile &each) {
    return canonicalPath(each.path) == file;
  });
}

Object Document::rangeOf(const Span &span) const {
  bool isOpen = span.path == path || open.contains(canonicalPath(span.path));
  auto positionOf = [&](Span::Point point) {
    return Object{{"line", point.line - 1}, {"character", unitsBefore(span, point, isOpen)}};
  };
  return Object{{"start", positionOf(span.begin)}, {"end", positionOf(span.end)}};
}

uint32_t Document::offsetOf(const Object *position) const {
  return position ? offsetAt(text, position->getInteger("line").value_or(0),
                             position->getInteger("character").value_or(0))
                  : 0;
}

std::string Document::uriOf(const Span &span) const {
  return span.path == path
             ? uri
             : brcc::uriOf(std::filesystem::absolute(span.path).lexically_normal().string());
}

Object Document::locationOf(const Span &span) const {
  return Object{{"uri", uriOf(span)}, {"range", rangeOf(span)}};
}

Span Document::placeOf(const Diagnostic &diagnostic) const {
  return spanInMainFile(compilation.source, diagnostic)
      .value_or(Span{path, text, {0, 1, 1}, {0, 1, 1}});
}

Object Document::describe(const Diagnostic &diagnostic) const {
  std::string message = diagnostic.message();
  Array related;
  auto relate = [&](const Span &span, const std::string &remark) {
    related.push_back(Object{{"location", locationOf(span)}, {"message", jsonText(remark)}});
  };
  if (std::optional<Span> own = spanOf(compilation.source, diagnostic);
      own && own->path != path && !own->path.starts_with('<')) {
    relate(*own, message);
    message = client.relatedInformation
                  ? "in an included file: " + message
                  : cat("in ", own->path, ':', own->begin.line, ": ", message);
  }
  for (const Diagnostic &note : diagnostic.notes) {
    if (std::optional<Span> span = spanOf(compilation.source, note);
        span && client.relatedInformation)
      relate(*span, note.message());
    else
      message += '\n' + note.message();
  }
  Object described{{"range", rangeOf(placeOf(diagnostic))},
                   {"severity", diagnostic.severity == Severity::Error ? 1 : 2},
                   {"code", jsonText(diagnostic.code())},
                   {"source", "brcc"},
                   {"message", jsonText(message)}};
  if (client.relatedInformation)
    described["relatedInformation"] = std::move(related);
  return described;
}

Array Document::diagnostics() const {
  Array list;
  for (const Diagnostic &diagnostic : found)
    list.push_back(describe(diagnostic));
  return list;
}

Array Document::quickFixes(const Object *range) const {
  Array actions;
  uint32_t begin = offsetOf(range ? range->getObject("start") : nullptr),
           end = offsetOf(range ? range->getObject("end") : nullptr);
  for (const Diagnostic &diagnostic : found) {
    std::vector<Replacement> fix = replacementsOf(compilation.source, diagnostic);
    // An edit to another file would come as a surprise.
    if (fix.empty() || fix[0].span.path != path)
      continue;
    if (Span place = placeOf(diagnostic); place.end.offset < begin || end < place.begin.offset)
      continue;
    Array edits;
    for (const Replacement &each : fix)
      edits.push_back(Object{{"range", rangeOf(each.span)}, {"newText", jsonText(each.text)}});
    actions.push_back(Object{{"title", jsonText(titleOf(fix))},
                             {"kind", "quickfix"},

                             {"diagnostics", Array{describe(diagnostic)}},
                             {"edit", Object{{"changes", Object{{uri, std::move(edits)}}}}}});
    if (client.preferredActions)
      (*actions.back().getAsObject())["isPreferred"] = true;
  }
  return actions;
}

json::Value Document::hover(const Object *position) const {
  std::optional<Meaning> meaning = meaningAt(compilation, offsetOf(position));
  if (!meaning || meaning->declaration.empty())
    return nullptr;
  std::string shown = client.markdown
                          ? cat("```brook\n", meaning->declaration, "\n```\n", meaning->summary)
                          : cat(meaning->declaration, '\n', meaning->summary);
  return Object{{"contents", Object{{"kind", client.markdown ? "markdown" : "plaintext"},
                                    {"value", jsonText(shown)}}},
                {"range", rangeOf(meaning->name)}};
}

Array Document::definitions(const Object *position) const {
  Array locations;
  if (std::optional<Meaning> meaning = meaningAt(compilation, offsetOf(position)))
    for (const Span &span : meaning->definitions)
      locations.push_back(locationOf(span));
  return locations;
}

} // namespace brcc::lsp
