#include "frontend/syntax/Heads.h"

#include "frontend/syntax/Context.h"

#include <algorithm>

namespace brcc {
namespace {

using Kind = DeclaredName::Kind;

/// The parenthesis that opens the parameters of the operator whose keyword this is, or 0.
uint32_t parametersOfOperator(const Source &source, uint32_t keyword) {
  uint32_t i = source.skip(keyword + 1);
  while (!source[i].isOneOf("", "(", ";", "{", "}"))
    i = source.skip(i);
  return source[i] == "(" ? i : 0;
}

/// Finds the name and the parameters.
bool readName(const Source &source, FunctionHead &head) {
  uint32_t i = skipAttributes(source, head.afterTemplate);
  for (head.path = i;; i = skipAttributes(source, i)) {
    const Token &token = source[i];
    if (source[i - 1] != "::" || i == head.path)
      head.path = i;
    if (token == "operator" && (source[i + 1] != "(" || source[i + 2] == ")")) {
      head.isOperator = true;
      head.key = source[i + !source[i + 1].isWord()].text;
      head.parameters = parametersOfOperator(source, head.name = i);
      return head.parameters != 0;
    }
    if ((token.isOneOf("decltype", "requires") && source[i + 1] == "(" &&
         source[source.skip(i + 1)].isWord()) ||
        (token == "Attribute" && source[i + 1] == "[")) {
      i = source.skip(i + 1);
    } else if (token.isOneOf("*", "&", "&&", "~", "::") || token.kind == Token::Kind::String) {
      ++i;
    } else if (uint32_t next = source[i + 1] == "<" ? skipAngles(source, i + 1) : i + 1;
               !token.isWord() || token == "typedef" || next == 0) {
      return false;
    } else if (source[next] == "(") {
      head.key = source[head.name = i].text;
      head.parameters = next;
      return !isKeyword(token.text) && !source[next + 1].isOneOf("*", "&");
    } else {
      i = next + (source[next] == "::" && !isKeyword(token.text));
    }
  }
}

class NameCollector {
public:
  NameCollector(const Source &source, ir::Range range,
                const std::function<bool(std::string_view)> &isConstant)
      : source(source), range(range), isConstant(isConstant) {}

  std::vector<DeclaredName> run() {
    Kind kind = Kind::Variable;
    bool named = false;
    for (uint32_t i = range.first; i <= range.last; i = source.skip(i)) {
      const Token &token = source[i];
      uint32_t afterAngles = token.isWord() && source[i + 1] == "<" ? skipAngles(source, i + 1) : 0;
      isTemplate |= token == "template";
      // A template's arguments declare nothing. A stream's extents end its declarator.
      if (afterAngles != 0 && (token == "template" || !source[afterAngles].isOneOf(";", ",", "=")))
        i = afterAngles - 1;
      else if (token.isOneOf("typedef", "using"))
        kind = Kind::Type;
      else if (token.isOneOf("const", "constexpr") && kind == Kind::Variable && !named &&
               source[range.first] != "extern")
        kind = Kind::Constant;
      else if (token.isOneOf("struct", "union", "class", "enum"))
        i = tagged(i);
      else if (token == ",")
        named = false;
      else if (token == "=" && named && source[i - 1] != "operator")
        i = endOfInitializer(source, i) - 1;
      else if (!named && token.isWord() && !isKeyword(token.text) &&
               (i > range.first || source[i + 1] == "(") && source[i - 1] != "::" &&
               (source[i + 1].isOneOf(";", ",", "=", "[", "(", "<") ||
                (kind == Kind::Constant && startsValue(i + 1))) &&
               !token.isOneOf("decltype", "requires")) {
        named = source[i + 1] != "<" || kind == Kind::Variable;
        bool isFunction = source[i + 1] == "(" && kind != Kind::Type &&
                          !(kind == Kind::Constant && startsValue(i + 1));
        if (named)
          add(isFunction ? Kind::Function : kind, i);
      }
    }
    return std::move(names);
  }

private:
  void add(Kind kind, uint32_t token, bool isTag = false) {
    names.push_back({kind, token, range, Namespaces::global, isTag, isTemplate});
  }

  /// Returns the last token of the struct, union, class or enum that starts here.
  uint32_t tagged(uint32_t keyword) {
    bool isScoped = source[keyword] == "enum" && source[keyword + 1].isOneOf("class", "struct") &&
                    source[keyword + 2].isWord();
    uint32_t brace = skipAttributes(source, keyword + 1 + isScoped),
             tag = source[brace].isWord() ? brace : 0;
    while (source[brace].isWord() && (brace == tag || source[brace + 1].isOneOf("{", ":")))
      ++brace;
    if (source[brace] == ":")
      while (brace < range.last && source[brace] != "{")
        ++brace;
    // A template may be defined only by its specialisations.
    if (isTemplate && tag != 0 && brace == range.last)
      add(Kind::Type, tag, true);
    if (source[brace] != "{" || source.closerOf(brace) > range.last)
      return std::max(keyword, tag);
    if (tag != 0)
      add(Kind::Type, tag, true);
    if (source[keyword] == "enum" && !isScoped)
      for (ir::Range member : source.split(brace + 1, source.closerOf(brace)))
        if (source[member.first].isWord())
          add(Kind::Constant, member.first);
    return source.closerOf(brace);
  }

  /// The bracket of `a{1}` or `a(1)`, which cannot start a function's body or parameters.
  bool startsValue(uint32_t i) const {
    const Token &first = source[i + 1];
    bool isValue = first.kind == Token::Kind::Number || first.isOneOf("-", "{", "true", "false") ||
                   (first.isWord() && (source[i + 2] == "(" || isConstant(first.text)));
    return (source[i] == "{" || (source[i] == "(" && isValue)) &&
           source[source.skip(i)].isOneOf(";", ",");
  }

  const Source &source;
  ir::Range range;
  const std::function<bool(std::string_view)> &isConstant;
  bool isTemplate = false;
  std::vector<DeclaredName> names;
};

/// Whether the member declares a named type and no data.
bool onlyDeclaresType(const Source &source, ir::Range member) {
  const Token &keyword = source[member.first];
  return keyword.isOneOf("struct", "class", "union", "enum") &&
         (keyword == "enum" || source[member.first + 1] != "{") &&
         (source[member.last - 1] == "}" || member.last == member.first + 2);
}

} // namespace

bool FunctionHead::has(const Source &source, std::string_view word) const {
  for (uint32_t i = afterTemplate; i < name; i = source.skip(i))
    if (source[i] == word)
      return true;
  return false;
}

uint32_t skipTemplateHead(const Source &source, uint32_t first) {
  uint32_t after =
      source[first] == "template" && source[first + 1] == "<" ? skipAngles(source, first + 1) : 0;
  return after != 0 ? after : first;
}

uint32_t skipAttributes(const Source &source, uint32_t i) {
  while ((source[i].isOneOf("alignas", "__attribute__") && source[i + 1] == "(") ||
         (source[i] == "[" && source[i + 1] == "["))
    i = source.skip(i + source[i].isWord());
  return i;
}

std::optional<FunctionHead> readFunctionHead(const Source &source, uint32_t first) {
  FunctionHead head{{first, first}, skipTemplateHead(source, first)};
  if (!readName(source, head) || source.closerOf(head.parameters) == source.size())
    return {};
  for (uint32_t i = source.skip(head.parameters); !source[i].isOneOf("", "}"); i = source.skip(i)) {
    if (source[i] == ":" && head.initializers == 0)
      head.initializers = i;
    head.isDefaulted |= source[i] == "default";
    head.isDeleted |= source[i] == "delete";
    // The braces of `: x{1}` are not the body's.
    if (source[i] == "{" && (head.initializers == 0 || source[i - 1].isOneOf(")", "}")))
      head.body = i;
    if (head.body != 0 || source[i] == ";") {
      head.range.last = source.skip(i) - 1;
      return head;
    }
  }
  return {};
}

uint32_t specialisedName(const Source &source, ir::Range declaration) {
  uint32_t first = skipTemplateHead(source, declaration.first);
  for (uint32_t i = first; i > declaration.first && i < declaration.last; ++i) {
    uint32_t after = source[i + 1] == "<" ? skipAngles(source, i + 1) : 0;
    if (source[after].isOneOf("{", "=", ":", "final"))
      return i;
    if (!source[i].isWord() && source[i] != "::")
      break;
    i = std::max(i + 1, after) - 1;
  }
  return 0;
}

std::vector<DeclaredName> namesIn(const Source &source, ir::Range declaration,
                                  const std::function<bool(std::string_view)> &isConstant) {
  return NameCollector(source, declaration, isConstant).run();
}

uint32_t braceOfRecord(const Source &source, uint32_t keyword) {
  uint32_t i = keyword + 1 + source[keyword + 1].isWord();
  if (source[i] == "<" && i > keyword + 1)
    i = skipAngles(source, i);
  i += source[i] == "final";
  return source[i] == "{" && source[keyword - 1] != "enum" ? i : 0;
}

Members::Members(const Source &source, uint32_t brace) {
  uint32_t end = source.closerOf(brace);
  for (uint32_t first = brace + 1; first < end;) {
    const Token &token = source[first];
    if (token == ";" ||
        (token.isOneOf("public", "private", "protected") && source[first + 1] == ":")) {
      first += 1 + token.isWord();
      continue;
    }
    std::optional<FunctionHead> head = readFunctionHead(source, first);
    ir::Range member{first, head ? head->range.last : first};
    while (!head && source[member.last] != ";" && source.skip(member.last) < end)
      member.last = source.skip(member.last);
    member.last = std::min(source.skip(member.last), end) - 1;
    bool isField = !onlyDeclaresType(source, member);
    for (uint32_t i = first; source[i].isWord() && !source[i + 1].isOneOf(";", ",", "["); ++i)
      isField &= !source[i].isOneOf("static", "typedef", "using", "template", "friend");
    if (token == "static_assert")
      assertions.push_back(member);
    else if (head)
      functions.push_back(*head);
    else if (isField)
      fields.push_back(member);
    else if (token != "friend")
      std::ranges::copy(namesIn(source, member, [](std::string_view) { return false; }),
                        std::back_inserter(names));
    first = member.last + 1;
  }
}

} // namespace brcc
