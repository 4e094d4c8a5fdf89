#include "frontend/syntax/Outline.h"

namespace brcc {
namespace {

using Kind = FileName::Kind;

class Scanner {
public:
  Scanner(const Source &source, Diagnostics &diagnostics, Outline &outline)
      : source(source), diagnostics(diagnostics), outline(outline) {}

  void run() {
    unsigned namespaces = 0;
    for (uint32_t next = 1; next < source.size();) {
      if (uint32_t brace = namespaceBrace(next)) {
        ++namespaces;
        next = brace + 1;
      } else if (source[next] == "}") {
        if (namespaces > 0)
          --namespaces;
        else
          diagnostics.report(diag::StrayBracket, at(next)) << "}";
        ++next;
      } else {
        next = (startsKernel(next) ? kernel(next) : hostDeclaration(next)) + 1;
      }
    }
  }

private:
  uint32_t namespaceBrace(uint32_t i) const {
    if (source[i] == "extern" && source[i + 1].kind == Token::Kind::String)
      return source[i + 2] == "{" ? i + 2 : 0;
    i += source[i] == "inline";
    if (source[i] != "namespace")
      return 0;
    for (++i; source[i].isWord() || source[i] == "::";)
      ++i;
    return source[i] == "{" ? i : 0;
  }

  bool isAttribute(uint32_t i) const { return source[i] == "Attribute" && source[i + 1] == "["; }

  bool isKeywordHere(uint32_t i) const {
    return isKernelKeyword(source, i) && !outline.declares(source[i].text, Kind::Type);
  }

  bool startsKernel(uint32_t first) const {
    // A word at the start of a later line may follow a macro that this pass never saw defined.
    for (uint32_t i = first; source[i].isWord() &&
                             (i == first || isKeyword(source[i - 1].text) || !source[i].startsLine);
         ++i)
      if (isKeywordHere(i))
        return true;
    return isAttribute(first);
  }

  bool interrupts(uint32_t i) const {
    return source[i].startsLine && (isKeywordHere(i) || isAttribute(i));
  }

  /// `type name(...) {` cannot stand in a kernel.
  bool startsFunction(uint32_t first) const {
    if (!source[first].startsLine || !source[first].isWord() ||
        !source[first - 1].isOneOf(";", "}") || source[first].isOneOf("else", "do"))
      return false;
    uint32_t i = first;
    while (i < first + 12 && (source[i].isWord() || source[i] == "*"))
      ++i;
    return i > first + 1 && source[i] == "(" && !isKeyword(source[i - 1].text) &&
           source[source.skip(i)] == "{";
  }

  uint32_t kernel(uint32_t first) {
    uint32_t i = isAttribute(first) ? source.skip(first + 1) : first;
    while (source[i].isWord() || source[i] == "*")
      ++i;
    uint32_t name = source[i - 1].isWord() && !isKeyword(source[i - 1].text) ? i - 1 : 0;
    uint32_t parameters = i < source.size() && source[i] == "(" ? source.closerOf(i) : 0;
    // A ';' between the parentheses is a slip for ',', not the end of a prototype.
    while (i + 1 < source.size() && source[i] != "{" &&
           (source[i] != ";" || (i < parameters && parameters < source.size())))
      ++i;
    i += source[i] == ";" && source[i + 1] == "{";
    // If its opening brace is missing, the body runs to the next brace that closes nothing.
    bool lacksBrace = i > parameters + 1 && source[parameters] == ")" && source[i] == ";";
    uint32_t last = source[i] == "{" ? source.closerOf(i) : i;
    while (lacksBrace && last < source.size() && source[last] != "}" && !interrupts(last) &&
           !startsFunction(last))
      last = source.skip(last);
    if (lacksBrace && source[last] != "}")
      last = i;
    bool defined = source[last] != ";";
    last = std::min(last, source.size() - 1);
    // If its closing brace is missing, a kernel ends where the next function begins.
    for (++i; i < last; ++i)
      if (interrupts(i) || startsFunction(i))
        last = i - 1;
    outline.kernels.push_back({{first, last}, name, defined});
    if (name != 0)
      outline.names.insert_or_assign(source[name].text,
                                     FileName{Kind::Kernel, name, {first, last}});
    return last;
  }

  uint32_t hostDeclaration(uint32_t first) {
    uint32_t last = first;
    bool hasParameters = false, hasValue = false;
    for (uint32_t i = first; i < source.size(); i = source.skip(i)) {
      if (i > first && (source[i] == "}" || interrupts(i)))
        break;
      last = source.skip(i) - 1;
      hasValue |= source[i] == "=" && source[i - 1] != "operator";
      hasParameters |= source[i] == "(" && !source[i - 1].isOneOf("__attribute__", "alignas");
      if (source[i] == ";" || (source[i] == "{" && (i == first || (hasParameters && !hasValue))))
        break;
    }
    outline.hostDeclarations.push_back({first, last});
    collectNames({first, last});
    return last;
  }

  void add(Kind kind, uint32_t token, ir::Range range) {
    if (kind == Kind::Function)
      outline.hostFunctions[source[token].text].push_back({kind, token, range});
    auto [entry, added] =
        outline.names.try_emplace(source[token].text, FileName{kind, token, range});
    // A definition takes the place of an `extern` declaration.
    if (!added && entry->second.kind == Kind::Variable)
      entry->second = {kind, token, range};
  }

  /// Returns the last token of the struct, union, class or enum that starts here.
  uint32_t collectTagged(uint32_t keyword, ir::Range range) {
    uint32_t tag = source[keyword + 1].isWord() ? keyword + 1 : 0, brace = keyword + 1;
    while (source[brace].isWord() && (brace == tag || source[brace + 1].isOneOf("{", ":")))
      ++brace;
    if (source[brace] == ":")
      while (brace < range.last && source[brace] != "{")
        ++brace;
    if (source[brace] != "{" || source.closerOf(brace) > range.last)
      return std::max(keyword, tag);
    if (tag != 0)
      outline.tags.try_emplace(source[tag].text, FileName{Kind::Type, tag, range});
    if (source[keyword] == "enum")
      for (ir::Range member : source.split(brace + 1, source.closerOf(brace)))
        if (source[member.first].isWord())
          add(Kind::Constant, member.first, range);
    return source.closerOf(brace);
  }

  void collectNames(ir::Range range) {
    Kind kind = Kind::Variable;
    bool named = false;
    for (uint32_t i = range.first; i <= range.last; i = source.skip(i)) {
      const Token &token = source[i];
      if (token.isOneOf("typedef", "using"))
        kind = Kind::Type;
      else if (token.isOneOf("const", "constexpr") && kind == Kind::Variable && !named &&
               source[range.first] != "extern")
        kind = Kind::Constant;
      else if (token.isOneOf("struct", "union", "class", "enum"))
        i = collectTagged(i, range);
      else if (token == ",")
        named = false;
      else if (!named && token.isWord() && !isKeyword(token.text) &&
               (i > range.first || source[i + 1] == "(") && source[i - 1] != "::" &&
               source[i + 1].isOneOf(";", ",", "=", "[", "(", "<")) {
        named = source[i + 1] != "<" || kind == Kind::Variable;
        if (named)
          add(source[i + 1] == "(" && kind != Kind::Type ? Kind::Function : kind, i, range);
      }
    }
  }

  const Source &source;
  Diagnostics &diagnostics;
  Outline &outline;
};

} // namespace

bool isKernelKeyword(const Source &source, uint32_t token) {
  if (!source[token].isOneOf("kernel", "reduce") || source[token - 1].isOneOf("::", ".", "->") ||
      !source[token + 1].isWord())
    return false;
  // `reduce float r` on a line of its own is a parameter, and no '(' follows its words.
  uint32_t end = token + 1;
  while (end < token + 12 && (source[end].isWord() || source[end] == "*"))
    ++end;
  return source[end] == "(" || (source[token] == "kernel" && source[token + 1] == "void");
}

Outline::Outline(const Source &source, Diagnostics &diagnostics) {
  Scanner(source, diagnostics, *this).run();
}

bool Outline::declares(std::string_view name, FileName::Kind kind) const {
  auto found = names.find(name);
  return found != names.end() ? found->second.kind == kind
                              : kind == Kind::Type && tags.contains(name);
}

} // namespace brcc
