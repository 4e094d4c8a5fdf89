#include "frontend/diagnostics/Diagnostics.h"
#include "frontend/Limits.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <utility>

namespace brcc {
namespace {

std::string substitute(std::string_view text, const std::vector<std::string> &arguments) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%')
      result += text[i];
    else if (text[++i] == '%')
      result += '%';
    else if (text[i] == 's')
      result += arguments.at(text[++i] - '0') == "1" ? "" : "s";
    else
      result += arguments.at(text[i] - '0');
  }
  return result;
}

} // namespace

std::string typeText(const ir::Type &type) {
  std::string text = type.name();
  return type.nominal ? type.nominal->name + text.substr(type.base().name().size()) : text;
}

std::string fillPhrase(phrase id, const std::vector<std::string> &arguments) {
  static constexpr std::string_view texts[] = {
#define PHRASE(name, text) text,
#include "frontend/diagnostics/Phrases.def"
  };
  return substitute(texts[static_cast<size_t>(id)], arguments);
}

std::span<const CatalogueEntry> catalogue() {
  static constexpr CatalogueEntry entries[] = {
#define DIAGNOSTIC(name, code, severity, text) {code, Severity::severity, text},
#define NOTE(name, text) {"", Severity::Note, text},
#include "frontend/diagnostics/Catalogue.def"
  };
  return entries;
}

std::string_view Diagnostic::code() const { return catalogue()[static_cast<size_t>(id)].code; }

std::string Diagnostic::message() const {
  return substitute(catalogue()[static_cast<size_t>(id)].text, arguments);
}

Diagnostic &Diagnostic::note(diag noteId, ir::Range where) {
  return notes.emplace_back(Diagnostic{noteId, Severity::Note, where});
}

bool Diagnostics::full() const {
  return std::max(main.keptErrors, log->keptErrors) >= limits::errors;
}

Diagnostic &Diagnostics::report(diag id, ir::Range range) {
  return repeat({id, catalogue()[static_cast<size_t>(id)].severity, range});
}

Diagnostic &Diagnostics::repeat(const Diagnostic &diagnostic) {
  auto [first, last] = diagnostic.range;
  bool wanted = !full() && (first == 0 || log->seen.emplace(diagnostic.id, first, last).second);
  if (diagnostic.isError()) {
    ++log->errors;
    log->keptErrors += wanted;
  } else {
    auto choice = options.enabled.find(diagnostic.code());
    wanted &= !options.silent && (choice == options.enabled.end() || choice->second);
  }
  if (!wanted)
    return dropped = diagnostic;
  Diagnostic &added = log->kept.emplace_back(diagnostic);
  if (!added.isError() && options.asErrors && !isWithholding()) {
    added.severity = Severity::Error;
    promoted = true;
  }
  return added;
}

std::vector<Diagnostic> Diagnostics::withheld(const std::function<void()> &work) {
  Log own, *outer = std::exchange(log, &own);
  work();
  log = outer;
  return {std::make_move_iterator(own.kept.begin()), std::make_move_iterator(own.kept.end())};
}

void Diagnostics::directly(const std::function<void()> &work) {
  Log *outer = std::exchange(log, &main);
  work();
  log = outer;
}

void Diagnostics::setUnknownNameNote(Diagnostic note) {
  if (!unknownNameNote)
    unknownNameNote = std::move(note);
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::multimap<uint32_t, const Diagnostic *> byPlace;
  for (const Diagnostic &each : main.kept)
    byPlace.emplace(each.range.first, &each);
  std::vector<Diagnostic> list;
  for (const auto &[place, each] : byPlace)
    list.push_back(*each);
  auto unknown = std::ranges::find_if(list, [](const Diagnostic &each) {
    return (each.id == diag::UnknownName || each.id == diag::UnknownType) && each.fixes.empty();
  });
  if (unknown != list.end() && unknownNameNote)
    unknown->notes.push_back(*unknownNameNote);
  if (full())
    list.emplace_back(Diagnostic{diag::TooManyErrors, Severity::Error}) << limits::errors;
  return list;
}

std::string_view nearestSpelling(std::string_view word,
                                 const std::vector<std::string_view> &candidates) {
  if (word.size() > 100)
    return {};
  // What CUDA, OpenCL, GLSL and HLSL call things.
  static const std::map<std::string_view, std::string_view> translations = {
      {"vec2", "float2"},    {"vec3", "float3"},  {"vec4", "float4"},
      {"ivec2", "int2"},     {"ivec3", "int3"},   {"ivec4", "int4"},
      {"output", "out"},     {"inout", "out"},    {"__shared__", "shared"},
      {"__local", "shared"}, {"local", "shared"}, {"__syncthreads", "syncGroup"},
      {"mix", "lerp"},       {"fract", "frac"},   {"PI", "M_PI"}};
  auto translation = translations.find(word);
  std::string_view ours = translation != translations.end() ? translation->second
                          : word.starts_with("make_")       ? word.substr(5)
                                                            : "";
  if (auto found = std::ranges::find(candidates, ours); !ours.empty() && found != candidates.end())
    return *found;
  // Counted in halves, so that a swap of neighbours, or a change of case, is the likeliest typo.
  unsigned best = 2 * (word.size() / 3) + 2;
  std::string_view nearest;
  for (std::string_view candidate : candidates) {
    if (candidate == word || candidate.size() > word.size() + best)
      continue;
    unsigned edits = llvm::StringRef(word).edit_distance_insensitive(candidate, true, best);
    bool swapped = edits == 2 && word.size() > 2 && std::ranges::is_permutation(word, candidate);
    unsigned distance = swapped ? 1 : 2 * edits;
    if (distance < best || (distance == best && !nearest.empty() && candidate < nearest)) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

void suggest(Diagnostic &diagnostic, uint32_t token, std::string_view suggestion) {
  if (suggestion.empty())
    diagnostic << phrase::None;
  else
    diagnostic << phraseText(phrase::HintSpelling, suggestion)
               << replace(at(token), std::string(suggestion));
}

} // namespace brcc
