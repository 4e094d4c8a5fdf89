// Running other programs.
#pragma once

#include "driver/Options.h"

namespace brcc {

using Words = std::vector<std::string>;

inline Words operator+(Words left, const Words &right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// Returns the exit status, or a negative number after a message. `scratch`, if any, takes the
/// program's temporary files.
int execute(const std::string &program, const Words &command, const std::string &scratch = "");

/// What a command prints on both channels, in the C locale; nothing if it fails.
std::optional<std::string> outputOf(const std::string &program, const Words &command);

/// Becomes another program. Returns only if that fails.
ExitStatus replaceProcess(const std::string &program, Words arguments);

/// While it lives, a signal that would end brcc ends the program being run, and no other is
/// started. Its destructor then lets the signal take effect.
class DeferredInterrupts {
public:
  DeferredInterrupts();
  DeferredInterrupts(const DeferredInterrupts &) = delete;
  ~DeferredInterrupts();
};

} // namespace brcc
