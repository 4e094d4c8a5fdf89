#include "frontend/syntax/Recovery.h"
#include "frontend/syntax/Classify.h"
#include "frontend/syntax/SyntaxRepairs.h"
#include "frontend/syntax/Tree.h"

namespace brcc {
namespace {

using P = BrookParser;

size_t indentationAt(const Source &source, uint32_t token) {
  std::string_view before = source.files[source[token].file].text.substr(0, source[token].begin);
  before.remove_prefix(before.rfind('\n') + 1);
  return std::min(before.find_first_not_of(" \t"), before.size());
}

/// The brace that most likely lacks its partner, in a body that never ends. A brace that pairs with
/// a less indented one has taken the partner of an outer brace.
uint32_t unclosedBrace(const Source &source, ir::Range body) {
  uint32_t likeliest = body.first;
  for (uint32_t i = body.first + 1; i < body.last; ++i)
    if (uint32_t closer = source.closerOf(i);
        source[i] == "{" &&
        (closer > body.last ||
         (source[closer].startsLine && indentationAt(source, closer) < indentationAt(source, i))))
      likeliest = i;
  return likeliest;
}

class Recovery : public antlr4::DefaultErrorStrategy {
public:
  Recovery(const Source &source, ir::Range range, std::vector<ir::Range> &dropped,
           Diagnostics &diagnostics)
      : source(source), range(range), dropped(dropped), diagnostics(diagnostics) {}

  // A token that can start no statement would end the block, and with it the recovery.
  void sync(antlr4::Parser *parser) override {
    if (parser->getContext()->getRuleIndex() != P::RuleBlock)
      return;
    const antlr4::atn::ATN &atn = parser->getATN();
    const antlr4::misc::IntervalSet &starts = atn.nextTokens(atn.ruleToStartState[P::RuleItem]);
    for (uint32_t here = indexOf(parser->getCurrentToken());
         here <= range.last && source[here] != "}" &&
         !starts.contains(parser->getCurrentToken()->getType());
         here = indexOf(parser->getCurrentToken())) {
      failedAt = here;
      if (!isReported() && !reportKnownRepair(source, at(here), false, diagnostics))
        reportExpected(phraseText(phrase::AStatement), here, false);
      dropStatement(parser, here);
      // What stands before a stray '=' in `x := 1` is not a label.
      dropped.push_back(
          {source[here - 1] == ":" ? here - 2 : here, indexOf(parser->getCurrentToken()) - 1});
    }
  }

  antlr4::Token *recoverInline(antlr4::Parser *parser) override {
    antlr4::misc::IntervalSet expected = parser->getExpectedTokens();
    std::string wanted = literalOf(*parser, expected.getMinElement());
    uint32_t here = indexOf(parser->getCurrentToken());
    bool endsStatement = wanted == "';'" && (source[here].startsLine || source[here] == "}");
    bool closes = (wanted == "')'" || wanted == "']'") && source[here].isOneOf(";", "{") &&
                  !isClosedLater(parser, wanted == "')'" ? "(" : "[");
    if (expected.size() != 1 || !(endsStatement || closes) ||
        source[here].kind == Token::Kind::Faulty || !singleTokenInsertion(parser))
      throw antlr4::InputMismatchException(parser);
    Diagnostic &diagnostic = reportExpected(wanted, here, true);
    // A bracket could close in several places, so only the `;` is a sure fix.
    if (endsStatement)
      diagnostic << insertAfter(here - 1, ";");
    auto &supplied = insertedTokens.emplace_back(expected.getMinElement());
    supplied.setStartIndex(here - 1);
    return &supplied;
  }

  void reportError(antlr4::Parser *parser, const antlr4::RecognitionException &error) override {
    if (std::exchange(unwinding, true))
      return;
    // Choosing between alternatives may have looked past the token where the parser stands.
    failedAt = indexOf(error.getOffendingToken());
    if (isReported())
      return;
    if (failedAt > range.last)
      return reportUnexpectedEnd();
    antlr4::ParserRuleContext *item = parser->getContext();
    while (item->parent && item->getRuleIndex() != P::RuleItem)
      item = static_cast<antlr4::ParserRuleContext *>(item->parent);
    if (!reportKnownRepair(source, {indexOf(item->start), failedAt}, !item->parent, diagnostics))
      reportExpected(describeExpected(parser), failedAt, false);
  }

  void recover(antlr4::Parser *parser, std::exception_ptr error) override {
    if (!parser->getContext()->parent || failedAt > range.last)
      throw UnrecoverableError{};
    if (parser->getContext()->getRuleIndex() != P::RuleItem)
      std::rethrow_exception(error);
    unwinding = false;
    dropStatement(parser, indexOf(parser->getContext()->start));
  }

protected:
  void reportMissingToken(antlr4::Parser *) override {}

private:
  /// Whether an earlier message already accounts for this failure.
  bool isReported() {
    const Token &token = source[std::min(failedAt, range.last)];
    mayHaveLostBraces |= token.kind == Token::Kind::Faulty ||
                         (failedAt <= range.last && token.kind == Token::Kind::Other);
    return token.kind == Token::Kind::Faulty || (mayHaveLostBraces && failedAt > range.last);
  }

  void dropStatement(antlr4::Parser *parser, uint32_t first) {
    if (diagnostics.full())
      throw UnrecoverableError{};
    uint32_t end = std::max({endOfStatement(first), first + 1, indexOf(parser->getCurrentToken())});
    while (indexOf(parser->getCurrentToken()) < std::min(end, range.last + 1))
      parser->consume();
  }

  /// Whether the bracket that the current rule opened has its partner further on.
  bool isClosedLater(antlr4::Parser *parser, std::string_view bracket) const {
    // After a ';' that ends its line, that partner belongs to another statement.
    if (parser->getContext()->getRuleIndex() == P::RuleExpression &&
        source[indexOf(parser->getCurrentToken()) + 1].startsLine)
      return false;
    for (antlr4::tree::ParseTree *child : parser->getContext()->children)
      if (auto *leaf = dynamic_cast<antlr4::tree::TerminalNode *>(child))
        if (uint32_t token = indexOf(leaf->getSymbol()); source[token] == bracket)
          return source.closerOf(token) <= range.last &&
                 source.closerOf(token) > indexOf(parser->getCurrentToken());
    return false;
  }

  /// A declaration goes on after the braces of a type or an initializer.
  bool opensBlock(uint32_t brace) const {
    uint32_t keyword =
        brace - (source[brace - 1].isWord() && !isKeyword(source[brace - 1].text) ? 2 : 1);
    return source[brace - 1] != "=" && !source[keyword].isOneOf("struct", "union", "enum");
  }

  uint32_t endOfStatement(uint32_t i) const {
    // The header of a `for` holds semicolons of its own, even if it is never closed.
    bool inHeader = source[i] == "for" && source.closerOf(i + 1) == source.size();
    while (i <= range.last && source[i] != "}") {
      bool ends = (source[i] == ";" && !inHeader) || (source[i] == "{" && opensBlock(i));
      i = source.skip(i);
      if (ends && i > failedAt && source[i] != "else")
        break;
    }
    return i;
  }

  Diagnostic &reportExpected(const std::string &what, uint32_t here, bool after) {
    if (!after && (!source[here].startsLine || here == range.first))
      return diagnostics.report(diag::ExpectedBefore, at(here)) << what << source[here].text;
    Diagnostic &diagnostic = diagnostics.report(diag::ExpectedAfter, at(here - 1));
    diagnostic.afterToken = true;
    return diagnostic << what << source[here - 1].text;
  }

  void reportUnexpectedEnd() {
    uint32_t brace = range.first;
    while (brace < range.last && source[brace] != "{")
      ++brace;
    if (source[brace] == "{")
      reportExpected(source[range.last] == "}" ? phraseText(phrase::AnotherBrace) : "'}'", failedAt,
                     true)
              .note(diag::OpenedHere, at(unclosedBrace(source, {brace, range.last})))
          << "{";
    else
      reportExpected(phraseText(phrase::RestOfKernel), failedAt, true);
  }

  std::string describeExpected(antlr4::Parser *parser) const {
    if (std::optional<phrase> construct = expectedConstruct(parser))
      return phraseText(*construct);
    return expectedPunctuation(parser);
  }

  std::optional<phrase> expectedConstruct(antlr4::Parser *parser) const {
    antlr4::misc::IntervalSet expected = parser->getExpectedTokens();
    size_t rule = parser->getContext()->getRuleIndex();
    const Token &previous = source[failedAt - 1];
    if (failedAt != indexOf(parser->getCurrentToken()))
      return isTypeKeyword(previous.text) || builtinType(previous.text) ||
                     previous.isOneOf(".", "struct", "enum")
                 ? phrase::AName
             : previous.kind == Token::Kind::Punctuator && !previous.isOneOf(")", "]")
                 ? phrase::AnExpression
                 : phrase::AnOperatorOrSemicolon;
    if (rule == P::RuleBlock || ((rule == P::RuleItem || rule == P::RuleStatement) &&
                                 expected.size() > 1 && !previous.isOneOf("return", "(")))
      return phrase::AStatement;
    if (expected.contains(size_t{P::NUMBER}) && rule != P::RuleStreamMark)
      return phrase::AnExpression;
    if (rule == P::RuleParameter)
      return phrase::AParameter;
    if (expected.contains(size_t{P::NAME}) && rule != P::RuleStreamMark)
      return phrase::AName;
    if (expected.contains(size_t{P::TYPE}))
      return phrase::AType;
    return {};
  }

  std::string expectedPunctuation(antlr4::Parser *parser) const {
    size_t rule = parser->getContext()->getRuleIndex();
    std::vector<std::string> choices;
    for (ssize_t type : parser->getExpectedTokens().toList())
      if (std::string literal = literalOf(*parser, type); !literal.empty())
        choices.push_back(literal);
    bool isList = rule == P::RuleFunction || rule == P::RuleList || rule == P::RuleEnumerators ||
                  rule == P::RuleValues || dynamic_cast<P::CallContext *>(parser->getContext()) ||
                  dynamic_cast<P::MethodContext *>(parser->getContext());
    if (isList &&
        (choices == std::vector<std::string>{"')'"} || choices == std::vector<std::string>{"'}'"}))
      choices.insert(choices.begin(), "','");
    // Two values side by side on one line more likely lack an operator than a semicolon.
    const Token &token = source[failedAt];
    if (choices == std::vector<std::string>{"';'"} && !token.startsLine &&
        (token == "(" || token.kind != Token::Kind::Punctuator) && !isKeyword(token.text) &&
        !source[failedAt - 2].isWord())
      return phraseText(phrase::AnOperatorOrSemicolon);
    if (choices.empty())
      return phraseText(phrase::EndOfDeclaration);
    return choices.size() == 1 ? choices[0] : phraseText(phrase::Either, choices[0], choices[1]);
  }

  const Source &source;
  ir::Range range;
  std::vector<ir::Range> &dropped;
  Diagnostics &diagnostics;
  /// The parse tree points to these.
  std::deque<antlr4::CommonToken> insertedTokens;
  uint32_t failedAt = 0;
  /// An error has been reported, and is being rethrown up to the statement that holds it.
  bool unwinding = false;
  /// An unclosed quote or comment may have hidden the kernel's closing braces.
  bool mayHaveLostBraces = false;
};

} // namespace

std::string literalOf(const antlr4::Parser &parser, size_t type) {
  std::string literal{parser.getVocabulary().getLiteralName(type)};
  // Newer versions of ANTLR escape this one twice.
  return literal == R"('\u003F')" ? "'?'" : literal;
}

std::shared_ptr<antlr4::ANTLRErrorStrategy> makeRecovery(const Source &source, ir::Range range,
                                                         std::vector<ir::Range> &dropped,
                                                         Diagnostics &diagnostics) {
  return std::make_shared<Recovery>(source, range, dropped, diagnostics);
}

} // namespace brcc
