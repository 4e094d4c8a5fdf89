#include "frontend/syntax/Outline.h"

#include "frontend/syntax/Context.h"

#include <algorithm>

namespace brcc {
namespace {

using Kind = DeclaredName::Kind;

/// The token after the words, paths and template arguments that start a kernel's declaration.
uint32_t skipResultAndName(const Source &source, uint32_t i) {
  for (unsigned steps = 0; steps < 24 && (source[i].isWord() || source[i].isOneOf("*", "&", "::"));
       ++steps) {
    uint32_t after = source[i + 1] == "<" && source[i + 2] != ">" ? skipAngles(source, i + 1) : 0;
    if (source[i] == "operator" && source[i + 1].kind == Token::Kind::Punctuator &&
        source[source.skip(i + 1)] == "(")
      return source.skip(i + 1);
    i = source[after].isWord() || source[after].isOneOf("::", "(", "&") ? after : i + 1;
  }
  return i;
}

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
        uint32_t last = asksForInstance(next) ? instanceRequest(next)
                        : startsKernel(next)  ? kernel(next)
                                              : hostDeclaration(next);
        collectInside({next, last});
        next = last + 1;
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

  bool mayBeType(std::string_view word) const {
    return typeNames.contains(word) || outline.declares(word, Kind::Type) ||
           source.system(word).mayBeType;
  }

  /// `kernel make(int)` may be C++, but not with a further type after `kernel`.
  bool isKeywordHere(uint32_t i) const {
    if (!isKernelKeyword(source, i))
      return false;
    if (!mayBeType(source[i].text))
      return true;
    unsigned words = 0;
    for (++i; source[i].isWord() && source[i] != "operator"; ++i)
      words +=
          !isMacro(i) && !source[i].isOneOf("const", "volatile", "static", "inline", "constexpr");
    return words >= 2;
  }

  /// `template kernel NAME<...>;`
  bool asksForInstance(uint32_t i) const {
    return source[i] == "template" && source[i + 1].isOneOf("kernel", "reduce") &&
           !mayBeType(source[i + 1].text) && (source[i + 2].isWord() || source[i + 2] == "::");
  }

  uint32_t instanceRequest(uint32_t first) {
    uint32_t last = first + 2, name = last;
    for (; last + 1 < source.size() && source[last] != ";" && !source[last + 1].startsLine; ++last)
      name = source[name + 1] == "::" || source[name] == "::" ? last + 1 : name;
    // Its arguments may run on over several lines.
    if (uint32_t after = source[name + 1] == "<" ? skipAngles(source, name + 1) : 0)
      last = std::max(last, after - (source[after] != ";"));
    outline.kernels.push_back({{first, last}, name, false, true});
    return last;
  }

  bool startsKernel(uint32_t first) const {
    first = skipTemplateHead(source, first);
    // A word at the start of a later line may follow a macro that this pass never saw defined.
    for (uint32_t i = first; source[i].isWord() &&
                             (i == first || isKeyword(source[i - 1].text) || !source[i].startsLine);
         ++i)
      if (isKeywordHere(i))
        return true;
    return isAttribute(first);
  }

  bool interrupts(uint32_t i) const {
    uint32_t first = source[i].startsLine ? skipTemplateHead(source, i) : 0;
    return first != 0 && (isKeywordHere(first) || (isAttribute(first) && source[first + 3] == "("));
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
    uint32_t head = isAttribute(first) ? source.skip(first + 1) : first;
    uint32_t i = skipTemplateHead(source, head);
    bool isTemplate = i != head;
    i = skipResultAndName(source, isAttribute(i) ? source.skip(i + 1) : i);
    uint32_t name = source[i - 1].isWord() && !isKeyword(source[i - 1].text) ? i - 1 : 0;
    std::optional<FunctionHead> read = readFunctionHead(source, head);
    if (read && name == 0)
      name = read->name;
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
      if (interrupts(i) || (startsFunction(i) && enclosureOf(source, i) != Enclosure::Class))
        last = i - 1;
    outline.kernels.push_back({{first, last}, name, defined});
    if (name != 0) {
      DeclaredName declared{Kind::Kernel, name, {first, last}, space, false, isTemplate};
      bool specialises = isTemplate && source[head + 2] == ">";
      outline.names.insert_or_assign(source[name].text, declared);
      (specialises ? outline.completions : outline.functions)[read ? read->key : source[name].text]
          .push_back(declared);
    }
    return last;
  }

  uint32_t hostDeclaration(uint32_t first) {
    uint32_t last = first;
    bool hasParameters = false, hasValue = false;
    std::optional<FunctionHead> head = readFunctionHead(source, first);
    for (uint32_t i = skipTemplateHead(source, first); i < source.size(); i = source.skip(i)) {
      if (i > first && (source[i] == "}" || interrupts(i)))
        break;
      last = source.skip(i) - 1;
      hasMetMacro |= isMacro(i) && (i == first || !source[i - 1].isOneOf("=", ","));
      hasValue |= source[i] == "=" && source[i - 1] != "operator";
      hasParameters |= source[i] == "(" && !source[i - 1].isOneOf("__attribute__", "alignas");
      bool initializes = head && head->initializers != 0 && i < head->body;
      if (source[i] == ";" ||
          (source[i] == "{" && (i == first || (hasParameters && !hasValue && !initializes))))
        break;
    }
    outline.hostDeclarations.push_back({first, last});
    collectNames({first, last});
    return last;
  }

  void add(DeclaredName name) {
    std::string_view text = source[name.token].text;
    name.space = space;
    (name.kind == Kind::Function ? outline.functions : outline.candidates)[text].push_back(name);
    auto [entry, added] = (name.isTag ? outline.tags : outline.names).try_emplace(text, name);
    // A definition takes the place of an `extern` declaration.
    if (!added && entry->second.kind == Kind::Variable)
      entry->second = name;
  }

  /// `using a::b`, without the `using`.
  void addUsingDeclaration(ir::Range path, uint32_t block) {
    path.first += source[path.first] == "typename";
    auto home = path.first < path.last
                    ? outline.namespaces.resolve(source, {path.first, path.last - 2})
                    : std::nullopt;
    if (!home)
      return;
    std::string_view name = source[path.last].text;
    auto import = [&](DeclaredName each, std::vector<DeclaredName> &known) {
      each.space = space;
      each.usingDeclaration = path.last;
      each.visibleUntil = block != 0 ? source.closerOf(block) : 0;
      if (block != 0 || std::ranges::none_of(known, [&](const DeclaredName &other) {
            return other.space == space && other.token == each.token && other.visibleUntil == 0;
          }))
        known.push_back(each);
    };
    if (*home == Namespaces::standard)
      import({Kind::Function, path.last, path}, outline.fromStandard[name]);
    for (Outline::Table *table : {&outline.candidates, &outline.functions}) {
      auto known = table->find(name);
      if (known == table->end())
        continue;
      std::vector<DeclaredName> imported;
      for (Namespaces::Id reached : outline.namespaces.reachedFrom(*home, path.first))
        if (imported.empty() && (reached != space || block != 0))
          std::ranges::copy_if(known->second, std::back_inserter(imported),
                               [&](const DeclaredName &each) {
                                 return each.space == reached && each.visibleUntil == 0;
                               });
      for (const DeclaredName &each : imported)
        import(each, known->second);
    }
  }

  /// Takes in a using-directive, a using-declaration or a namespace's alias, if this is one.
  /// `block` is the brace around one that is not at file scope.
  bool collectUsing(ir::Range range, uint32_t block) {
    Namespaces &namespaces = outline.namespaces;
    uint32_t first = range.first;
    if (source[first] == "namespace" && source[first + 2] == "=") {
      auto target =
          range.last != 0 ? namespaces.resolve(source, {first + 3, range.last - 1}) : std::nullopt;
      if (target && block)
        namespaces.addAliasInBlock(source[first + 1].text, *target,
                                   {range.last, source.closerOf(block)});
      else if (target)
        namespaces.addAlias(space, source[first + 1].text, *target);
      return true;
    }
    if (source[first] != "using" || source[first + 2] == "=" || range.last == 0)
      return false;
    if (source[first + 1] != "namespace")
      for (ir::Range path : source.split(first + 1, range.last))
        addUsingDeclaration(path, block);
    else if (auto target = namespaces.resolve(source, {first + 2, range.last - 1}); target && block)
      namespaces.addDirectiveInBlock(*target, {first, source.closerOf(block)});
    else if (target)
      namespaces.addDirective(space, *target, first);
    return true;
  }

  /// The rest of `float sim::f(...)` is read as if it stood in `sim`.
  void addCompletion(const FunctionHead &head, ir::Range range) {
    Namespaces &namespaces = outline.namespaces;
    Namespaces::Id home = source[head.path] == "::" ? Namespaces::global : space;
    for (uint32_t last = head.path + (source[head.path] == "::"); source[last + 1] == "::";
         last += 2)
      home = namespaces.resolve(source, {head.path, last}).value_or(home);
    namespaces.switchTo(home, head.name);
    namespaces.switchTo(space, range.last + 1);
    outline.completions[head.key].push_back({Kind::Function, head.name, range, home});
  }

  void collectNames(ir::Range range) {
    if (collectUsing(range, 0))
      return;
    std::optional<FunctionHead> head = readFunctionHead(source, range.first);
    uint32_t specialised = head ? 0 : specialisedName(source, range);
    if (specialised != 0) {
      outline.completions[source[specialised].text].push_back(
          {Kind::Type, specialised, range, space});
    } else if (head && (head->path != head->name || head->isSpecialisation())) {
      addCompletion(*head, range);
    } else if (head && head->isOperator) {
      outline.functions[head->key].push_back(
          {Kind::Function, head->name, range, space, false, head->isTemplate()});
    } else {
      auto isConstant = [&](std::string_view name) {
        return outline.declares(name, Kind::Constant);
      };
      for (const DeclaredName &name : namesIn(source, range, isConstant))
        add(name);
    }
    // Also one that is only declared.
    if (uint32_t first = skipTemplateHead(source, range.first); first != range.first)
      for (uint32_t i = first; i < range.last && !source[i].isOneOf("=", "{", "("); ++i)
        if (isName(source[i]) && (source[i + 1].isOneOf("=", ";", "{", "(", ":") ||
                                  source[i - 1].isOneOf("struct", "class")))
          outline.templates.insert(source[i].text);
  }

  /// Takes in what structs and blocks hold, as far as it matters outside them.
  void collectInside(ir::Range range) {
    for (uint32_t i = range.first; i <= range.last; ++i) {
      const Token &token = source[i];
      if (token == "operator")
        outline.operators.insert(source[i + !source[i + 1].isWord()].text);
      if (token.isOneOf("using", "namespace") && i > range.first &&
          source[i - 1].isOneOf(";", "{", "}"))
        collectUsing({i, endOfUsing(source, i)}, source.openerAround(i));
      uint32_t brace = token.isOneOf("struct", "class") ? braceOfRecord(source, i) : 0;
      if (brace == 0 || source.closerOf(brace) > range.last)
        continue;
      Members members(source, brace);
      for (const DeclaredName &name : members.names) {
        if (name.kind == Kind::Type)
          outline.memberTypes.insert(source[name.token].text);
        if (name.isTemplate)
          outline.memberTemplates.insert(source[name.token].text);
      }
      for (const FunctionHead &function : members.functions)
        if (function.isTemplate())
          outline.memberTemplates.insert(function.key);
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
  return source[skipResultAndName(source, token + 1)] == "(" ||
         (source[token] == "kernel" && source[token + 1] == "void");
}

Outline::Outline(const Source &source, Diagnostics &diagnostics) : source(source) {
  Scanner(source, diagnostics, *this).run();
}

bool Outline::declares(std::string_view name, DeclaredName::Kind kind) const {
  auto found = names.find(name);
  return found != names.end() ? found->second.kind == kind
                              : kind == Kind::Type && tags.contains(name);
}

} // namespace brcc
