// Feeds ANTLR, and turns its failures into messages in the user's terms.
#include "frontend/syntax/Parse.h"
#include "frontend/Limits.h"
#include "frontend/syntax/Classify.h"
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

  void sync(antlr4::Parser *) override {}

  antlr4::Token *recoverInline(antlr4::Parser *parser) override {
    antlr4::misc::IntervalSet expected = parser->getExpectedTokens();
    std::string wanted = parser->getVocabulary().getLiteralName(expected.getMinElement());
    uint32_t here = indexOf(parser->getCurrentToken());
    bool endsStatement = wanted == "';'" && (source[here].startsLine || source[here] == "}");
    bool closes = (wanted == "')'" || wanted == "']'") && source[here].isOneOf(";", "{");
    if (expected.size() != 1 || !(endsStatement || closes) || !singleTokenInsertion(parser))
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
    const Token &token = source[failedAt];
    if (failedAt > range.last)
      reportEnd();
    else if (token.kind == Token::Kind::Other)
      diagnostics.report(diag::Unexpected, at(failedAt))
          << (token.text.starts_with('"') || token.text.starts_with('\'')
                  ? "this quote is never closed"
                  : "this character cannot be used in a kernel");
    else if (token == "else")
      diagnostics.report(diag::Unexpected, at(failedAt)) << "this 'else' has no 'if'";
    else
      expect(describe(parser), failedAt, false);
  }

  void recover(antlr4::Parser *parser, std::exception_ptr error) override {
    if (!parser->getContext()->parent || failedAt > range.last || diagnostics.full())
      throw Abandon{};
    if (parser->getContext()->getRuleIndex() != P::RuleItem)
      std::rethrow_exception(error);
    unwinding = false;
    uint32_t first = indexOf(parser->getContext()->start);
    uint32_t end = std::max({endOfStatement(first), first + 1, indexOf(parser->getCurrentToken())});
    while (indexOf(parser->getCurrentToken()) < std::min(end, range.last + 1))
      parser->consume();
  }

protected:
  void reportMissingToken(antlr4::Parser *) override {}

private:
  uint32_t endOfStatement(uint32_t i) const {
    // The header of a `for` holds semicolons of its own, even if it is never closed.
    bool inHeader = source[i] == "for" && source.closerOf(i + 1) == source.size();
    while (i <= range.last && source[i] != "}") {
      bool ends = (source[i] == ";" && !inHeader) || (source[i] == "{" && source[i - 1] != "=");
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
      expect("'}'", failedAt, true).note(diag::OpenedHere, at(brace)) << "{";
    else
      expect("the rest of this kernel", failedAt, true);
  }

  std::string describe(antlr4::Parser *parser) const {
    antlr4::misc::IntervalSet expected = parser->getExpectedTokens();
    size_t rule = parser->getContext()->getRuleIndex();
    const Token &previous = source[failedAt - 1];
    if (failedAt != indexOf(parser->getCurrentToken()))
      return isTypeKeyword(previous.text) || builtinType(previous.text) ? "a name"
             : previous.kind == Token::Kind::Punctuator && !previous.isOneOf(")", "]")
                 ? "an expression"
                 : "an operator or ';'";
    if (rule == P::RuleItem || rule == P::RuleStatement || rule == P::RuleBlock)
      if (expected.size() > 1 && !previous.isOneOf("return", "("))
        return "a statement";
    if (expected.contains(size_t{P::NUMBER}) && rule != P::RuleStreamMark)
      return "an expression";
    if (rule == P::RuleParameter)
      return "a parameter";
    if (expected.contains(size_t{P::NAME}) && rule != P::RuleStreamMark)
      return "a name";
    if (expected.contains(size_t{P::TYPE}))
      return "a type";
    std::vector<std::string> choices;
    for (ssize_t type : expected.toList())
      if (std::string literal = parser->getVocabulary().getLiteralName(type); !literal.empty())
        choices.push_back(literal);
    if (choices == std::vector<std::string>{"')'"} && rule == P::RuleFunction)
      choices.insert(choices.begin(), "','");
    choices.resize(std::min<size_t>(choices.size(), 2));
    return choices.empty() ? "the end of the declaration" : join(choices, " or ");
  }

  const Source &source;
  ir::Range range;
  Diagnostics &diagnostics;
  std::deque<antlr4::CommonToken> conjured;
  uint32_t failedAt = 0;
  bool unwinding = false;
};

template <class Read>
auto parse(const Source &source, const Outline &outline, ir::Range range, bool isKernel,
           Diagnostics &diagnostics, Read read)
    -> std::optional<decltype(read(std::declval<P &>()))> {
  antlr4::ListTokenSource tokens(tokensOf(source, outline, range, isKernel));
  antlr4::CommonTokenStream stream(&tokens);
  DepthLimit depthLimit;
  P parser(&stream);
  parser.addParseListener(&depthLimit);
  parser.removeErrorListeners();
  parser.setErrorHandler(std::make_shared<Recovery>(source, range, diagnostics));
  // No decision in the grammar depends on the rules around it.
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
  try {
    return read(parser);
  } catch (const TooDeep &deep) {
    diagnostics.report(diag::Limit, at(std::min(deep.token, range.last)))
        << "the nesting of brackets, operators and statements" << limits::syntaxDepth;
    return {};
  } catch (const Abandon &) {
    return {};
  }
}

} // namespace

std::optional<syntax::Function> parseKernel(const Source &source, const Outline &outline,
                                            ir::Range range, Diagnostics &diagnostics) {
  return parse(source, outline, range, true, diagnostics,
               [](P &parser) { return buildFunction(parser.function()); });
}

std::optional<syntax::Declaration> parseDeclaration(const Source &source, const Outline &outline,
                                                    ir::Range range, Diagnostics &diagnostics) {
  return parse(source, outline, range, false, diagnostics,
               [](P &parser) { return buildDeclaration(parser.fileDeclaration()->declaration()); });
}

} // namespace brcc
