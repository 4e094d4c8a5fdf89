// The mistakes that people often make in typing, each with a message of its own.
#pragma once

#include "frontend/syntax/Syntax.h"

namespace brcc {

/// Reports a syntax error if it is a known slip. `read` runs from the start of the statement, or of
/// the whole declaration if `isOutermost`, to the token that does not fit.
bool reportSlip(const Source &source, ir::Range read, bool isOutermost, Diagnostics &diagnostics);

/// Slips that still parse.
void warnAboutSlips(const Source &source, const syntax::Statement &statement,
                    Diagnostics &diagnostics);

} // namespace brcc
