#include "frontend/syntax/SyntaxRepairs.h"
#include "frontend/syntax/Classify.h"

namespace brcc {
namespace {

class SyntaxRepairs {
public:
  SyntaxRepairs(const Source &source, ir::Range read, bool isOutermost, Diagnostics &diagnostics)
      : source(source), first(read.first), here(read.last), isOutermost(isOutermost),
        diagnostics(diagnostics) {
    for (uint32_t i = first; i < here; ++i)
      if (source[i].isOneOf("(", "[", "{") && source.closerOf(i) >= here)
        opener = i;
  }

  bool run() {
    return strayCharacter() || otherLanguage() || misspelling() || wrongSeparator() ||
           badDeclarator() || strayElseOrBracket();
  }

private:
  template <class... Arguments> bool report(diag id, ir::Range range, const Arguments &...parts) {
    Diagnostic &diagnostic = diagnostics.report(id, range);
    ((diagnostic << parts), ...);
    return true;
  }

  bool reportReplacement(ir::Range range, const std::string &wanted) {
    return report(diag::ExpectedInstead, range, wanted, source.spelling(range),
                  replace(range, wanted));
  }

  bool isType(uint32_t i) const {
    return isTypeKeyword(source[i].text) || builtinType(source[i].text);
  }

  bool inParameters() const {
    return isOutermost && source[opener] == "(" && source[opener - 1].isWord() &&
           source[opener - 2].isWord();
  }

  bool strayCharacter() {
    std::string_view text = source[here].text;
    if (source[here].kind != Token::Kind::Other)
      return false;
    return text.starts_with('"') || text.starts_with('\'')
               ? report(diag::OpenQuote, at(here))
               : report(diag::StrayCharacter, at(here), text);
  }

  /// What to say if a construct of C++ that kernels lack starts here.
  phrase lackAt(uint32_t i) const {
    const Token &token = source[i], &previous = source[i - 1];
    if (token == "[" && i == here && source[source.skip(i)].isOneOf("(", "{"))
      return phrase::NoLambdas;

    if (token == "...")
      return phrase::NoVariadics;
    if (token == ":" && isOutermost && source[i - 2].isOneOf("struct", "class"))
      return phrase::NoInheritance;
    if (token == ":" && i == here && isOutermost && previous.isWord() &&
        source[i + 1].kind == Token::Kind::Number)
      return phrase::NoBitFields;
    return i + 1 >= here || source[i + 1].isOneOf("<", "(")
               ? lackOf(token.text).value_or(phrase::None)
               : phrase::None;
  }

  bool otherLanguage() {
    for (uint32_t i = isOutermost ? std::max(first, here - 2) : first; i <= here; ++i)
      if (phrase lack = lackAt(i); lack != phrase::None)
        return report(diag::OtherLanguage, at(i), lack);
    return false;
  }

  bool misspelling() {
    const Token &token = source[here], &previous = source[here - 1];
    if (previous == "=" && token.isOneOf(">", "<") && previous.end == token.begin)
      return reportReplacement({here - 1, here}, cat(token.text, '='));
    if (previous.isOneOf(":", "==") && token == "=" && previous.end == token.begin)
      return reportReplacement({here - 1, here}, previous == ":" ? "=" : "==");
    if (token.isOneOf("and", "or"))
      return reportReplacement(at(here), token == "and" ? "&&" : "||");
    if (previous == "not")
      return reportReplacement(at(here - 1), "!");
    const Token &head = source[first];
    if (isOutermost || !head.isWord() || isKeyword(head.text) || isType(first))
      return false;
    std::string_view keyword;
    if (source[first + 1] == "(" &&
        (opener == first + 1 ? token == ";" || isType(first + 2) : source.skip(first + 1) == here))
      keyword = opener == first + 1 ? nearestSpelling(head.text, {"for"})
                : head.isOneOf("elseif", "elif", "elsif")
                    ? "else if"
                    : nearestSpelling(head.text, {"if", "while", "switch"});
    else if (here <= first + 2)
      keyword = nearestSpelling(head.text, {"return", "else", "case"});
    return !keyword.empty() && reportReplacement(at(first), std::string(keyword));
  }

  bool wrongSeparator() {
    const Token &token = source[here];
    if (inParameters() && token == ";" && source.closerOf(opener) < source.size())
      return reportReplacement(at(here), ",");
    if (isOutermost && token == "{" && source[here - 1] == ";")
      return report(diag::StraySemicolon, at(here - 1), replace(at(here - 1), ""));
    if (inParameters() && source[here - 1].isOneOf(">", "]") && token.isWord())
      return report(diag::ExpectedAfter, at(here - 1), "','", source[here - 1].text,
                    insertAfter(here - 1, ","));
    if (source[opener - 1] != "for" || source.closerOf(opener) == source.size())
      return false;
    std::vector<uint32_t> commas;
    for (uint32_t i = opener + 1; i < source.closerOf(opener); i = source.skip(i)) {
      if (source[i] == ";")
        return false;
      if (source[i] == ",")
        commas.push_back(i);
    }
    return commas.size() == 2 && report(diag::ExpectedInstead, at(commas[0]), ";", ",",
                                        replace(at(commas[0]), ";"), replace(at(commas[1]), ";"));
  }

  bool badDeclarator() {
    const Token &token = source[here], &previous = source[here - 1];
    uint32_t after = token == "[" ? source.skip(here) : here + 2;
    if ((token == "[" || (token == "<" && source[here + 1] == ">")) && isType(here - 1) &&
        source[after].isWord()) {
      ir::Range mark{here, after - 1};
      return report(diag::MisplacedMark, mark, source.spelling(mark), source[after].text,
                    replace(mark, ""), insertAfter(after, source.spelling(mark)));
    }
    if (token == ">" && previous == "<" && source[here - 2].isWord() && !isOutermost)
      return report(diag::MisplacedMark, {here - 1, here}, "<>", source[here - 2].text,
                    replace({here - 1, here}, ""));
    if (isKeyword(token.text) && isType(here - 1) &&
        source[here + 1].isOneOf("=", ";", ",", "<", "[", ")"))
      return report(diag::KeywordAsName, at(here), token.text);
    if (token.isOneOf("=", "<", "[") && isKeyword(previous.text) && isType(here - 2))
      return report(diag::KeywordAsName, at(here - 1), previous.text);
    if (token.isWord() && isType(here - 1) && here - 1 > first && !isOutermost &&
        source[here - 2].isOneOf(")", "else", "do"))
      return report(diag::BareDeclaration, {here - 1, here});
    return false;
  }

  bool strayElseOrBracket() {
    if (source[here] == "else" && here == first)
      return report(diag::StrayElse, at(here));
    return source[here].isOneOf(")", "]") && opener == 0 &&
           source[here - 1].kind != Token::Kind::End &&
           (source[here - 1].kind != Token::Kind::Punctuator ||
            source[here - 1].isOneOf(")", "]")) &&
           report(diag::StrayBracket, at(here), source[here].text);
  }

  const Source &source;
  uint32_t first, here;
  /// The innermost bracket that is open at `here`.
  uint32_t opener = 0;
  bool isOutermost;
  Diagnostics &diagnostics;
};

} // namespace

std::optional<phrase> lackOf(std::string_view keyword) {
  Token word{keyword};
  if (word.isOneOf("new", "delete"))
    return phrase::NoHeap;
  if (word.isOneOf("throw", "try", "catch"))
    return phrase::NoExceptions;
  if (word.isOneOf("reinterpret_cast", "const_cast", "dynamic_cast"))
    return phrase::NoOtherCasts;
  if (word == "namespace")
    return phrase::NoLocalNamespaces;
  if (word.isOneOf("requires", "concept"))
    return phrase::NoConcepts;
  return word == "nullptr" ? std::optional(phrase::NoPointers) : std::nullopt;
}

bool reportKnownRepair(const Source &source, ir::Range read, bool isOutermost,
                       Diagnostics &diagnostics) {
  return SyntaxRepairs(source, read, isOutermost, diagnostics).run();
}

} // namespace brcc
