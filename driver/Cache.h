// The objects and programs of `brcc run`. An entry's name is a digest of all that decides it.
#pragma once

#include "driver/Files.h"
#include "driver/Processes.h"

#include <filesystem>

namespace brcc {

std::string digestOf(const Words &parts);

class Cache {
public:
  Cache();

  std::string pathOf(const std::string &key) const { return folder / key; }
  /// Nothing if the entry is missing or damaged.
  std::optional<std::string> load(const std::string &key) const;
  /// Also drops the entries that were used longest ago, until the rest fit the limit.
  std::optional<WriteFailure> store(const std::string &key, const std::string &bytes) const;

private:
  std::filesystem::path folder;
};

} // namespace brcc
