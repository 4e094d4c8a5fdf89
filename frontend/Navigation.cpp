#include "frontend/Navigation.h"
#include "frontend/source/ClangState.h"

#include <algorithm>

namespace brcc {
namespace {

bool holds(const Source &source, const std::optional<Span> &span, uint32_t offset) {
  return span && span->path == source.files[0].path && span->begin.offset <= offset &&
         offset <= span->end.offset;
}

std::optional<Meaning> macroAt(const Source &source, uint32_t offset) {
  for (const ClangState::MacroUse &use : source.clang->macroUses) {
    std::optional<Span> name = spanOfLocations(source, use.name, use.name);
    if (!holds(source, name, offset))
      continue;
    Meaning meaning{*name};
    if (auto whole = spanOfLocations(source, use.definition, use.definitionEnd))
      meaning.declaration = cat("#define ", whole->text());
    // A macro of the command line is in no file.
    if (auto definition = spanOfLocations(source, use.definition, use.definition);
        definition && !definition->path.starts_with('<'))
      meaning.definitions.push_back(*definition);
    return meaning;
  }
  return {};
}

Meaning meaningOf(const Compilation &compilation, uint32_t token, const Span &name) {
  const auto &[source, outline, analysis] =
      std::tie(compilation.source, compilation.outline, compilation.analysis);
  std::string_view text = source[token].text;
  Meaning meaning{name};
  std::vector<uint32_t> definitions;
  if (auto use = std::ranges::find(analysis.uses, token, &Use::token); use != analysis.uses.end()) {
    std::tie(meaning.declaration, meaning.summary) = llvm::StringRef(use->description).split('\n');
    definitions = {use->declaration};
  } else if (source[token - 1].isOneOf(".", "->")) {
    return meaning;
  } else if (auto kernel = analysis.kernels.find(text); kernel != analysis.kernels.end()) {
    const KernelInfo *meant = &kernel->second;
    auto space = source[token - 1] == "::" ? outline.namespaces.resolve(source, at(token - 2))
                                           : outline.namespaces.at(token);
    for (; kernel != analysis.kernels.end() && kernel->first == text; ++kernel)
      meant = kernel->second.space == space ? &kernel->second : meant;
    // A template shows its head as it is written.
    std::optional<FunctionHead> head = readFunctionHead(source, meant->first);
    if (meant->function)
      meaning.declaration = signatureOf(*meant->function);
    else if (head)
      meaning.declaration = source.spelling({meant->first, source.closerOf(head->parameters)});
    definitions = {meant->name};
  } else if (auto tag = outline.tags.find(text); tag != outline.tags.end()) {
    definitions = {tag->second.token};
  } else if (auto global = outline.names.find(text);
             global != outline.names.end() && global->second.kind != DeclaredName::Kind::Variable) {
    definitions = {global->second.token};
  }
  for (uint32_t definition : definitions)
    if (std::optional<Span> span = spanOf(source, at(definition)))
      meaning.definitions.push_back(*span);
  return meaning;
}

} // namespace

std::optional<Meaning> meaningAt(const Compilation &compilation, uint32_t offset) {
  const Source &source = compilation.source;
  if (std::optional<Meaning> macro = macroAt(source, offset))
    return macro;
  for (uint32_t i = 1; i < source.size(); ++i) {
    const Token &token = source[i];
    if (!token.isWord() || token.file != 0 || offset < token.begin || offset > token.end)
      continue;
    // Of the tokens that a macro makes, only those of its arguments stand in the call.
    std::optional<Span> name = spanOf(source, at(i));
    if (holds(source, name, offset) && name->text() == token.text)
      return meaningOf(compilation, i, *name);
  }
  return {};
}

} // namespace brcc
