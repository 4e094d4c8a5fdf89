// From ANTLR's parse tree to the syntax tree.
#pragma once

#include "frontend/syntax/Syntax.h"

#include <BrookParser.h>

namespace brcc {

using brcc_grammar::BrookParser;

/// Thrown when the source nests deeper than limits::syntaxDepth.
struct TooDeep {
  uint32_t token;
};

/// Each ANTLR token carries its index in the Source as its start index.
inline uint32_t indexOf(const antlr4::Token *token) { return token ? token->getStartIndex() : 0; }

syntax::Function buildFunction(const Source &source, BrookParser::FunctionContext *context);
syntax::Declaration buildDeclaration(const Source &source,
                                     BrookParser::FileDeclarationContext *context);
syntax::Expression buildExpression(const Source &source, BrookParser::ExpressionContext *context);

} // namespace brcc
