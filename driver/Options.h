// The command line.
#pragma once

#include "frontend/Compilation.h"

namespace brcc {

enum ExitStatus : uint8_t { Success = 0, SourceErrors = 1, WrongUsage = 2 };

enum class Command : uint8_t {
  Compile,
  Build,
  Run,
  Reference,
  Devices,
  Explain,
  Serve,
  Help,
  Version
};
enum class Emit : uint8_t { Files, Nothing, OpenCL, IR, AST, Module };

struct Options {
  Command command = Command::Compile;
  Emit emit = Emit::Files;
  std::vector<std::string> inputs;
  std::string output;
  FrontendOptions frontend;
  bool colour = false;
  bool sarif = false;
  bool fixes = false;
  bool writesDependencies = false;
  std::string dependencyFile;
  /// As make is to read them.
  std::vector<std::string> dependencyTargets;
  bool addsPhonyTargets = false;
  /// Empty if no list is wanted.
  std::string inputList;
  bool readsStandardInput = false;
  bool makesLibrary = false;
  /// For `run`; 0 for a plain process.
  unsigned ranks = 0;
  /// For `build` and `run`.
  std::vector<std::string> compilerFlags, linkerFlags, programArguments;
};

/// Gives nothing after it has printed what is wrong.
std::optional<Options> parseCommandLine(int count, char **arguments);

extern const char *const helpText;

std::string escapedForMake(const std::string &path);

/// Prints a fault that has no place in a source file.
void reportError(const std::string &message);

} // namespace brcc
