// Program binaries on disk. Entries are written whole and carry a checksum, so neither concurrent
// writers nor damage can hand a driver a bad binary.
#pragma once

#include "base/files.h"
#include "opencl/discovery.h"

#include <filesystem>
#include <optional>

namespace brook::detail {

/// Ranks need the same kernels at the same moment, and PoCL 5 can fail to build one that another
/// process is building. With this set, one builds it and the others wait for the cache.
inline std::atomic<bool> buildsInTurn;

class CacheEntry {
public:
  CacheEntry(const DeviceInfo &device, const std::string &source, const std::string &options);

  bool enabled() const { return !path_.empty(); }
  bool exists() const;
  /// Keeps others who build in turn from this entry, for as long as the file is open.
  std::optional<File> takeTurn() const;
  std::optional<std::string> load() const;
  /// Makes room for it. Warns once if the folder cannot be written.
  void save(const std::string &binary) const;

private:
  std::string key_;
  std::filesystem::path path_;
};

} // namespace brook::detail
