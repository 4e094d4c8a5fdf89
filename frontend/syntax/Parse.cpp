// Feeds ANTLR, and turns its failures into messages in the user's terms.
#include "frontend/syntax/Parse.h"
#include "frontend/Limits.h"
#include "frontend/syntax/Classify.h"
#include "frontend/syntax/Slips.h"
#include "frontend/syntax/Tree.h"

namespace brcc {
namespace {

using P = BrookParser;

size_t typeOf(const Token &token, WordClass wordClass) {
  static const auto literals = [] {
    antlr4::ListTokenSource nothing([] {
      std::vector<std::unique_ptr<antlr4::Token>> end;
      end.push_back(std::make_unique<antlr4::CommonToken>(antlr4::Token::EOF));
      return end;
    }());
    antlr4::CommonTokenStream stream(&nothing);
    P parser(&stream);
    std::map<std::string, size_t, std::less<>> types;
    for (size_t type = 1; type <= parser.getVocabulary().getMaxTokenType(); ++type)
      if (std::string quoted = parser.getVocabulary().getLiteralName(type); !quoted.empty())
        types[quoted.substr(1, quoted.size() - 2)] = type;
    return types;
  }();
  switch (wordClass) {
  case WordClass::Name: return P::NAME;
  case WordClass::Type: return P::TYPE;
  case WordClass::Qualifier: return P::QUALIFIER;
  case WordClass::Vout: return P::VOUT;
  case WordClass::Attribute: return P::ATTRIBUTE;
  case WordClass::IndexOf: return P::INDEXOF;
  case WordClass::Verbatim: break;
  }
  switch (token.kind) {
  case Token::Kind::Number: return P::NUMBER;
  case Token::Kind::Character: return P::CHARACTER;
  case Token::Kind::String: return P::STRING;
  case Token::Kind::Faulty: return P::OTHER;
  default: {
    auto literal = literals.find(token.text);
    return literal == literals.end() ? size_t{P::OTHER} : literal->second;
  }
  }
}

std::vector<std::unique_ptr<antlr4::Token>> tokensOf(const Source &source, const Outline &outline,
                                                     ir::Range range, bool isKernel) {
  std::vector<std::unique_ptr<antlr4::Token>> tokens;
  auto add = [&](size_t type, uint32_t index) {
    auto token = std::make_unique<antlr4::CommonToken>(type);
    token->setStartIndex(index);
    tokens.push_back(std::move(token));
  };
  std::vector<WordClass> classes = classify(source, outline, range, isKernel);
  for (uint32_t i = range.first; i <= range.last; ++i)
    add(typeOf(source[i], classes[i - range.first]), i);
  add(antlr4::Token::EOF, range.last + 1);
  return tokens;
}

class DepthLimit : public antlr4::tree::ParseTreeListener {
  void enterEveryRule(antlr4::ParserRuleContext *context) override {
    if (++depth > limits::syntaxDepth)
      throw TooDeep{indexOf(context->start)};
  }
  void exitEveryRule(antlr4::ParserRuleContext *) override { --depth; }
  void visitTerminal(antlr4::tree::TerminalNode *) override {}
  void visitErrorNode(antlr4::tree::ErrorNode *) override {}

  unsigned depth = 0;
};

/// Thrown for an error from which the parser cannot go on.
struct Abandon {};

/// Supplies a missing `;` or bracket where that is surely the fault. After any other error it drops
/// the statement that holds it.
class Recovery : public antlr4::DefaultErrorStrategy {
public:
  Recovery(const Source &source, ir::Range range, Diagnostics &diagnostics)
      : source(source), range(range), diagnostics(diagnostics) {}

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
      if (!isReported() && !reportSlip(source, at(here), false, diagnostics))
        expect(phraseText(phrase::AStatement), here, false);
      dropStatement(parser, here);
      // What stands before a stray '=' in `x := 1` is not a label.
      dropped.push_back(
          {source[here - 1] == ":" ? here - 2 : here, indexOf(parser->getCurrentToken()) - 1});
    }
  }

  antlr4::Token *recoverInline(antlr4::Parser *parser) override {
    antlr4::misc::IntervalSet expected = parser->getExpectedTokens();
    std::string wanted = parser->getVocabulary().getLiteralName(expected.getMinElement());
    uint32_t here = indexOf(parser->getCurrentToken());
    bool endsStatement = wanted == "';'" && (source[here].startsLine || source[here] == "}");
    bool closes = (wanted == "')'" || wanted == "']'") && source[here].isOneOf(";", "{") &&
                  !isClosedLater(parser, wanted == "')'" ? "(" : "[");
    if (expected.size() != 1 || !(endsStatement || closes) ||
        source[here].kind == Token::Kind::Faulty || !singleTokenInsertion(parser))
      throw antlr4::InputMismatchException(parser);
    Diagnostic &diagnostic = expect(wanted, here, true);
    // A bracket could close in several places, so only the `;` is a sure fix.
    if (endsStatement)
      diagnostic << insertAfter(here - 1, ";");
    auto &supplied = conjured.emplace_back(expected.getMinElement());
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
      return reportEnd();
    antlr4::ParserRuleContext *item = parser->getContext();
    while (item->parent && item->getRuleIndex() != P::RuleItem)
      item = static_cast<antlr4::ParserRuleContext *>(item->parent);
    if (!reportSlip(source, {indexOf(item->start), failedAt}, !item->parent, diagnostics))
      expect(describe(parser), failedAt, false);
  }

  void recover(antlr4::Parser *parser, std::exception_ptr error) override {
    if (!parser->getContext()->parent || failedAt > range.last)
      throw Abandon{};
    if (parser->getContext()->getRuleIndex() != P::RuleItem)
      std::rethrow_exception(error);
    unwinding = false;
    dropStatement(parser, indexOf(parser->getContext()->start));
  }

  /// The statements that were dropped before the parser entered them.
  std::vector<ir::Range> dropped;

protected:
  void reportMissingToken(antlr4::Parser *) override {}

private:
  /// Whether an earlier message already accounts for this failure.
  bool isReported() {
    const Token &token = source[std::min(failedAt, range.last)];
    // An open quote or comment swallows closing braces too.
    swallowed |= token.kind == Token::Kind::Faulty ||
                 (failedAt <= range.last && token.kind == Token::Kind::Other);
    return token.kind == Token::Kind::Faulty || (swallowed && failedAt > range.last);
  }

  void dropStatement(antlr4::Parser *parser, uint32_t first) {
    if (diagnostics.full())
      throw Abandon{};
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

  Diagnostic &expect(const std::string &what, uint32_t here, bool after) {
    if (!after && (!source[here].startsLine || here == range.first))
      return diagnostics.report(diag::ExpectedBefore, at(here)) << what << source[here].text;
    Diagnostic &diagnostic = diagnostics.report(diag::ExpectedAfter, at(here - 1));
    diagnostic.afterToken = true;
    return diagnostic << what << source[here - 1].text;
  }

  void reportEnd() {
    uint32_t brace = range.first;
    while (brace < range.last && source[brace] != "{")
      ++brace;
    if (source[brace] == "{")
      expect(source[range.last] == "}" ? phraseText(phrase::AnotherBrace) : "'}'", failedAt, true)
              .note(diag::OpenedHere, at(unclosedBrace(source, {brace, range.last})))
          << "{";
    else
      expect(phraseText(phrase::RestOfKernel), failedAt, true);
  }

  std::string describe(antlr4::Parser *parser) const {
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
      if (std::string literal = parser->getVocabulary().getLiteralName(type); !literal.empty())
        choices.push_back(literal);
    bool isList = rule == P::RuleFunction || rule == P::RuleInitializer ||
                  rule == P::RuleEnumerators ||
                  dynamic_cast<P::CallContext *>(parser->getContext());
    if (isList &&
        (choices == std::vector<std::string>{"')'"} || choices == std::vector<std::string>{"'}'"}))
      choices.insert(choices.begin(), "','");
    // Two values side by side.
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
  Diagnostics &diagnostics;
  std::deque<antlr4::CommonToken> conjured;
  uint32_t failedAt = 0;
  bool unwinding = false, swallowed = false;
};

template <class Read>
auto parse(const Source &source, const Outline &outline, ir::Range range, bool isKernel,
           Diagnostics &diagnostics, Read read)
    -> std::optional<decltype(read(std::declval<P &>(), std::declval<Recovery &>()))> {
  antlr4::ListTokenSource tokens(tokensOf(source, outline, range, isKernel));
  antlr4::CommonTokenStream stream(&tokens);
  DepthLimit depthLimit;
  P parser(&stream);
  parser.addParseListener(&depthLimit);
  parser.removeErrorListeners();
  auto recovery = std::make_shared<Recovery>(source, range, diagnostics);
  parser.setErrorHandler(recovery);
  // No decision in the grammar depends on the rules around it.
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
  try {
    return read(parser, *recovery);
  } catch (const TooDeep &deep) {
    diagnostics.report(diag::Limit, at(std::min(deep.token, range.last)))
        << phrase::SyntaxDepth << limits::syntaxDepth;
    return {};
  } catch (const Abandon &) {
    return {};
  }
}

} // namespace

std::optional<syntax::Function> parseKernel(const Source &source, const Outline &outline,
                                            ir::Range range, Diagnostics &diagnostics) {
  std::optional<syntax::Function> function =
      parse(source, outline, range, true, diagnostics, [](P &parser, const Recovery &recovery) {
        syntax::Function built = buildFunction(parser.function());
        std::ranges::copy(recovery.dropped, std::back_inserter(built.dropped));
        return built;
      });
  if (function && function->body)
    warnAboutSlips(source, *function->body, diagnostics);
  return function;
}

std::optional<syntax::Declaration> parseDeclaration(const Source &source, const Outline &outline,
                                                    ir::Range range, Diagnostics &diagnostics) {
  return parse(source, outline, range, false, diagnostics, [](P &parser, const Recovery &) {
    return buildDeclaration(parser.fileDeclaration()->declaration());
  });
}

} // namespace brcc
