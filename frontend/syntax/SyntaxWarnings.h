// Typing mistakes that still parse.
#pragma once

#include "frontend/syntax/Syntax.h"

namespace brcc {

/// Warns of `if (a = b)`, `if (a);` and `a < b < c`, in this statement and those inside it.
void warnAboutSyntax(const Source &source, const syntax::Statement &statement,
                     Diagnostics &diagnostics);

} // namespace brcc
