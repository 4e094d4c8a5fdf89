#include "frontend/host/Declaration.h"
#include "frontend/syntax/Classify.h"

namespace brcc {
namespace {

using Declarator = HostDeclaration::Declarator;

bool isName(const Token &token) {
  return token.isWord() && !isKeyword(token.text) &&
         !token.isOneOf("new", "delete", "throw", "class", "typename", "template", "using",
                        "namespace", "operator", "friend", "virtual", "explicit", "constexpr",
                        "and", "or", "not", "xor", "co_return", "co_await", "co_yield", "requires",
                        "concept", "public", "private", "protected");
}

bool readSpecifiers(const Source &source, uint32_t i, HostDeclaration &result) {
  for (; source[i + 1].isWord(); ++i) {
    bool hasType = source[i + 2].isWord() || (source[i + 2] == "(" && source[i + 3] == "*");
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
  }
  result.type.first = i;
  if (isTypeKeyword(source[i].text)) {
    while (isTypeKeyword(source[i + 1].text) ||
           (source[i] == "unsigned" && builtinType(source[i + 1].text) && source[i + 2].isWord()))
      ++i;
  } else {
    i += source[i] == "struct";
    if (!isName(source[i]))
      return false;
    while (source[i + 1] == "::" && source[i + 2].isWord())
      i += 2;
  }
  result.specifiers.last = result.type.last = i;
  result.typeName = source.spelling(result.type);
  if (source[result.type.first] == "unsigned")
    result.typeName = result.typeName == "unsigned" ? "uint" : "u" + result.typeName.substr(9);
  return true;
}

uint32_t closingAngle(const Source &source, uint32_t open) {
  // Extents are short, and a long list of comparisons must not be read again for each one.
  unsigned steps = 0;
  for (uint32_t i = open + 1; ++steps < 1000 && !source[i].isOneOf("", ";", ")", "{", "}", "=");
       i = source.skip(i))
    if (source[i] == ">" && source[i + 1].isOneOf(";", ",", ")", "=", "["))
      return i;
  return 0;
}

std::optional<Declarator> readDeclarator(const Source &source, uint32_t i,
                                         const HostDeclaration &declaration) {
  Declarator result{i};
  bool wrapped =
      source[i] == "(" && source[i + 1].isOneOf("*", "&") && source[source.skip(i)] == "<";
  for (i += wrapped; source[i].isOneOf("*", "&", "const"); ++i)
    result.indirect |= source[i] != "const";
  if (isName(source[i]))
    result.name = i++;
  else if (!declaration.isParameter || !builtinType(declaration.typeName))
    return {};
  i += wrapped;
  if (source[i] == "<") {
    result.mark = {i, closingAngle(source, i)};
    if (result.mark.last == 0)
      return {};
    i = result.mark.last + 1;
  }
  // A list of declarators may also hold `v(1, 2)`, `v{}` or a function.
  bool isListed = !declaration.isParameter && source[i].isOneOf("(", "{") &&
                  (!declaration.declarators.empty() || source[source.skip(i)] == ",");
  if (!source[i].isOneOf(";", ",", ")", "=", "[") && (!isListed || result.isStream()))
    return {};
  while (!source[i].isOneOf("", ";", ",", ")", "}"))
    i = source.skip(i);
  result.end = i;
  return result;
}

bool isFraction(const Token &token) {
  size_t point = token.text.find('.');
  return token.kind == Token::Kind::Number && point != std::string_view::npos &&
         token.text.find_first_not_of(".0fF", point) != std::string_view::npos &&
         token.text.find_first_of("eE") == std::string_view::npos;
}

struct StreamRewriter {
  const Source &source;
  const HostDeclaration &declaration;
  Diagnostics &diagnostics;
  Edits &edits;

  void checkExtents(const Declarator &stream, const std::vector<ir::Range> &extents) const {
    auto refuse = [&](ir::Range range, const std::string &why) {
      diagnostics.report(diag::BadExtents, range) << source[stream.name].text << why;
    };
    if (extents.empty())
      refuse(stream.mark, "needs its extents, as in '<100>'");
    if (extents.size() > 4)
      refuse(stream.mark, cat("has ", extents.size(), " extents, but at most 4 are possible"));
    for (ir::Range extent : extents) {
      const Token &last = source[extent.last];
      if (extent.first > extent.last)
        refuse(stream.mark, "lacks one of its extents");
      else if (last.kind == Token::Kind::Number && extent.first + 1 == extent.last &&
               source[extent.first] == "-" && last != "0")
        refuse(extent, "cannot have a negative extent");
      else if (extent.first == extent.last &&
               (last.kind == Token::Kind::String || isFraction(last)))
        refuse(extent, "needs whole numbers as its extents");
    }
  }

  void rewrite(const Declarator &stream, const std::string &create) const {
    uint32_t after = stream.mark.last + 1;
    std::vector<ir::Range> extents = source.split(stream.mark.first + 1, stream.mark.last);
    bool isTypedef = declaration.storage.find("typedef") != std::string::npos;
    if (declaration.isParameter || declaration.storage.find("extern") != std::string::npos ||
        (extents.empty() && (stream.indirect || isTypedef || source[after] == "=")))
      return edits.replace(stream.mark, " ");
    if (stream.indirect || isTypedef || source[after] == "[")
      diagnostics.report(diag::BadStream, {stream.first, stream.end - 1})
          << (isTypedef ? "a typedef of a stream takes no extents; write '<>'"
                        : "a stream's elements cannot be pointers or arrays; put them in a struct");
    checkExtents(stream, extents);
    if (!declaration.iter) {
      if (source[after] == "=")
        diagnostics.report(diag::StreamInitializer, {after, stream.end - 1})
            << source[stream.name].text;
      edits.replace(at(stream.mark.first), " = " + create);
      return edits.replace(at(stream.mark.last), ")");
    }
    if (source[after] != "=" || source[after + 1] != "iter" ||
        source.skip(after + 2) != stream.end ||
        source.split(after + 3, stream.end - 1).size() != 2) {
      diagnostics.report(diag::BadStream, at(stream.name))
          << "an iterator stream needs its range, as in '= iter(0, 1)'";
      return;
    }
    edits.replace(stream.mark, "");
    edits.replace(at(after + 1), create + "::brook::range");
    edits[stream.end - 1].after +=
        cat(", ", source.spelling({stream.mark.first + 1, stream.mark.last - 1}), ')');
  }
};

} // namespace

HostDeclaration readDeclaration(const Source &source, uint32_t first, bool isParameter) {
  HostDeclaration result{.specifiers = at(first), .isParameter = isParameter};
  if (!readSpecifiers(source, first, result))
    return result;
  for (uint32_t i = result.specifiers.last + 1;
       std::optional<Declarator> next = readDeclarator(source, i, result);) {
    result.declarators.push_back(*next);
    if (isParameter || source[next->end] != ",")
      break;
    i = next->end + 1;
  }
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

void rewriteStreams(const Source &source, const HostDeclaration &declaration,
                    Diagnostics &diagnostics, Edits &edits) {
  bool isVector = builtinType(declaration.typeName).value_or(ir::Type()).isVector();
  std::string element = isVector ? declaration.typeName : source.spelling(declaration.type);
  if (element == "void" || element == "bool" || element == "long double")
    diagnostics.report(diag::BadElement, declaration.type) << "a stream" << element;
  const char *handle = declaration.iter ? "::brook::iter" : "::brook::stream";
  std::string previous;
  for (const Declarator &each : declaration.declarators) {
    std::string type =
        cat(declaration.storage, each.isStream() ? handle : declaration.qualifiers + element);
    if (previous.empty())
      edits.replace(declaration.specifiers, type + (each.name == each.first ? "" : " "));
    else if (type != previous)
      edits.replace(at(each.first - 1), cat("; ", type, ' '));
    previous = type;
    if (each.isStream())
      StreamRewriter{source, declaration, diagnostics, edits}.rewrite(
          each, cat(handle, "::create<", element, ">("));
  }
}

} // namespace brcc
