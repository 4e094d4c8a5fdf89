#pragma once

#include "frontend/source/Source.h"

namespace brcc {

/// Each path that the preprocessor looked at, and what it found: "absent", "folder",
/// "sha256 DIGEST" for one of the program's own files, or else "stamp BYTES NANOSECONDS".
std::map<std::string, std::string> inputsOf(const Source &source);

} // namespace brcc
