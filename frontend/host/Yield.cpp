// The runtime's headers come first in every generated file, and bring global names that plain C++
// does not have: their own, such as `fixed`, and those of some C headers, such as `y1`.
#include "frontend/host/Host.h"
#include "frontend/syntax/Context.h"

#include <algorithm>

namespace brcc {
namespace {

using Owner = SystemName::Owner;
using Kind = DeclaredName::Kind;

/// Whether it defines a type or a variable, in a form that cannot be misread.
bool isPlainDefinition(const Source &source, const DeclaredName &name) {
  for (uint32_t i = name.range.first; i < name.token; i = source.skip(i))
    if (source[i].isOneOf("extern", "operator") || (source[i] == "<" && name.kind != Kind::Type))
      return false;
  return name.kind != Kind::Function && name.kind != Kind::Kernel;
}

bool looksLikeType(const Source &source, uint32_t i) {
  return source[i + 1].isWord() || source[i + 1].isOneOf("*", "&", "(", "{") ||
         (source[i - 1] == "<" && source[i + 1].isOneOf(">", ",")) ||
         (source[i - 1] == "(" && source[i - 2] == "sizeof");
}

class Yielder {
public:
  Yielder(const Source &source, const Outline &outline, Edits &edits)
      : source(source), outline(outline), edits(edits) {}

  void run() {
    for (ir::Range range : outline.hostDeclarations)
      for (uint32_t i = range.first; i <= range.last; ++i) {
        if (source[i] == "using")
          opened.emplace(source[i + 1 + (source[i + 1] == "namespace")].text);
        if (source[i].isWord() && source.system(source[i].text).isGlobalOf(Owner::Runtime))
          mentions[source[i].text].push_back(i);
        if (ir::isLibraryFunction(source[i].text))
          libraryUses[source[i].text].push_back(i);
      }
    for (const auto &[name, declarations] : outline.candidates)
      for (const DeclaredName &each : declarations)
        if (each.visibleUntil == 0 && isSeenEverywhere(each) && isPlainDefinition(source, each))
          yieldToProgram(name, each);
    for (const auto &[name, tokens] : mentions)
      yieldToHeader(name, tokens);
    // After `using namespace brook`, a function of the library would clash with a variable or type.
    for (const auto &[name, tokens] : libraryUses)
      if (opened.contains("brook") && outline.candidates.contains(name) && !isAskedOfBrook(tokens))
        edits.yielded.emplace(name, false);
  }

private:
  bool isGlobal(const DeclaredName &name) const {
    return outline.namespaces.skipTransparent(name.space) == Namespaces::global;
  }

  bool isSeenEverywhere(const DeclaredName &name) const {
    const Namespaces &namespaces = outline.namespaces;
    return isGlobal(name) ||
           opened.contains(namespaces.nameOf(namespaces.skipTransparent(name.space)));
  }

  bool isAskedOfBrook(std::string_view name) { return isAskedOfBrook(mentions[name]); }
  bool isAskedOfBrook(const std::vector<uint32_t> &tokens) const {
    return std::ranges::any_of(
        tokens, [&](uint32_t i) { return source[i - 1] == "::" && source[i - 2] == "brook"; });
  }

  void yieldToProgram(std::string_view name, const DeclaredName &declaration) {
    const SystemName &system = source.system(name);
    if (system.isImplicitMacro && !system.isGlobalObject)
      edits.undefined.emplace(name);
    // C++ allows the same typedef twice, and a namespace may hold its own.
    bool clashes = system.isGlobalOf(Owner::CLibrary)
                       ? declaration.kind != Kind::Type && isGlobal(declaration)
                       : system.isGlobalOf(Owner::Runtime) && !isAskedOfBrook(name);
    // `using namespace brook` would make the two ambiguous.
    clashes |= name == "Error" && opened.contains("brook") && !isAskedOfBrook(name);
    if (clashes && !system.isMacro && !system.isGlobalOf(Owner::Included))
      edits.yielded.emplace(name, declaration.kind != Kind::Type);
  }

  void yieldToHeader(std::string_view name, const std::vector<uint32_t> &tokens) {
    const SystemName &system = source.system(name);
    if (system.isGlobalOf(Owner::CLibrary) || isAskedOfBrook(name) || edits.yielded.contains(name))
      return;
    auto provider = std::ranges::find_if(
        system.spaces, [&](const auto &space) { return opened.contains(space.first); });
    if (system.isGlobalOf(Owner::Included) ||
        (provider != system.spaces.end() && !provider->second)) {
      edits.yielded.emplace(name, false);
      return;
    }
    if (provider == system.spaces.end())
      return;
    // A function such as std::fixed shares its name with a type, and the use tells which is meant.
    edits.yielded.emplace(name, true);
    for (uint32_t i : tokens) {
      bool isQualified = source[i - 1] == "::" && (isName(source[i - 2]) || source[i - 2] == ">");
      if (!isQualified && !source[i - 1].isOneOf(".", "->", "<<", ">>") &&
          (source[i - 1] == "::" || looksLikeType(source, i)))
        edits.replace(at(i), ir::yieldedName(name));
    }
  }

  const Source &source;
  const Outline &outline;
  Edits &edits;
  /// The namespaces that some `using` names.
  std::set<std::string_view> opened;
  std::map<std::string_view, std::vector<uint32_t>> mentions, libraryUses;
};

} // namespace

void yieldNames(const Source &source, const Outline &outline, Edits &edits) {
  Yielder(source, outline, edits).run();
}

} // namespace brcc
