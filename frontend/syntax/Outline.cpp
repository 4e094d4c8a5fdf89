#include "frontend/syntax/Outline.h"

#include "frontend/syntax/Context.h"

#include <algorithm>

namespace brcc {
namespace {

using Kind = FileScopeName::Kind;

class Scanner {
public:
  Scanner(const Source &source, Diagnostics &diagnostics, Outline &outline)
      : source(source), diagnostics(diagnostics), outline(outline) {}

  void run() {
    for (uint32_t i = 1; i < source.size(); ++i)
      if (source[i].isOneOf("kernel", "reduce") &&
          source[i - 1].isOneOf("struct", "class", "union", "enum", "typename", "using"))
        typeNames.insert(source[i].text);
    std::vector<Namespaces::Id> outer;
    for (uint32_t next = 1; next < source.size();) {
      if (uint32_t brace = namespaceBrace(next)) {
        outer.push_back(space);
        enter(next, brace);
        next = brace + 1;
      } else if (source[next] == "}") {
        // A system macro may have opened a brace.
        if (outer.empty() && !hasMetMacro)
          diagnostics.report(diag::StrayBracket, at(next)) << "}";
        if (!outer.empty()) {
          space = outer.back();
          outline.namespaces.switchTo(space, next);
          outer.pop_back();
        }
        ++next;
      } else {
        next = (startsKernel(next) ? kernel(next) : hostDeclaration(next)) + 1;
      }
    }
  }

private:
  void enter(uint32_t first, uint32_t brace) {
    while (isMacro(first))
      first = afterMacro(first);
    Namespaces &namespaces = outline.namespaces;
    bool isNamed = false;
    for (uint32_t i = first + 1; i < brace; i = source.skip(i))
      if (isName(source[i]) && source[i + 1] != "(" &&
          (!isMacro(i) || source[i - 1].isOneOf("namespace", "::"))) {
        space = namespaces.open(space, source[i].text,
                                source[first] == "inline" || source[i - 1] == "inline", i);
        isNamed = true;
      }
    if (!isNamed && source[first] != "extern")
      space = namespaces.open(space, "", false, first);
    namespaces.switchTo(space, brace);
  }

  bool isMacro(uint32_t i) const { return source.system(source[i].text).isMacro; }
  uint32_t afterMacro(uint32_t i) const {
    return source[i + 1] == "(" ? source.skip(i + 1) : i + 1;
  }

  uint32_t namespaceBrace(uint32_t i) const {
    while (isMacro(i))
      i = afterMacro(i);
    if (source[i] == "extern" && source[i + 1].kind == Token::Kind::String)
      return source[i + 2] == "{" ? i + 2 : 0;
    i += source[i] == "inline";
    if (source[i] != "namespace")
      return 0;
    for (++i; source[i].isWord() || source[i].isOneOf("::", "(", "[");)
      i = source.skip(i);
    return source[i] == "{" ? i : 0;
  }

  bool isAttribute(uint32_t i) const { return source[i] == "Attribute" && source[i + 1] == "["; }

  /// `kernel make(int)` may be C++, but not with a further type after `kernel`.
  bool isKeywordHere(uint32_t i) const {
    if (!isKernelKeyword(source, i))
      return false;
    std::string_view word = source[i].text;
    if (!typeNames.contains(word) && !outline.declares(word, Kind::Type) &&
        !source.system(word).mayBeType)
      return true;
    unsigned words = 0;
    for (++i; source[i].isWord() && source[i] != "operator"; ++i)
      words +=
          !isMacro(i) && !source[i].isOneOf("const", "volatile", "static", "inline", "constexpr");
    return words >= 2;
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
    return source[i].startsLine && (isKeywordHere(i) || (isAttribute(i) && source[i + 3] == "("));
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
    // A ';' between the parentheses is a typo for ',', not the end of a prototype.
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
                                     FileScopeName{Kind::Kernel, name, {first, last}});
    return last;
  }

  uint32_t hostDeclaration(uint32_t first) {
    uint32_t last = first;
    bool hasParameters = false, hasValue = false;
    for (uint32_t i = first; i < source.size(); i = source.skip(i)) {
      if (i > first && (source[i] == "}" || interrupts(i)))
        break;
      last = source.skip(i) - 1;
      hasMetMacro |= isMacro(i) && (i == first || !source[i - 1].isOneOf("=", ","));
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
    FileScopeName name{kind, token, range, space};
    (kind == Kind::Function ? outline.hostFunctions : outline.candidates)[source[token].text]
        .push_back(name);
    auto [entry, added] = outline.names.try_emplace(source[token].text, name);
    // A definition takes the place of an `extern` declaration.
    if (!added && entry->second.kind == Kind::Variable)
      entry->second = name;
  }

  /// `using a::b`, without the `using`.
  void addUsingDeclaration(ir::Range path) {
    path.first += source[path.first] == "typename";
    auto candidates = outline.candidates.find(source[path.last].text);
    if (path.first >= path.last || candidates == outline.candidates.end())
      return;
    auto home = outline.namespaces.resolve(source, {path.first, path.last - 2});
    if (!home)
      return;
    std::vector<FileScopeName> imported;
    for (Namespaces::Id reached : outline.namespaces.reachedFrom(*home, path.first))
      if (imported.empty() && reached != space)
        std::ranges::copy_if(candidates->second, std::back_inserter(imported),
                             [&](const FileScopeName &each) { return each.space == reached; });
    for (FileScopeName &each : imported) {
      each.space = space;
      each.usingDeclaration = path.last;
      if (std::ranges::none_of(candidates->second, [&](const FileScopeName &known) {
            return known.space == space && known.token == each.token;
          }))
        candidates->second.push_back(each);
    }
  }

  /// Takes in a using-directive, a using-declaration or a namespace's alias, if this is one.
  bool collectUsing(ir::Range range) {
    Namespaces &namespaces = outline.namespaces;
    uint32_t first = range.first;
    if (source[first] == "namespace" && source[first + 2] == "=") {
      if (auto target = namespaces.resolve(source, {first + 3, range.last - 1}))
        namespaces.addAlias(space, source[first + 1].text, *target);
      return true;
    }
    if (source[first] != "using" || source[first + 2] == "=")
      return false;
    if (source[first + 1] != "namespace")
      for (ir::Range path : source.split(first + 1, range.last))
        addUsingDeclaration(path);
    else if (auto target = namespaces.resolve(source, {first + 2, range.last - 1}))
      namespaces.addDirective(space, *target, first);
    return true;
  }

  uint32_t skipAttributes(uint32_t i) const {
    while (source[i].isOneOf("alignas", "__attribute__") ||
           (source[i] == "[" && source[i + 1] == "["))
      i = source.skip(i + source[i].isWord());
    return i;
  }

  /// Returns the last token of the struct, union, class or enum that starts here.
  uint32_t collectTagged(uint32_t keyword, ir::Range range) {
    uint32_t brace = skipAttributes(keyword + 1), tag = source[brace].isWord() ? brace : 0;
    while (source[brace].isWord() && (brace == tag || source[brace + 1].isOneOf("{", ":")))
      ++brace;
    if (source[brace] == ":")
      while (brace < range.last && source[brace] != "{")
        ++brace;
    if (source[brace] != "{" || source.closerOf(brace) > range.last)
      return std::max(keyword, tag);
    if (tag != 0) {
      FileScopeName name{Kind::Type, tag, range, space, true};
      outline.tags.try_emplace(source[tag].text, name);
      outline.candidates[source[tag].text].push_back(name);
    }
    if (source[keyword] == "enum" && !source[keyword + 1].isOneOf("class", "struct"))
      for (ir::Range member : source.split(brace + 1, source.closerOf(brace)))
        if (source[member.first].isWord())
          add(Kind::Constant, member.first, range);
    return source.closerOf(brace);
  }

  /// The bracket of `a{1}` or `a(1)`, which cannot start a function's body or parameters.
  bool startsValue(uint32_t i) const {
    bool isNumber = source[i + 1].kind == Token::Kind::Number || source[i + 1] == "-";
    return (source[i] == "{" || (source[i] == "(" && isNumber)) &&
           source[source.skip(i)].isOneOf(";", ",");
  }

  void collectNames(ir::Range range) {
    Kind kind = Kind::Variable;
    bool named = false, isTemplate = false;
    if (collectUsing(range))
      return;
    for (uint32_t i = range.first; i <= range.last; i = source.skip(i)) {
      const Token &token = source[i];
      uint32_t afterAngles = token.isWord() && source[i + 1] == "<" ? skipAngles(source, i + 1) : 0;
      isTemplate |= token == "template";
      if (isTemplate && !named && isName(token) && source[i + 1].isOneOf("=", ";", "{", "(", ":"))
        outline.templates.insert(token.text);
      if (isTemplate && token.isOneOf("struct", "class"))
        outline.templates.insert(source[i + 1].text);
      // A template's arguments declare nothing. A stream's extents end its declarator.
      if (afterAngles != 0 && (token == "template" || !source[afterAngles].isOneOf(";", ",", "=")))
        i = afterAngles - 1;
      else if (token.isOneOf("typedef", "using"))
        kind = Kind::Type;
      else if (token.isOneOf("const", "constexpr") && kind == Kind::Variable && !named &&
               source[range.first] != "extern")
        kind = Kind::Constant;
      else if (token.isOneOf("struct", "union", "class", "enum"))
        i = collectTagged(i, range);
      else if (token == ",")
        named = false;
      else if (token == "=" && named && source[i - 1] != "operator")
        i = endOfInitializer(source, i) - 1;
      else if (!named && token.isWord() && !isKeyword(token.text) &&
               (i > range.first || source[i + 1] == "(") && source[i - 1] != "::" &&
               (source[i + 1].isOneOf(";", ",", "=", "[", "(", "<") ||
                (kind == Kind::Constant && startsValue(i + 1)))) {
        named = source[i + 1] != "<" || kind == Kind::Variable;
        bool isFunction = source[i + 1] == "(" && kind != Kind::Type &&
                          !(kind == Kind::Constant && startsValue(i + 1));
        if (named)
          add(isFunction ? Kind::Function : kind, i, range);
      }
    }
  }

  const Source &source;
  Diagnostics &diagnostics;
  Outline &outline;
  Namespaces::Id space = Namespaces::global;
  /// Which of Brook's keywords the program also declares as a type.
  std::set<std::string_view> typeNames;
  bool hasMetMacro = false;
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

Outline::Outline(const Source &source, Diagnostics &diagnostics) : source(source) {
  Scanner(source, diagnostics, *this).run();
}

const FileScopeName *Outline::find(std::string_view name, uint32_t token, bool isTag) const {
  auto found = candidates.find(name);
  if (found == candidates.end())
    return nullptr;
  auto choose = [&](auto isEligible) {
    const FileScopeName *chosen = nullptr;
    // A definition takes the place of an `extern` declaration.
    for (const FileScopeName &each : found->second)
      if (each.isTag == isTag && isEligible(each) && (!chosen || chosen->kind == Kind::Variable))
        chosen = &each;
    return chosen;
  };
  const FileScopeName *any = choose([](const FileScopeName &) { return true; });
  if (!any || !choose([&](const FileScopeName &each) { return each.space != any->space; }))
    return any;
  std::map<Namespaces::Id, size_t> distances = namespaces.distancesFrom(token);
  auto distanceOf = [&](const FileScopeName &each) {
    bool isVisible = each.isTag == isTag && std::max(each.token, each.usingDeclaration) <= token &&
                     distances.contains(each.space);
    return isVisible ? distances.at(each.space) : SIZE_MAX;
  };
  size_t least = distanceOf(std::ranges::min(found->second, {}, distanceOf));
  if (least == SIZE_MAX)
    return choose([&](const FileScopeName &each) {
      return namespaces.skipTransparent(each.space) == Namespaces::global;
    });
  const FileScopeName *nearest =
      choose([&](const FileScopeName &each) { return distanceOf(each) == least; });
  // Two typedefs may well name one type.
  bool isAmbiguous = choose([&](const FileScopeName &each) {
    return distanceOf(each) == least && each.space != nearest->space &&
           source.spelling(each.range) != source.spelling(nearest->range);
  });
  return isAmbiguous ? nullptr : nearest;
}

bool Outline::declares(std::string_view name, FileScopeName::Kind kind) const {
  auto found = names.find(name);
  return found != names.end() ? found->second.kind == kind
                              : kind == Kind::Type && tags.contains(name);
}

} // namespace brcc
