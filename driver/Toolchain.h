// The host's C++ compiler, as $CXX and $CXXFLAGS describe it.
#pragma once

#include "driver/Processes.h"

namespace brcc {

Words wordsOfVariable(const char *name);

struct Toolchain {
  explicit Toolchain(const Options &options);

  /// Asks it for its macros and folders. Gives nothing if it is missing or fails.
  std::optional<HostCompiler> describe() const;

  /// Empty if it was not found.
  std::string program;
  /// Its name, and the flags for every step.
  Words command;
};

} // namespace brcc
