#pragma once

#include "frontend/source/Source.h"

namespace brcc {

/// The `//` lines or the one `/* */` directly above a token that starts its line, without their
/// marks and their common indent.
std::string commentAbove(const Source &source, uint32_t token);

} // namespace brcc
