// Turns sources into a program with the host's compiler.
#pragma once

#include "driver/Cache.h"
#include "driver/Toolchain.h"

namespace brcc {

/// A program's sources, translated, and the folder where it is built.
class Project {
public:
  explicit Project(const Options &options);
  ~Project();

  /// Translates the sources into the folder. Returns false after a message.
  bool prepare();
  /// Finds the key of each object, from its source as the host compiler preprocesses it.
  void identify();
  /// Stands for all that decides the program. Empty if that is not known, as when it links files
  /// of the user's.
  std::string key() const;
  /// Returns the program's path in the folder, or nothing after a message.
  std::optional<std::string> build(const Cache *cache = nullptr);
  /// Whether brcc or the host compiler has read this file.
  bool hasRead(const std::string &path) const;

private:
  struct Unit {
    std::string path;
    bool isGenerated = false, isCompiled = true;
    /// Empty if it is not known.
    std::string key;
  };

  Words compileCommand(const Unit &unit) const;
  std::string keyOf(const Unit &unit) const;
  bool compile(Unit &unit, const std::string &object, const Cache *cache);
  bool write(const std::vector<OutputFile> &files);
  void recordDependencies(const std::string &file);

  const Options &options;
  Toolchain toolchain;
  std::filesystem::path folder;
  /// From the moment that the folder exists.
  std::optional<DeferredInterrupts> deferred;
  Words searched, libraries;
  std::vector<Unit> units;
  std::set<std::string> filesRead;
};

} // namespace brcc
