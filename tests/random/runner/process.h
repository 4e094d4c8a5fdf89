#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fuzz {

namespace fs = std::filesystem;

struct Exit {
  int status; ///< as a shell reports it
  std::string output;
  std::string errors;
};

/// Runs a command, which may start with NAME=value settings, and ends it after `seconds`.
Exit execute(const std::vector<std::string> &command, int seconds, const fs::path &scratch);

void writeFile(const fs::path &path, const std::string &text);

} // namespace fuzz
