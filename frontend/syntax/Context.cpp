#include "frontend/syntax/Context.h"

#include "ir/Host.h"

namespace brcc {

namespace {

Enclosure ownerOfBrace(const Source &source, uint32_t brace) {
  if (source[brace - 1].kind == Token::Kind::String && source[brace - 2] == "extern")
    return Enclosure::Namespace;
  uint32_t first = startOfStatement(source, brace);
  for (uint32_t i = brace; i > first;) {
    const Token &token = source[i = source.skipBack(i)];
    if (token == "namespace")
      return Enclosure::Namespace;
    if (token.isOneOf("struct", "class", "union"))
      return Enclosure::Class;
    if (token == "=" ||
        (token == "(" && !source[i - 1].isOneOf("alignas", "__attribute__", "decltype") &&
         !source.system(source[i - 1].text).isMacro))
      break;
  }
  return Enclosure::Block;
}

/// Whether the braces before a token are those of a constraint, as in `requires requires(T t) {}`.
bool followsRequirements(const Source &source, uint32_t token) {
  if (source[token - 1] != "}")
    return false;
  uint32_t opener = source.skipBack(token);
  if (source[opener - 1] == ")")
    opener = source.skipBack(opener);
  return opener > 1 && source[opener - 1] == "requires" &&
         source[opener - 2].isOneOf("requires", "&&", "||", "and", "or");
}

} // namespace

bool isName(const Token &token) {
  return token.isWord() && !isKeyword(token.text) && !ir::isReservedInCxx(token.text);
}

uint32_t skipAngles(const Source &source, uint32_t open) {
  int depth = 0;
  unsigned steps = 0;
  for (uint32_t i = open; ++steps < longestHead && !source[i].isOneOf("", ";", ")", "]", "{", "}");
       i = source.skip(i)) {
    depth += (source[i] == "<") - (source[i] == ">") - 2 * (source[i] == ">>");
    if (depth <= 0)
      return depth == 0 ? i + 1 : 0;
  }
  return 0;
}

uint32_t endOfUsing(const Source &source, uint32_t keyword) {
  uint32_t i = keyword + 1;
  bool isAlias = source[keyword] == "namespace";
  if (isAlias ? !source[i].isWord() || source[i + 1] != "="
              : source[i] != "namespace" && source[i] != "::" && source[i + 1] != "::")
    return 0;
  i += isAlias ? 2 : 0;
  while (source[i].isWord() || source[i].isOneOf("::", ","))
    ++i;
  return source[i] == ";" ? i : 0;
}

// A `<` that nothing closes was a comparison, as in `int a = x < y, s<10>;`. No template's argument
// holds an `=`, so the next initializer cannot close it.
uint32_t endOfInitializer(const Source &source, uint32_t equals) {
  std::vector<uint32_t> angles, commas;
  uint32_t i = equals + 1;
  for (; !source[i].isOneOf("", ";", ")", "}"); i = source.skip(i)) {
    if (source[i] == ",")
      commas.push_back(i);
    if (!commas.empty() && (angles.empty() || source[i] == "="))
      break;
    if (source[i] == "<" && source[i - 1].isWord())
      angles.push_back(i);
    bool isOperator = isName(source[i + 1]) || source[i + 1].kind == Token::Kind::Number;
    int closed = isOperator ? 0 : (source[i] == ">") + 2 * (source[i] == ">>");
    for (; closed > 0 && !angles.empty(); --closed, angles.pop_back())
      while (!commas.empty() && commas.back() > angles.back())
        commas.pop_back();
  }
  return commas.empty() ? i : commas.front();
}

uint32_t startOfStatement(const Source &source, uint32_t token) {
  uint32_t opener = source.openerAround(token);
  for (unsigned steps = 0;
       ++steps < longestHead && token - 1 > opener &&
       (!source[token - 1].isOneOf("", ";", "{", "}") || followsRequirements(source, token));)
    token = source.skipBack(token);
  return token;
}

bool followsTemplate(const Source &source, uint32_t token) {
  for (uint32_t i = startOfStatement(source, token); i < token; i = source.skip(i))
    if (source[i].isOneOf("template", "friend") && !source[i - 1].isOneOf("::", ".", "->"))
      return true;
  return false;
}

Enclosure enclosureOf(const Source &source, uint32_t token) {
  uint32_t opener = source.openerAround(token);
  if (opener == 0)
    return Enclosure::Namespace;
  if (source[opener] == "{")
    return ownerOfBrace(source, opener);
  if (source[opener] != "(")
    return Enclosure::Other;
  return source[opener - 1].isOneOf("for", "if", "constexpr", "switch", "while")
             ? Enclosure::Control
             : Enclosure::Parameters;
}

} // namespace brcc
