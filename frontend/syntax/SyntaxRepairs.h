// Common syntax errors, each with a message that says how to repair it.
#pragma once

#include "frontend/source/Source.h"

namespace brcc {

/// Reports a syntax error if it has a known repair, and returns whether it did. `read` runs from
/// the start of the statement, or of the whole declaration if `isOutermost`, to the token that does
/// not fit.
bool reportKnownRepair(const Source &source, ir::Range read, bool isOutermost,
                       Diagnostics &diagnostics);

/// What to say of a keyword of C++ that kernels lack, if this is one.
std::optional<phrase> lackOf(std::string_view keyword);

} // namespace brcc
