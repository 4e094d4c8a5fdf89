#include "driver/Sarif.h"
#include "driver/Explain.h"

#include <llvm/Support/FormatVariadic.h>

namespace brcc {
namespace {

using json::Array;
using json::Object;

Object textOf(std::string_view text) { return Object{{"text", jsonText(text)}}; }

/// A single brace would start a placeholder.
Object messageOf(std::string_view text) {
  std::string escaped;
  for (char c : text)
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  return textOf(escaped);
}

Object regionOf(const Span &span) {
  return Object{{"startLine", span.begin.line},
                {"startColumn", unitsBefore(span, span.begin) + 1},
                {"endLine", span.end.line},
                {"endColumn", unitsBefore(span, span.end) + 1}};
}

Object locationOf(const std::optional<Span> &span) {
  if (!span)
    return {};
  return Object{
      {"physicalLocation", Object{{"artifactLocation", Object{{"uri", uriOf(span->path)}}},
                                  {"region", regionOf(*span)}}}};
}

Object fixOf(const std::vector<Replacement> &replacements) {
  Array list;
  for (const Replacement &each : replacements)
    list.push_back(
        Object{{"deletedRegion", regionOf(each.span)}, {"insertedContent", textOf(each.text)}});
  Object change{{"artifactLocation", Object{{"uri", uriOf(replacements[0].span.path)}}},
                {"replacements", std::move(list)}};
  return Object{{"artifactChanges", Array{std::move(change)}}};
}

} // namespace

void SarifLog::add(const Source &source, const std::vector<Diagnostic> &diagnostics) {
  for (const Diagnostic &diagnostic : diagnostics) {
    codes.insert(diagnostic.code());
    Object result{{"ruleId", jsonText(diagnostic.code())},
                  {"level", diagnostic.severity == Severity::Error ? "error" : "warning"},
                  {"message", messageOf(diagnostic.message())}};
    if (std::optional<Span> span = spanOf(source, diagnostic))
      result["locations"] = Array{locationOf(span)};
    Array related;
    for (const Diagnostic &note : diagnostic.notes) {
      Object location = locationOf(spanOf(source, note));
      location["id"] = related.size();
      location["message"] = messageOf(note.message());
      related.push_back(std::move(location));
    }
    if (!related.empty())
      result["relatedLocations"] = std::move(related);
    if (std::vector<Replacement> fix = replacementsOf(source, diagnostic); !fix.empty())
      result["fixes"] = Array{fixOf(fix)};
    results.push_back(std::move(result));
  }
}

std::string SarifLog::text() const {
  Array rules;
  for (std::string_view code : codes)
    rules.push_back(
        Object{{"id", jsonText(code)}, {"fullDescription", messageOf(meaningOf(code))}});
  Object driver{{"name", "brcc"}, {"version", BROOK_VERSION}, {"rules", std::move(rules)}};
  Object run{{"tool", Object{{"driver", std::move(driver)}}},
             {"columnKind", "utf16CodeUnits"},
             {"results", Array(results)}};
  json::Value log = Object{{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                                       "schemas/sarif-schema-2.1.0.json"},
                           {"version", "2.1.0"},
                           {"runs", Array{std::move(run)}}};
  return llvm::formatv("{0:2}\n", log);
}

} // namespace brcc
