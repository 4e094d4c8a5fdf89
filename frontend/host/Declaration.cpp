#include "frontend/host/Declaration.h"

#include "frontend/syntax/Classify.h"
#include "frontend/syntax/Context.h"

#include <algorithm>

namespace brcc {
namespace {

using Declarator = HostDeclaration::Declarator;

/// Returns the token after the words that may stand before a type, or after it.
uint32_t readQualifiers(const Source &source, uint32_t i, bool beforeType,
                        HostDeclaration &result) {
  for (; source[i + 1].isWord() || source[i + 1] == "::"; ++i) {
    bool hasType =
        beforeType && (source[i + 2].isWord() || (source[i + 2] == "(" && source[i + 3] == "*"));
    if (source[i].isOneOf("static", "extern", "typedef", "inline", "mutable", "thread_local"))
      result.storage += cat(source[i].text, ' ');
    else if (source[i].isOneOf("const", "volatile", "register", "constexpr"))
      result.qualifiers += cat(source[i].text, ' ');
    else if (source[i] == "iter" && hasType)
      result.iter = i;
    else if (source[i].isOneOf("out", "reduce", "vout") && hasType)
      result.role = i;
    else
      break;
    result.isStatic |= source[i] == "static";
    result.isExtern |= source[i] == "extern";
    result.isTypedef |= source[i] == "typedef";
    result.isInline |= source[i] == "inline";
  }
  return i;
}

/// The token after a type such as `::a::B<int>::c`, or 0.
uint32_t skipNamedType(const Source &source, uint32_t i) {
  for (i += source[i] == "::";; i += 1 + (source[i + 1] == "template")) {
    const SystemName &system = source.system(source[i].text);
    if (source[i] == "decltype" && source[i + 1] == "(")
      i = source.skip(i + 1);
    else if ((!isName(source[i]) && source[i] != "bool") || (system.isMacro && !system.isTypeMacro))
      return 0;
    else if (source[++i] == "<")
      i = skipAngles(source, i);
    if (source[i] != "::")
      return i;
  }
}

bool readSpecifiers(const Source &source, uint32_t i, HostDeclaration &result) {
  result.type.first = i = readQualifiers(source, i, true, result);
  if (isTypeKeyword(source[i].text)) {
    while (isTypeKeyword(source[i + 1].text) ||
           (source[i] == "unsigned" && builtinType(source[i + 1].text) && source[i + 2].isWord()))
      ++i;
    ++i;
  } else {
    i = skipNamedType(source, i + source[i].isOneOf("struct", "enum", "class", "typename"));
    if (i == 0)
      return false;
  }
  result.type.last = i - 1;
  if (source[i] == "{" && source[result.type.first].isOneOf("struct", "class"))
    result.body = (i = source.skip(i)) - 1;
  result.specifiers.last = readQualifiers(source, i, false, result) - 1;
  return true;
}

uint32_t closingAngle(const Source &source, const Outline &outline, uint32_t open) {
  // Extents are short, and a long list of comparisons must not be read again for each one.
  unsigned steps = 0;
  for (uint32_t i = open + 1; ++steps < 1000 && !source[i].isOneOf("", ";", ")", "{", "}", "=");
       i = source.skip(i)) {
    if (source[i] == "<" && outline.templates.contains(source[i - 1].text) && skipAngles(source, i))
      i = skipAngles(source, i) - 1;
    else if (source[i].isOneOf(">", ">>") && source[i + 1].isOneOf(";", ",", ")", "=", "[", ":"))
      return i;
  }
  return 0;
}

std::optional<Declarator> readDeclarator(const Source &source, const Outline &outline, uint32_t i,
                                         const HostDeclaration &declaration) {
  Declarator result{i};
  bool wrapped =
      source[i] == "(" && source[i + 1].isOneOf("*", "&") && source[source.skip(i)] == "<";
  for (i += wrapped; source[i].isOneOf("*", "&", "const"); ++i)
    result.indirect |= source[i] != "const";
  while (isName(source[i]) && source[i + 1] == "::" && !result.indirect)
    i += 2;
  if (isName(source[i]))
    result.name = i++;
  else if (!declaration.isParameter || !builtinType(source.spelling(declaration.type)))
    return {};
  for (i += wrapped; source[i] == "["; i = source.skip(i))
    result.isArray = true;
  if (source[i] == "<") {
    result.mark = {i, closingAngle(source, outline, i)};
    if (result.mark.last == 0)
      return {};
    i = result.mark.last + 1;
  }
  // A list of declarators may also hold `v(1, 2)`, `v{}` or a function.
  bool isListed = !declaration.isParameter && source[i].isOneOf("(", "{") &&
                  (!declaration.declarators.empty() || source[source.skip(i)] == ",");
  bool startsRange = source[i] == ":" && source[source.openerAround(i) - 1] == "for";
  if (!source[i].isOneOf(";", ",", ")", "=", "[") && !startsRange &&
      (!isListed || result.isStream()))
    return {};
  while (!source[i].isOneOf("", ";", ",", ")", "}"))
    i = source[i] == "=" ? endOfInitializer(source, i) : source.skip(i);
  result.end = i;
  return result;
}

/// Whether C++ could read what looks like a stream: as `a * pi<double>`, or after a `template` that
/// a macro hides.
bool mayBeCxx(const Source &source, const Outline &outline, const HostDeclaration &declaration,
              const Declarator &stream) {
  auto [open, close] = stream.mark;
  if (source[open + 1].isOneOf("const", "typename") ||
      (isTypeKeyword(source[open + 1].text) && source[open + 2] != "("))
    return true;
  const Token &type = source[declaration.type.last];
  bool mayBeOperands =
      (declaration.declarators[0].indirect && !isTypeKeyword(type.text)) || type.isOneOf(">", ">>");
  if (!mayBeOperands)
    return false;
  std::string_view name = source[stream.name].text;
  bool isKnownType =
      builtinType(type.text) || outline.declares(type.text, DeclaredName::Kind::Type);
  return outline.templates.contains(name) ||
         (!isKnownType &&
          (!source.system(name).spaces.empty() || (stream.indirect && open + 1 != close)));
}

} // namespace

bool HostDeclaration::hasStreams() const {
  return std::ranges::any_of(declarators, &Declarator::isStream);
}

HostDeclaration readDeclaration(const Source &source, const Outline &outline, uint32_t first) {
  HostDeclaration result{.specifiers = at(first)};
  if (!readSpecifiers(source, first, result))
    return result;
  result.isParameter = source[source.openerAround(first)] == "(" &&
                       enclosureOf(source, first) == Enclosure::Parameters;
  for (uint32_t i = result.specifiers.last + 1;
       std::optional<Declarator> next = readDeclarator(source, outline, i, result);) {
    result.declarators.push_back(*next);
    if (result.isParameter || source[next->end] != ",")
      break;
    i = next->end + 1;
  }
  if (result.hasStreams() && (followsTemplate(source, first) ||
                              std::ranges::any_of(result.declarators, [&](const Declarator &each) {
                                return each.isStream() && mayBeCxx(source, outline, result, each);
                              })))
    result.declarators.clear();
  if (result.declarators.empty())
    return result;
  result.typeName = source.spelling(result.type);
  if (source[result.type.first] == "unsigned")
    result.typeName = result.typeName == "unsigned" ? "uint" : "u" + result.typeName.substr(9);
  return result;
}

uint32_t braceAfterOldParameters(const Source &source, uint32_t closer) {
  uint32_t first = closer + 1;
  // Each declares at least one of the names in the parentheses.
  for (uint32_t name = closer - 1;
       source[name].isWord() && source[name - 1].isOneOf("(", ",") && source[first].isWord();
       name -= 2) {
    while (!source[first].isOneOf("", ";", "{"))
      first = source.skip(first);
    if (source[first++] != ";")
      return 0;
    if (source[first] == "{")
      return first;
    if (source[name - 1] == "(")
      break;
  }
  return 0;
}

} // namespace brcc
