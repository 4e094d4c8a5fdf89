// Feeds tokens to ANTLR's parser, and runs it.
#include "frontend/syntax/Parse.h"
#include "frontend/Limits.h"
#include "frontend/syntax/Recovery.h"
#include "frontend/syntax/SyntaxWarnings.h"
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
      if (std::string quoted = literalOf(parser, type); !quoted.empty())
        types[quoted.substr(1, quoted.size() - 2)] = type;
    return types;
  }();
  switch (wordClass) {
#define WORD_CLASS(name, token)                                                                    \
  case WordClass::name: return P::token;
#include "frontend/syntax/WordClasses.def"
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

std::vector<std::unique_ptr<antlr4::Token>> tokensOf(const Excerpt &excerpt, bool isFunction) {
  std::vector<std::unique_ptr<antlr4::Token>> tokens;
  auto add = [&](size_t type, uint32_t index) {
    auto token = std::make_unique<antlr4::CommonToken>(type);
    token->setStartIndex(index);
    tokens.push_back(std::move(token));
  };
  for (auto [wordClass, token] : classify(excerpt, isFunction))
    add(typeOf(excerpt.source[token], wordClass), token);
  add(antlr4::Token::EOF, excerpt.range.last + 1);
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

template <class Read>
auto parse(const Excerpt &excerpt, bool isFunction, std::vector<ir::Range> &dropped,
           Diagnostics &diagnostics, Read read)
    -> std::optional<decltype(read(std::declval<P &>()))> {
  antlr4::ListTokenSource tokens(tokensOf(excerpt, isFunction));
  antlr4::CommonTokenStream stream(&tokens);
  DepthLimit depthLimit;
  P parser(&stream);
  parser.addParseListener(&depthLimit);
  parser.removeErrorListeners();
  parser.setErrorHandler(makeRecovery(excerpt.source, excerpt.range, dropped, diagnostics));
  // No decision in the grammar depends on the rules around it.
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
  try {
    return read(parser);
  } catch (const TooDeep &deep) {
    diagnostics.report(diag::Limit, at(std::min(deep.token, excerpt.range.last)))
        << phrase::SyntaxDepth << limits::syntaxDepth;
    return {};
  } catch (const UnrecoverableError &) {
    return {};
  }
}

} // namespace

std::optional<syntax::Function> parseFunction(const Excerpt &excerpt, Diagnostics &diagnostics) {
  std::vector<ir::Range> dropped;
  std::optional<syntax::Function> function =
      parse(excerpt, true, dropped, diagnostics, [&](P &parser) {
        syntax::Function built = buildFunction(excerpt.source, parser.function());
        std::ranges::copy(dropped, std::back_inserter(built.dropped));
        return built;
      });
  if (function && function->body)
    warnAboutSyntax(excerpt.source, *function->body, diagnostics);
  return function;
}

std::optional<syntax::Declaration> parseDeclaration(const Excerpt &excerpt,
                                                    Diagnostics &diagnostics) {
  std::vector<ir::Range> dropped;
  return parse(excerpt, false, dropped, diagnostics, [&](P &parser) {
    return buildDeclaration(excerpt.source, parser.fileDeclaration());
  });
}

std::optional<syntax::Expression> parseExpression(const Excerpt &excerpt,
                                                  Diagnostics &diagnostics) {
  std::vector<ir::Range> dropped;
  return parse(excerpt, false, dropped, diagnostics, [&](P &parser) {
    return buildExpression(excerpt.source, parser.loneExpression()->expression());
  });
}

} // namespace brcc
