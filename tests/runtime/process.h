// Runs a scenario of scenarios.br in a process of its own.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <string>
#include <vector>

using Environment = std::vector<std::string>;

struct Outcome {
  /// The exit status, or 128 plus a signal.
  int status;
  std::string out;
  std::string err;

  /// How many lines of stderr hold a match of a regular expression.
  int lines(const std::string &pattern) const;
};

/// Starts from the test's environment without its BRT_ variables, on OpenCL, with a cache that the
/// tests share. A process that takes two minutes is ended.
Outcome runProgram(const std::vector<std::string> &command, const Environment &environment = {});
Outcome runScenario(const std::string &name, const Environment &environment = {});

/// An empty folder of that name in the build tree.
std::string freshFolder(const std::string &name);
std::string readFile(const std::filesystem::path &path);

/// Runs a scenario, and shows its output if a check in this scope fails.
#define RUN(outcome, ...)                                                                          \
  const Outcome outcome = runScenario(__VA_ARGS__);                                                \
  INFO("stdout:\n", (outcome).out, "stderr:\n", (outcome).err)

inline const std::string throughLayer = "OPENCL_LAYERS=" LAYER_PATH;
inline const Environment bothBackEnds{"BRT_RUNTIME=opencl", "BRT_RUNTIME=cpu"};
