#include "frontend/syntax/Slips.h"
#include "frontend/syntax/Classify.h"
#include "ir/Intrinsics.h"

namespace brcc {
namespace {

using syntax::Expression;
using syntax::Statement;

class Diagnosis {
public:
  Diagnosis(const Source &source, ir::Range read, bool isOutermost, Diagnostics &diagnostics)
      : source(source), first(read.first), here(read.last), isOutermost(isOutermost),
        diagnostics(diagnostics) {
    for (uint32_t i = first; i < here; ++i)
      if (source[i].isOneOf("(", "[", "{") && source.closerOf(i) >= here)
        opener = i;
  }

  bool run() {
    return character() || otherLanguage() || misspelling() || separator() || declarator() ||
           stray();
  }

private:
  template <class... Arguments> bool report(diag id, ir::Range range, const Arguments &...parts) {
    Diagnostic &diagnostic = diagnostics.report(id, range);
    ((diagnostic << parts), ...);
    return true;
  }

  bool instead(ir::Range range, const std::string &wanted) {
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

  bool character() {
    std::string_view text = source[here].text;
    if (source[here].kind != Token::Kind::Other)
      return false;
    return text.starts_with('"') || text.starts_with('\'')
               ? report(diag::OpenQuote, at(here))
               : report(diag::StrayCharacter, at(here), text);
  }

  static std::string insteadOfMethod(std::string_view name) {
    if (ir::findIntrinsic(name))
      return phraseText(phrase::CallIntrinsic, name);
    if (Token{name}.isOneOf("size", "extent", "count", "width", "height", "rank"))
      return phraseText(phrase::PassSize);
    return phraseText(phrase::WriteKernel);
  }

  bool otherLanguage() {
    const Token &token = source[here], &previous = source[here - 1];
    if (token == "::" && previous == "std")
      return report(diag::OtherLanguage, {here - 1, here}, phrase::Namespaces, phrase::LeaveOutStd,
                    replace({here - 1, here}, ""));
    if (token == "::")
      return report(diag::OtherLanguage, at(here), phrase::Namespaces, phrase::UsePlainName);
    for (uint32_t i = first; i < here; ++i)
      if (source[i].text.ends_with("_cast") && source[i + 1] == "<")
        return report(diag::OtherLanguage, at(i), cat("'", source[i].text, "'"), phrase::UseCCast);
    if (token == "(" && source[here - 2] == ".")
      return report(diag::OtherLanguage, {here - 2, here - 1}, phrase::Methods,
                    insteadOfMethod(previous.text));
    if (token == "=" && inParameters())
      return report(diag::OtherLanguage, at(here), phrase::DefaultArguments,
                    phrase::PassInEachCall);
    if (token == "(" && !isOutermost && isType(here - 2) && previous.isWord())
      return report(diag::OtherLanguage, at(here), phrase::ParenthesizedInitializers,
                    phraseText(phrase::UseConstructor, source[here - 2].text),
                    insertBefore(here, cat(" = ", source[here - 2].text)));
    return false;
  }

  bool misspelling() {
    const Token &token = source[here], &previous = source[here - 1];
    if (previous == "=" && token.isOneOf(">", "<") && previous.end == token.begin)
      return instead({here - 1, here}, cat(token.text, '='));
    if (previous.isOneOf(":", "==") && token == "=" && previous.end == token.begin)
      return instead({here - 1, here}, previous == ":" ? "=" : "==");
    if (token.isOneOf("and", "or"))
      return instead(at(here), token == "and" ? "&&" : "||");
    if (previous == "not")
      return instead(at(here - 1), "!");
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
    return !keyword.empty() && instead(at(first), std::string(keyword));
  }

  bool separator() {
    const Token &token = source[here];
    if (inParameters() && token == ";" && source.closerOf(opener) < source.size())
      return instead(at(here), ",");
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

  bool declarator() {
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

  bool stray() {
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

void warnAboutChains(const Source &source, const Expression &expression, Diagnostics &diagnostics) {
  auto orders = [&](const Expression &each) {
    return each.kind == Expression::Kind::Binary &&
           source[each.token].isOneOf("<", "<=", ">", ">=");
  };
  if (orders(expression) && orders(expression.operands[0]))
    (diagnostics.report(diag::ChainedComparison, expression.range)
     << source.spelling(expression.operands[0].range))
        .caret = expression.token;
  for (const Expression &operand : expression.operands)
    warnAboutChains(source, operand, diagnostics);
}

} // namespace

bool reportSlip(const Source &source, ir::Range read, bool isOutermost, Diagnostics &diagnostics) {
  return Diagnosis(source, read, isOutermost, diagnostics).run();
}

void warnAboutSlips(const Source &source, const Statement &statement, Diagnostics &diagnostics) {
  using Kind = Statement::Kind;
  const Expression &value = statement.value;
  bool tests = statement.kind == Kind::If || statement.kind == Kind::While ||
               statement.kind == Kind::For || statement.kind == Kind::Do;
  if (tests && value.kind == Expression::Kind::Assign && source[value.token] == "=")
    diagnostics.report(diag::AssignmentAsCondition, value.range).caret = value.token;
  // A loop may do all its work in its header, so it is suspect only if a block follows.
  if (uint32_t end = statement.range.last;
      tests && statement.kind != Kind::Do && statement.children.back().range.first == end &&
      source[end - 1] == ")" && source[end - 1].end == source[end].begin &&
      !source[end].fromMacro && (statement.kind == Kind::If || source[end + 1] == "{"))
    diagnostics.report(diag::EmptyBody, at(end)) << source[statement.range.first].text;
  warnAboutChains(source, value, diagnostics);
  if (statement.declaration)
    for (const syntax::Declarator &declarator : statement.declaration->declarators)
      warnAboutChains(source, declarator.initializer, diagnostics);
  for (const Statement &child : statement.children)
    warnAboutSlips(source, child, diagnostics);
}

} // namespace brcc
