// `--fix`.
#pragma once

#include "driver/Files.h"
#include "frontend/Compilation.h"

namespace brcc {

/// Applies the fix-its to a source and to the files that it includes, until none is left.
std::optional<WriteFailure> applyFixes(const FrontendOptions &frontend, bool quiet);

} // namespace brcc
