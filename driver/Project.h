// Turns sources into a program with the host's compiler.
#pragma once

#include "driver/Files.h"
#include "driver/Options.h"

#include <filesystem>
#include <set>

namespace brcc {

using Words = std::vector<std::string>;

/// Returns the exit status, or a negative number after a message.
int execute(const std::string &program, const Words &command);

/// Changes when the file does.
std::string stampOf(const std::string &path);

/// A program's sources, translated, and the folder where it is built.
class Project {
public:
  explicit Project(const Options &options);
  ~Project();

  bool translateAll();
  /// Stands for all that decides the program, apart from the files that the host compiler reads.
  std::string key() const;
  /// Returns the program's path in the folder, or nothing after a message.
  std::optional<std::string> build();
  /// Two lines for each file that the build read: its stamp, and its path.
  std::string stamps() const;

private:
  bool isGenerated(const std::string &path) const;
  bool writeGenerated();
  void recordDependencies(const std::string &file);

  const Options &options;
  std::filesystem::path folder;
  bool created = false;
  Words compiler, flags, macros, libraries, searched, sources;
  std::vector<OutputFile> generated;
  std::set<std::string> inputsRead;
};

} // namespace brcc
