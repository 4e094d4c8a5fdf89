// Qualified names, and the angle brackets of templates.
#include "frontend/syntax/Classifier.h"
#include "frontend/syntax/Context.h"

#include <algorithm>
#include <utility>

namespace brcc {

using enum WordClass;

/// The `>` or `>>` that closes these template arguments, or 0 if none plainly does.
uint32_t Classifier::closingAngle(uint32_t open) const {
  int depth = 1;
  unsigned steps = 0;
  for (uint32_t i = open + 1;
       ++steps < longestHead && i <= range.last && !source[i].isOneOf(";", ")", "]", "}");
       i = source.skip(i)) {
    depth +=
        (source[i] == "<" && source[i - 1].isWord()) - (source[i] == ">") - 2 * (source[i] == ">>");
    if (depth <= 0)
      return i;
  }
  return 0;
}

bool Classifier::mayBeTemplate(uint32_t name) {
  std::string_view text = source[name].text;
  if (std::optional<NameKind> local = localKind(text))
    return local->isTemplate;
  if (auto functions = outline.functions.find(text);
      functions != outline.functions.end() &&
      std::ranges::any_of(functions->second, &DeclaredName::isTemplate))
    return !outline.find(text, name, false) || !outline.findFunctions(text, name, name).empty();
  const DeclaredName *found = outline.find(text, name, false);
  found = found ? found : outline.find(text, name, true);
  return found && found->isTemplate;
}

bool Classifier::takesArguments(uint32_t name, bool isQualified) {
  uint32_t closer = source[name + 1] == "<" ? closingAngle(name + 1) : 0;
  if (closer == 0)
    return false;
  std::string_view text = source[name].text;
  // No comparison has a bare type on its right.
  if (source[name - 1] == "template" || source[name - 2] == "std" || source[closer + 1] == "::" ||
      (source[name + 2].isWord() && source[name + 3].isOneOf(">", ">>", ",") &&
       (isTypeKeyword(source[name + 2].text) ||
        (namesType(name + 2) && !isDeclared(text) && outline.usesStandard(text, name)))))
    return source[name - 1] == "::" || !localKind(text) || localKind(text)->isTemplate;
  if (!isQualified)
    return mayBeTemplate(name);
  auto functions = outline.functions.find(text);
  return outline.templates.contains(text) || outline.memberTemplates.contains(text) ||
         (functions != outline.functions.end() &&
          std::ranges::any_of(functions->second, &DeclaredName::isTemplate));
}

bool Classifier::startsPath(uint32_t i) {
  const Token &token = source[i], &next = source[i + 1];
  if (token == "::")
    return next.isWord();
  if (!token.isWord() || isKeyword(token.text) || (next == "::" && contextualClassOf(i)))
    return false;
  if (before(i) == Method)
    return next != "(";
  if (source[i - 1].isOneOf(".", "->") && before(i) != Returns)
    return false;
  if (token == "typename" && next.isWord())
    return source[i + 2].isOneOf("::", "<");
  bool specialises = !head && i == specialisedName(source, range);
  return next == "::" || specialises || (!isDeclarator(i) && takesArguments(i, false));
}

uint32_t Classifier::readPath(uint32_t first, std::optional<WordClass> known) {
  if (before(first) == Method || before(first) == Keyword || source[first - 1] == "struct" ||
      isDeclarator(first))
    known = NamePath;
  size_t marker = words.size();
  words.push_back({NamePath, first});
  uint32_t i = first, last;
  if (source[i] == "typename")
    known = TypePath, ++i;
  bool isQualified = source[i] == "::" || before(first) == Method;
  if (source[i] == "::")
    i = add(Verbatim, i);
  for (;; isQualified = true) {
    last = i + (source[i] == "template" && source[i + 1].isWord());
    i = add(Part, last);
    bool declares = known == NamePath && source[i] == "<" && closingAngle(i) != 0;
    if (declares || takesArguments(last, isQualified))
      i = readAngles(i);
    if (source[i] != "::" || !source[i + 1].isWord() || i >= range.last)
      break;
    i = add(Verbatim, i);
  }
  bool isType = known ? known == TypePath : isTypePath(first, last, i);
  words[marker].wordClass = isType ? TypePath : NamePath;
  if (i - 1 <= range.last)
    classes[i - 1 - range.first] = isType ? Type : Name;
  return i;
}

// Semantic analysis takes either class where both could stand, as in a call.
bool Classifier::isTypePath(uint32_t first, uint32_t last, uint32_t next) {
  const Token &after = source[next];
  if (standsAsType(first, next) || after == "{" ||
      (after.isWord() && (isName(after) || after == "const")))
    return true;
  if (after.isOneOf("&", "&&", "*") && startsDeclaration(first) && source[next + 1].isWord() &&
      source[next + 2].isOneOf("=", ":", ";"))
    return true;
  if (first == last)
    return namesType(last);
  std::string_view name = source[last].text;
  std::optional<Namespaces::Id> space = outline.namespaces.resolve(source, {first, last - 2});
  if (!space)
    return outline.memberTypes.contains(name) || name == "type";
  if (const DeclaredName *found = outline.findIn(*space, name, first))
    return found->kind == DeclaredName::Kind::Type;
  return *space == Namespaces::standard ? isStandardType(name) : builtinType(name).has_value();
}

// With `declares`, they hold a template's parameters.
uint32_t Classifier::readAngles(uint32_t open, bool declares) {
  uint32_t closer = closingAngle(open), i = add(Open, open);
  std::optional<uint32_t> outer = std::exchange(anglesIn, source.openerAround(open));
  bool dropped = std::exchange(dropsReference, isStrippingTrait(source[open - 1].text));
  while (i < closer) {
    bool startsParameter =
        declares && source[i - 1].isOneOf("<", ",") && source.openerAround(i) == anglesIn;
    if (startsParameter && source[i].isOneOf("class", "typename") &&
        !source[i + 2].isOneOf("::", "<")) {
      i = add(Keyword, i);
      if (source[i].isWord())
        declare(source[i].text, {true}), i = add(Name, i);
    } else if (declares && source[i].isWord() && isDeclarator(i) && !isKeyword(source[i].text)) {
      declare(source[i].text, {}), i = add(Name, i);
    } else {
      i = read(i);
    }
  }
  anglesIn = outer;
  dropsReference = dropped;
  if (closer == 0)
    return i;
  add(Close, closer);
  // The first half of a `>>` leaves the token for the brackets around these.
  if (source[closer] == ">>" && outer == source.openerAround(open) && halfClosed != closer)
    return halfClosed = closer;
  return closer + 1;
}

} // namespace brcc
