// `p = malloc(n)` is C++ if p is a `void *`, and is then left alone.
#include "frontend/host/Host.h"
#include "frontend/syntax/Classify.h"
#include "frontend/syntax/Context.h"

#include <algorithm>

namespace brcc {
namespace {

bool isAllocator(const Token &token) {
  return token.isOneOf("malloc", "calloc", "realloc", "alloca", "valloc", "memalign",
                       "aligned_alloc", "brmalloc", "brcalloc", "brrealloc");
}

class Allocations {
public:
  Allocations(const Source &source, Edits &edits) : source(source), edits(edits) {}

  void scan(ir::Range range) {
    for (uint32_t i = range.first; i <= range.last; ++i) {
      if (isName(source[i]))
        noteIfDeclared(i);
      if (isAllocator(source[i]) && source[i + 1] == "(" && source[i - 1].isOneOf("=", "return") &&
          source[source.skip(i + 1)].isOneOf(";", ",", ")"))
        calls.push_back(i);
    }
  }

  void addCasts() {
    for (uint32_t call : calls)
      if (needsCast(call))
        edits.wrap(source, {call, source.closerOf(call + 1)}, "::brook::untyped");
  }

private:
  /// A name, and whether it or what it points to takes a `void *`.
  struct Declared {
    uint32_t token;
    bool takesVoid;
  };

  bool isVoidLike(const Token &type) const {
    auto alias = declared.find(type.text);
    return type.isOneOf("void", "auto", "bool", ">", ")") ||
           (alias != declared.end() && alias->second.back().takesVoid);
  }

  void noteIfDeclared(uint32_t name) {
    if (source[name - 1] == "using" && source[name + 1] == "=")
      return declared[source[name].text].push_back({name, source[name + 2] == "void"});
    if (!source[name + 1].isOneOf(";", ",", "=", ")", "(", "[", "{"))
      return;
    uint32_t type = name - 1;
    // A member function may be defined outside its class.
    while (source[type] == "::" && source[name + 1] == "(")
      type -= 2;
    bool isPointer = false;
    for (; source[type].isOneOf("*", "&", "const", "volatile", "__restrict"); --type)
      isPointer |= source[type] == "*";
    if (source[type] == "," && lastType != 0 &&
        source.openerAround(type) == source.openerAround(lastType) &&
        source[source.openerAround(type)] != "(")
      type = lastType;
    if (!isName(source[type]) && !isTypeKeyword(source[type].text) &&
        !source[type].isOneOf("auto", "bool", ">"))
      return;
    if (source[source.openerAround(type)] != "(")
      lastType = type;
    // Only C++ has a class that takes a pointer.
    bool takesVoid = isPointer
                         ? source[type] != ">" && source[type] != "bool" && isVoidLike(source[type])
                         : isVoidLike(source[type]) || source[type - 1] == "::";
    declared[source[name].text].push_back({name, takesVoid});
  }

  /// The name of the function that returns here, or 0 for a lambda or an operator.
  uint32_t functionAround(uint32_t token) const {
    for (uint32_t brace = source.openerAround(token); brace != 0;
         brace = source.openerAround(brace)) {
      // Old C declares parameters between the parentheses and the brace.
      uint32_t i = source.skipBack(brace);
      while (source[brace - 1] == ";" && source.openerAround(brace) == 0 &&
             !source[i].isOneOf("", "("))
        i = source.skipBack(i);
      while (source[i].isOneOf("const", "noexcept", "override", "mutable"))
        i = source.skipBack(i);
      if (source[i] == "[" ||
          (source[i] == "(" && !source[i - 1].isOneOf("if", "for", "while", "switch", "catch")))
        return source[i] == "(" && isName(source[i - 1]) ? i - 1 : 0;
    }
    return 0;
  }

  bool needsCast(uint32_t call) const {
    uint32_t target =
        source[call - 1] == "return" ? functionAround(call) : source.skipBack(call - 1);
    while (source[target] == "[")
      target = source.skipBack(target);
    if (target == 0)
      return false;
    auto found = declared.find(source[target].text);
    if (found == declared.end())
      return true;
    const std::vector<Declared> &all = found->second;
    auto next = std::ranges::upper_bound(all, target, {}, &Declared::token);
    if (source[target - 1].isOneOf(".", "->") || next == all.begin())
      return !std::ranges::all_of(all, &Declared::takesVoid);
    // The nearest one whose block is still open.
    for (unsigned steps = 0; next != all.begin() && ++steps < 100;) {
      uint32_t opener = source.openerAround((--next)->token);
      if (source[opener] != "{" || source.closerOf(opener) > call)
        return !next->takesVoid;
    }
    return !std::ranges::all_of(all, &Declared::takesVoid);
  }

  const Source &source;
  Edits &edits;
  std::unordered_map<std::string_view, std::vector<Declared>> declared;
  /// The type of the declaration that a comma may continue.
  uint32_t lastType = 0;
  std::vector<uint32_t> calls;
};

} // namespace

void castAllocations(const Source &source, const Outline &outline, Edits &edits) {
  Allocations allocations(source, edits);
  for (ir::Range range : outline.hostDeclarations)
    allocations.scan(range);
  allocations.addCasts();
}

} // namespace brcc
