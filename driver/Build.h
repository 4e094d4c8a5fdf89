// `brcc build`, `brcc reference` and `brcc run`.
#pragma once

#include "driver/Options.h"

namespace brcc {

ExitStatus buildProgram(const Options &options);

/// Builds unless the cache holds the program, and becomes it. Returns only if that fails.
int runProgram(const Options &options);

} // namespace brcc
