#pragma once

#include <optional>
#include <string>
#include <system_error>
#include <vector>

namespace brcc {

struct OutputFile {
  std::string path, text;
  bool isExecutable = false;
};

struct WriteFailure {
  std::string path;
  std::error_code error;
};

/// Replaces the files only once all of them have been written in full.
std::optional<WriteFailure> writeFiles(const std::vector<OutputFile> &files);

std::optional<std::string> readFile(const std::string &path);

/// A file of this installation, by its path below the prefix.
std::string installed(const std::string &path);

} // namespace brcc
