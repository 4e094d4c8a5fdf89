// One .br file through the whole compiler.
#pragma once

#include "driver/Files.h"
#include "driver/Options.h"

namespace brcc {

/// `brcc file.br`, with any of --emit and -fsyntax-only.
ExitStatus compileFiles(const Options &options);

/// The .cpp and the .h for a prefix, unwritten. Prints the diagnostics; gives nothing after errors.
std::optional<std::vector<OutputFile>> translate(const Options &options, const std::string &path,
                                                 const std::string &prefix,
                                                 std::set<std::string> &filesRead);

} // namespace brcc
