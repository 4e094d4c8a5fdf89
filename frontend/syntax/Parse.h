// Parses one function or one declaration.
#pragma once

#include "frontend/syntax/Classify.h"
#include "frontend/syntax/Syntax.h"

namespace brcc {

/// Gives nothing if an error lies outside the body's statements.
std::optional<syntax::Function> parseFunction(const Excerpt &excerpt, Diagnostics &diagnostics);

// These give nothing after any error.

std::optional<syntax::Declaration> parseDeclaration(const Excerpt &excerpt,
                                                    Diagnostics &diagnostics);
/// An expression and a `;`.
std::optional<syntax::Expression> parseExpression(const Excerpt &excerpt, Diagnostics &diagnostics);

} // namespace brcc
