// `brcc build` and `brcc run`.
#pragma once

#include "driver/Options.h"

namespace brcc {

ExitStatus buildProgram(const Options &options);

/// Builds unless the cache holds the program, and becomes it. Returns only if that fails.
int runProgram(const Options &options);

/// Becomes another program. Returns only if that fails.
ExitStatus replaceProcess(const std::string &program, std::vector<std::string> arguments);

} // namespace brcc
