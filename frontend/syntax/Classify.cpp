#include "frontend/syntax/Classifier.h"
#include "frontend/syntax/Context.h"
#include "ir/Host.h"

#include <utility>

namespace brcc {

using enum WordClass;

std::vector<Word> classify(const Excerpt &excerpt, bool isFunction) {
  return Classifier(excerpt, isFunction).run();
}

Classifier::Classifier(const Excerpt &excerpt, bool isFunction)
    : excerpt(excerpt), source(excerpt.source), outline(excerpt.outline), range(excerpt.range),
      classes(range.last - range.first + 1) {
  if (!isFunction)
    return;
  head = readFunctionHead(source, range.first);
  if (head && head->range.last > range.last)
    head.reset();
  headerEnd = head ? source.skip(head->parameters) : range.first;
  while (!head && headerEnd <= range.last && source[headerEnd] != "{")
    ++headerEnd;
}

std::vector<Word> Classifier::run() {
  for (uint32_t i = range.first; i <= range.last;)
    i = read(i);
  return std::move(words);
}

uint32_t Classifier::read(uint32_t i) {
  const Token &token = source[i], &next = source[i + 1];
  if (uint32_t end = endOfHidden(i); end > i)
    return hide(i, end);
  if (uint32_t end = head ? readHead(i) : i; end > i)
    return end;
  if (skipTemplateHead(source, i) != i &&
      (i == range.first || (inHeader(i) && source[i - 1] == "]")))
    return resumed = readAngles(add(Template, i), true);
  if (token == "static_cast" && next == "<" && !isDeclared(token.text) && closingAngle(i + 1))
    return readAngles(add(StaticCast, i));
  if (startsPath(i))
    return readPath(i);
  if (token.isOneOf("{", ";") && std::exchange(isTypeOpen, false))
    words.push_back({EndOfType, i});
  add(token.isWord() ? classOf(i) : punctuationClassOf(i), i);
  isTypeOpen |= token == ":" && before(i + 1) == Initializers;
  track(i);
  // A parameter needs no name.
  if (token.isOneOf("&", "&&", "*") && next.isOneOf(",", ")", "=") && inParameters(i))
    words.push_back({Name, 0});
  if (token == "(" && hasPrelude(i))
    words.push_back({Prelude, resumed = i + 1});
  return i + 1;
}

uint32_t Classifier::add(WordClass wordClass, uint32_t i) {
  words.push_back({wordClass, i});
  if (i <= range.last)
    classes[i - range.first] = wordClass;
  return i + 1;
}

uint32_t Classifier::hide(uint32_t first, uint32_t end) {
  if (end - 1 <= range.last)
    classes[end - 1 - range.first] = before(first);
  return resumed = end;
}

uint32_t Classifier::endOfHidden(uint32_t i) {
  const Token &token = source[i];
  if (auto members = hiddenMembers.find(i); members != hiddenMembers.end())
    return members->second;
  if (token == "[" && source[i + 1] == "[")
    return source.skip(i);
  if (token.isOneOf("using", "namespace") && source[i - 1].isOneOf(";", "{", "}") &&
      i > range.first)
    return std::max(i, endOfUsing(source, i) + 1);
  if (token.isOneOf("&", "&&") && anglesIn && source[i + 1].isOneOf(">", ">>") && dropsReference)
    return i + 1;
  if (token == "final" && source[i + 1] == "{" && source[i - 2].isOneOf("struct", "class"))
    return i + 1;
  if (!head || (i >= head->body && head->body != 0) || source.openerAround(i) >= range.first)
    return i;
  if (i < head->path && (token.isOneOf("explicit", "friend") || token.kind == Token::Kind::String))
    return i + 1;
  if (token == "__attribute__" || (token == "noexcept" && i >= headerEnd))
    return source[i + 1] == "(" ? source.skip(i + 1) : i + 1;
  return token == "=" && (head->isDefaulted || head->isDeleted) && i >= headerEnd ? i + 2 : i;
}

// The parser sees only a function's own name, without the path before it or an operator's symbol.
uint32_t Classifier::readHead(uint32_t i) {
  if (i == head->path) {
    bool hasResult = false;
    for (uint32_t j = head->afterTemplate; j < i; j = source.skip(j))
      hasResult |= source[j].isWord() &&
                   !source[j].isOneOf("inline", "constexpr", "explicit", "__attribute__");
    if (!hasResult && !head->isOperator) {
      std::erase_if(words, [&](Word word) { return word.token >= head->afterTemplate; });
      add(Constructor, head->name);
    } else if (!head->isOperator && source[head->name + 1] == "<") {
      readPath(head->name, NamePath);
    } else {
      for (uint32_t j = resumed = head->name + 1; head->isConversion() && j < head->parameters;)
        j = read(j);
      add(Name, head->name);
    }
    return add(Verbatim, head->parameters);
  }
  if (i < headerEnd || (i >= head->body && head->body != 0) ||
      source.openerAround(i) >= range.first)
    return i;
  if (i == head->initializers)
    return add(Initializers, i);
  if (head->initializers != 0 && i > head->initializers)
    return source[i].isWord() ? add(Name, i) : source[i] == "(" ? add(Apply, i) : i;
  if (source[i] == "->") {
    isTypeOpen = true;
    return resumed = add(Returns, i);
  }
  return source[i] == "const" && i == headerEnd ? add(Trailer, i) : i;
}

void Classifier::track(uint32_t i) {
  const Token &token = source[i];
  if (token == ";")
    declaresIn.reset();
  else if (before(i + 1) == Name && !inHeader(i) && !source[i - 1].isOneOf("struct", "enum") &&
           isDeclarator(i))
    declaresIn = source.openerAround(i);
  if (token == "typedef") {
    typedefDepth = marks.size();
  } else if (token == ";" && typedefDepth == marks.size()) {
    typedefDepth.reset();
  } else if (token == "{") {
    marks.push_back(declared.size());
    if (i == recordBrace)
      enterRecord(i);
  } else if (token == "}" && !marks.empty()) {
    for (; declared.size() > marks.back(); declared.pop_back())
      meanings[declared.back()].pop_back();
    marks.pop_back();
  } else if (token == "struct" || (token == "class" && before(i + 1) == Keyword)) {
    recordBrace = braceOfRecord(source, i);
  }
}

void Classifier::enterRecord(uint32_t brace) {
  uint32_t end = source.closerOf(brace), next = brace + 1;
  if (end > range.last)
    return;
  Members members(source, brace);
  for (ir::Range field : members.fields) {
    hiddenMembers[next] = field.first;
    next = field.last + 1;
  }
  hiddenMembers[next] = end;
  for (const DeclaredName &name : members.names)
    declare(source[name.token].text, {name.kind == DeclaredName::Kind::Type, name.isTemplate});
}

void Classifier::declare(std::string_view name, NameKind kind) {
  declared.push_back(name);
  meanings[name].push_back(kind);
}

std::optional<NameKind> Classifier::localKind(std::string_view name) {
  if (const std::vector<NameKind> &local = meanings[name]; !local.empty())
    return local.back();
  return excerpt.enclosing ? excerpt.enclosing(name) : std::nullopt;
}

bool Classifier::isDeclared(std::string_view name) {
  return !meanings[name].empty() || outline.names.contains(name);
}

bool Classifier::namesType(uint32_t i) {
  std::string_view name = source[i].text;
  if (std::optional<NameKind> local = localKind(name))
    return local->isType;
  if (const DeclaredName *global = outline.find(name, i, false))
    return global->kind == DeclaredName::Kind::Type;
  if (outline.declares(name, DeclaredName::Kind::Kernel))
    return false;
  return outline.tags.contains(name) || outline.declares(name, DeclaredName::Kind::Type) ||
         builtinType(name);
}

WordClass Classifier::before(uint32_t i) const {
  return i > range.first ? classes[i - 1 - range.first] : Verbatim;
}

bool Classifier::inParameters(uint32_t i) const {
  return head && source.openerAround(i) == head->parameters;
}

bool Classifier::followsType(uint32_t i) const {
  return before(i) == Type ||
         (source[i - 1].isWord() && i > range.first + 1 &&
          (source[i - 2].isOneOf("struct", "union", "enum") || before(i - 1) == Keyword));
}

bool Classifier::isDeclarator(uint32_t i) const {
  i -= source[i - 1].isOneOf("&", "&&");
  if (source[i - 1] == "," && !anglesIn && declaresIn == source.openerAround(i))
    return true;
  uint32_t opener = source[i - 1] == ")" ? source.openerAround(i - 1) : 0;
  return followsType(i) || source[i - 1] == "auto" ||
         (source[i - 1] == "const" && followsType(i - 1)) || before(opener) == Decltype;
}

bool Classifier::startsDeclaration(uint32_t i) const {
  if (i <= range.first || i == resumed || before(i) == Qualifier || before(i) == Vout)
    return true;
  if (inHeader(i))
    return source[i - 1].isOneOf("(", ",", "]");
  return source[i - 1].isOneOf(";", "{", "}", ":") ||
         (source[i - 1] == "(" && source[i - 2] == "for");
}

bool Classifier::hasPrelude(uint32_t parenthesis) const {
  uint32_t i = parenthesis + 2, end = source.closerOf(parenthesis);
  if (source[parenthesis - 1 - (source[parenthesis - 1] == "constexpr")] != "if" ||
      end > range.last || !(source[i].isWord() || source[i].isOneOf("&", "::", "<")))
    return false;
  for (; i < end && source[i] != ";"; i = source.skip(i))
    if (source[i + 1] == "=" && isName(source[i]) && !source[i].isOneOf("and", "or", "not") &&
        (source[i - 1].isWord() || (source[i - 1].isOneOf("&", "&&") && source[i - 2] == "auto")))
      return true;
  return i < end;
}

bool Classifier::opensList(uint32_t brace) const {
  const Token &previous = source[brace - 1];
  if (brace == (head ? head->body : headerEnd) || brace == recordBrace)
    return false;
  for (uint32_t i = brace - 1;
       i + 8 > brace && (source[i].isWord() || source[i].isOneOf(":", "::")); --i)
    if (source[i].isOneOf("enum", "union") &&
        (brace <= i + 2 || source[i + 1].isOneOf("class", "struct", ":") || source[i + 2] == ":"))
      return false;
  bool isRange = previous == ":" && before(source.openerAround(brace)) == RangeFor;
  bool followsModel = previous == ")" && before(source.skipBack(brace)) == Decltype;
  return isRange || followsModel ||
         previous.isOneOf("(", ",", "]", "return", "=", "+=", "-=", "*=", "/=") ||
         before(brace) == List || before(brace) == Type || before(brace) == Name;
}

bool Classifier::applies(uint32_t parenthesis) const {
  const Token &previous = source[parenthesis - 1];
  uint32_t opener = source.skipBack(parenthesis);
  if (previous.isWord())
    return before(parenthesis) == Name && !inHeader(parenthesis) && isDeclarator(parenthesis - 1);
  if (previous == "}")
    return before(opener + 1) == List;
  if (previous != ")")
    return previous == "]";
  if (before(opener) == Name || before(opener) == Type || before(opener) == Decltype)
    return true;
  bool isCast = before(parenthesis - 1) == Type || source[parenthesis - 2].isOneOf("*", "const") ||
                source[opener + 1].isOneOf("struct", "enum", "decltype");
  return outline.operators.contains("(") && !isCast &&
         (!source[opener - 1].isWord() || source[opener - 1].isOneOf("return", "else", "do"));
}

WordClass Classifier::punctuationClassOf(uint32_t i) {
  const Token &token = source[i], &next = source[i + 1];
  if (token == "{" && opensList(i))
    return List;
  if (token == "(" && next == "&" && followsType(i) && source[i + 3] == ")" && source[i + 4] == "[")
    return ArrayReference;
  if (token == "[" && source[i - 1 - source[i - 1].isOneOf("&", "&&")] == "auto" && !inHeader(i))
    return Bindings;
  if (token == "(" && applies(i))
    return Apply;
  if (token.isOneOf(".", "->") && next.isWord() &&
      (source[i + 2] == "(" || (next == "template" && source[i + 2].isWord()) ||
       (outline.memberTemplates.contains(next.text) && source[i + 2] == "<" &&
        source[closingAngle(i + 2) + 1] == "(")))
    return Method;
  bool followsEnum = source[i - 1] == "enum" || source[i - 2] == "enum" ||
                     (source[i - 3] == "enum" && before(i - 1) == Keyword);
  if (token == ":" && followsEnum)
    return resumed = i + 1, Initializers;
  return Verbatim;
}

std::optional<WordClass> Classifier::cxxClassOf(uint32_t i) {
  const Token &token = source[i], &previous = source[i - 1], &next = source[i + 1];
  if (token.isOneOf("class", "struct") && previous == "enum" && next.isWord() &&
      source[i + 2].isOneOf("{", ":"))
    return Keyword;
  if (token == "class" && next.isWord() && !isDeclared(token.text) &&
      (braceOfRecord(source, i) != 0 || source[i + 2] == ":" || namesType(i + 1)))
    return Keyword;
  if (token == "constexpr" && previous == "if")
    return Keyword;
  if (token == "decltype" && next == "(" && !isDeclared(token.text))
    return Decltype;
  if (token == "using" && next.isWord() && source[i + 2] == "=")
    return Verbatim;
  if (token != "for" || next != "(" || source.closerOf(i + 1) > range.last)
    return {};
  bool hasColon = false;
  for (uint32_t j = i + 2; j < source.closerOf(i + 1); j = source.skip(j)) {
    if (source[j] == ";")
      return {};
    hasColon |= source[j] == ":";
  }
  return hasColon ? std::optional(RangeFor) : std::nullopt;
}

std::optional<WordClass> Classifier::contextualClassOf(uint32_t i) {
  const Token &token = source[i], &next = source[i + 1];
  if (inHeader(i) && (i == range.first || i == resumed) && token == "Attribute")
    return Attribute;
  if (inHeader(i) && token == "vout" && !followsType(i) && (next == "[" || next.isWord()))
    return Vout;
  if (token.isOneOf("kernel", "reduce", "out", "iter", "shared", "constexpr") &&
      (next.isWord() || (next == "::" && next.begin != token.end)) &&
      (!namesType(i) || isTypeKeyword(next.text) || (inHeader(i) && source[i + 2].isWord())) &&
      (inHeader(i) || startsDeclaration(i)))
    return Qualifier;
  if (token == "indexof" && !isDeclared(token.text) && !followsType(i) &&
      (next == "(" || next.isWord()))
    return IndexOf;
  return {};
}

/// Whether only a type could stand between these two tokens.
bool Classifier::standsAsType(uint32_t first, uint32_t next) const {
  first -= source[first - 1] == "const";
  const Token &previous = source[first - 1];
  return (previous == "=" && source[first - 3] == "using") ||
         (inParameters(first) && previous.isOneOf("(", ",") && !source[next].isOneOf("<", "[")) ||
         (first == resumed && (before(first) == Returns || before(first) == Initializers)) ||
         (head && first < head->parameters && source.openerAround(first) < range.first &&
          !anglesIn);
}

WordClass Classifier::classOf(uint32_t i) {
  const Token &token = source[i], &previous = source[i - 1], &next = source[i + 1];
  if (isTypeKeyword(token.text))
    return Type;
  if (token.isOneOf("const", "static", "extern", "inline", "typedef", "volatile", "restrict",
                    "auto", "register"))
    return Qualifier;
  bool isMember = previous.isOneOf(".", "->") && before(i) != Returns;
  if (std::optional<WordClass> cxx = isMember ? std::nullopt : cxxClassOf(i))
    return *cxx;
  if (isKeyword(token.text))
    return Verbatim;
  if (isMember || previous.isOneOf("struct", "union", "enum") || before(i) == Keyword) {
    if (next.isOneOf("{", ":", "final") && !isMember)
      declare(token.text,
              {true, skipTemplateHead(source, range.first) + 1 == i && i > range.first + 1});
    return Name;
  }
  if (std::optional<WordClass> contextual = contextualClassOf(i))
    return *contextual;
  if (previous == "using" ||
      (typedefDepth == marks.size() && next.isOneOf(";", ",", "[") && !anglesIn)) {
    declare(token.text, {true});
    return Name;
  }
  if (namesType(i)) {
    bool isSigned = previous.isOneOf("unsigned", "signed") && builtinType(token.text) &&
                    (next.isWord() || (next.isOneOf("(", ")") && !inHeader(i)));
    bool isCast = previous.isOneOf("(", "const") && next == ")";
    bool isArgument = anglesIn == source.openerAround(i) && next.isOneOf(">", ">>", ",", "=");
    bool precedesName =
        next.isWord() && !next.startsLine && !isKeyword(next.text) && startsDeclaration(i - 1);
    if (isSigned || precedesName ||
        (!isDeclarator(i) && (next.isWord() || next.isOneOf("(", "*", "&", "&&", "{") || isCast ||
                              isArgument || standsAsType(i, i + 1))))
      return Type;
    declare(token.text, {});
    return Name;
  }
  // Of two names in a row, the first must be a type that nobody declared.
  bool precedesDeclarator = (next.isWord() && (!isKeyword(next.text) || isTypeKeyword(next.text)) &&
                             (inHeader(i) || !next.startsLine)) ||
                            (inParameters(i) && next.isOneOf("&", "*", "&&"));
  if (token != "indexof" && precedesDeclarator && startsDeclaration(i))
    return Type;
  if (token == "indexof" || ((isDeclarator(i) || !next.isOneOf("(", "<")) &&
                             (mayBeTemplate(i) || ir::isReservedInCxx(token.text))))
    declare(token.text, {});
  return Name;
}

} // namespace brcc
