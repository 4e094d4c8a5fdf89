#include "frontend/host/Declaration.h"
#include "frontend/syntax/Classify.h"
#include "frontend/syntax/Context.h"

#include <algorithm>

namespace brcc {
namespace {

class Modernizer {
public:
  Modernizer(const Source &source, bool cLinkage, Edits &edits)
      : source(source), cLinkage(cLinkage), edits(edits) {}

  void run(const Outline &outline) {
    for (ir::Range range : outline.hostDeclarations)
      functionHead(range);
    for (ir::Range range : outline.hostDeclarations) {
      bool isPlainC = hasPlainHead(range);
      for (uint32_t i = range.first; i <= range.last; ++i)
        if (isName(source[i]) && source[i + 1] == "(")
          callOrPrototype(i, isPlainC);
    }
    for (auto [first, name] : emptyPrototypes)
      completePrototype(outline, first, name);
  }

private:
  std::string edited(ir::Range range) const {
    std::string text;
    for (uint32_t i = range.first; i <= range.last; ++i) {
      auto edit = edits.find(i);
      text += cat(edit != edits.end() && edit->second.replacement ? *edit->second.replacement
                                                                  : source[i].text,
                  ' ');
    }
    return text;
  }

  /// No template, class or member of one, where a call might find other functions.
  bool hasPlainHead(ir::Range range) const {
    for (uint32_t i = range.first; i <= range.last && source[i] != "{"; i = source.skip(i))
      if (source[i] == "template" || (source[i] == "::" && source[i + 2] == "("))
        return false;
    return source.openerAround(range.first) == 0 && source[range.last] == "}";
  }

  void functionHead(ir::Range range) {
    uint32_t open = range.first;
    while (source[open].isWord() || source[open] == "*")
      ++open;
    uint32_t name = open - 1, body = source.skip(open);
    if (open == range.first || source[open] != "(" || !isName(source[name]) ||
        source.system(source[name].text).isMacro || body <= open + 1)
      return;
    // A name in capitals with a body is likelier a macro of some header that was not found.
    bool lacksType =
        (name == range.first || source[name - 1].isOneOf("static", "extern")) &&
        std::ranges::any_of(source[name].text, [](char c) { return c >= 'a' && c <= 'z'; });
    std::optional<std::string> parameters = edited({open + 1, body - 2});
    if (source[body] == "{" && lacksType)
      parameters = oldParameters(open, body).value_or(*parameters);
    else if (source[body] != "{")
      parameters = oldParameters(open, body);
    if (source[name] == "main" && source[name - 1] == "void" && !isInNamespace(name)) {
      edits.replace(at(name - 1), "int");
      if (parameters)
        returnZero(body);
    }
    if (cLinkage && source[name] != "main" && (parameters || source[open + 1] != ")") &&
        source[range.first + 1].kind != Token::Kind::String &&
        !source[range.first].isOneOf("static", "typedef")) {
      edits[range.first].before = "extern \"C\" ";
      if (source[range.first] == "extern")
        edits.replace(at(range.first), "");
    }
    if (!parameters)
      return;
    definitions[source[name].text] = *parameters;
    if (lacksType)
      edits[name].before += "int ";
  }

  bool isInNamespace(uint32_t token) const {
    uint32_t brace = source.openerAround(token);
    return brace != 0 && source[brace - 1].kind != Token::Kind::String;
  }

  /// `f(a, b) float a; char *b; {`. Moves `body` on to the brace.
  std::optional<std::string> oldParameters(uint32_t open, uint32_t &body) {
    uint32_t brace = source[body] == "{" ? body : braceAfterOldParameters(source, body - 1);
    if (brace == 0)
      return {};
    std::vector<ir::Range> names = source.split(open + 1, body - 1);
    std::map<std::string_view, std::string> declared;
    for (ir::Range name : names) {
      if (name.first != name.last || !source[name.first].isWord() ||
          isKeyword(source[name.first].text))
        return {};
      declared[source[name.first].text] = cat("int ", source[name.first].text);
    }
    uint32_t first = body;
    while (first != brace) {
      uint32_t end = first, start = first + 1;
      while (source[end] != ";")
        end = source.skip(end);
      while (source[start].isWord() && !declared.contains(source[start].text))
        ++start;
      if (start >= end)
        return {};
      for (ir::Range declarator : source.split(start, end))
        for (uint32_t i = declarator.first; i <= declarator.last; ++i)
          if (auto entry = declared.find(source[i].text); entry != declared.end()) {
            entry->second = source[i + 1] == "<" ? cat("::brook::stream ", entry->first)
                                                 : cat(source.spelling({first, start - 1}), ' ',
                                                       source.spelling(declarator));
            break;
          }
      first = end + 1;
    }
    std::vector<std::string> parameters;
    parameters.reserve(names.size());
    for (ir::Range name : names)
      parameters.push_back(declared[source[name.first].text]);
    edits.erase(edits.lower_bound(open), edits.lower_bound(first));
    edits.replace({open, first - 1}, cat('(', join(parameters), ')'));
    body = first;
    return join(parameters);
  }

  void returnZero(uint32_t body) {
    for (uint32_t i = body; i < source.closerOf(body); ++i) {
      if (source[i] == "return" && source[i + 1] == ";")
        edits[i].after += " 0";
      // A lambda's returns are its own.
      if (uint32_t brace = source[i + 1] == "(" ? source.skip(i + 1) : i + 1;
          source[i] == "]" && source[brace] == "{")
        i = source.closerOf(brace);
    }
  }

  void callOrPrototype(uint32_t name, bool isPlainC) {
    uint32_t end = source.skip(name + 1), first = name;
    while (first + 8 > name && (source[first - 1].isWord() || source[first - 1] == "*"))
      --first;
    bool declares = first < name && (isTypeKeyword(source[first].text) ||
                                     source[first].isOneOf("extern", "static"));
    bool isEmpty = source[name + 2] == ")";
    if (declares && isEmpty && source[end] == ";") {
      if (enclosureOf(source, name) != Enclosure::Class && !followsTemplate(source, first))
        emptyPrototypes.emplace_back(first, name);
    } else if (!source[name - 1].isOneOf(".", "->", "::")) {
      if (isEmpty)
        usedBare.insert(source[name].text);
      else if (isPlainC && !declares && source.openerAround(name) != 0)
        callsWithArguments[source[name].text].push_back(name);
    }
  }

  /// In C, `void f();` says nothing of the parameters. In C++ it says that there are none, and the
  /// definition is an overload. That is wrong only where a call sees nothing else.
  void completePrototype(const Outline &outline, uint32_t first, uint32_t name) {
    std::string_view text = source[name].text;
    const std::vector<uint32_t> &calls = callsWithArguments[text];
    auto call = std::ranges::upper_bound(calls, name);
    if (usedBare.contains(text) || call == calls.end())
      return;
    auto isOverload = [&](const DeclaredName &other) {
      return other.kind == DeclaredName::Kind::Function && other.token < *call &&
             source[other.token + 2] != ")";
    };
    auto others = outline.functions.find(text);
    bool seesOthers =
        source.system(text).isFunction ||
        (others != outline.functions.end() && std::ranges::any_of(others->second, isOverload));
    bool isLocal = enclosureOf(source, name) == Enclosure::Block;
    if (isLocal ? *call > source.closerOf(source.openerAround(name))
                : seesOthers && source[first] != "static" && !cLinkage)
      return;
    auto definition = definitions.find(text);
    if (definition != definitions.end() && definition->second.find('=') == std::string::npos)
      edits[name + 1].after += definition->second;
    else if (source[first] == "extern")
      edits.replace({first, name + 2}, "");
  }

  const Source &source;
  bool cLinkage;
  Edits &edits;
  std::unordered_map<std::string_view, std::string> definitions;
  std::set<std::string_view> usedBare;
  std::unordered_map<std::string_view, std::vector<uint32_t>> callsWithArguments;
  std::vector<std::pair<uint32_t, uint32_t>> emptyPrototypes;
};

} // namespace

void modernize(const Source &source, const Outline &outline, bool cLinkage, Edits &edits) {
  Modernizer(source, cLinkage, edits).run(outline);
}

} // namespace brcc
