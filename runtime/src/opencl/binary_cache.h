// Program binaries on disk. Entries are written whole and carry a checksum, so neither concurrent
// writers nor damage can hand a driver a bad binary.
#pragma once

#include "opencl/discovery.h"

#include <filesystem>
#include <optional>

namespace brook::detail {

class CacheEntry {
public:
  CacheEntry(const DeviceInfo &device, const std::string &source, const std::string &options);

  bool enabled() const { return !path_.empty(); }
  bool exists() const;
  std::optional<std::string> load() const;
  /// Makes room for it. Warns once if the folder cannot be written.
  void save(const std::string &binary) const;

private:
  std::string key_;
  std::filesystem::path path_;
};

} // namespace brook::detail
