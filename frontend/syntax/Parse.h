// Parses one kernel or one file-scope declaration.
#pragma once

#include "frontend/syntax/Outline.h"
#include "frontend/syntax/Syntax.h"

namespace brcc {

/// Gives nothing if an error lies outside the body's statements.
std::optional<syntax::Function> parseKernel(const Source &source, const Outline &outline,
                                            ir::Range range, Diagnostics &diagnostics);

/// Gives nothing after any error.
std::optional<syntax::Declaration> parseDeclaration(const Source &source, const Outline &outline,
                                                    ir::Range range, Diagnostics &diagnostics);

} // namespace brcc
