#include "opencl/binary_cache.h"

#include "base/error.h"
#include "base/files.h"
#include "base/settings.h"
#include "support/Cache.h"
#include "support/Checksum.h"

#include <atomic>
#include <fcntl.h>
#include <fstream>

namespace brook::detail {

using brcc::checksumLength;
using brcc::checksumOf;

CacheEntry::CacheEntry(const DeviceInfo &device, const std::string &source,
                       const std::string &options)
    : key_(checksumOf(text(device.platformVersion, '\0', device.name, '\0', device.driverVersion,
                           '\0', options, '\0', source))) {
  if (!settings().cacheFolder.empty())
    path_ = std::filesystem::path(settings().cacheFolder) / "kernels" / key_;
}

bool CacheEntry::exists() const {
  std::error_code ignored;
  return std::filesystem::exists(path_, ignored);
}

// Without the lock, each just builds for itself.
std::optional<File> CacheEntry::takeTurn() const {
  if (!buildsInTurn || !enabled() || exists())
    return std::nullopt;
  const std::filesystem::path folder = settings().cacheFolder;
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  const int descriptor =
      open((folder / "builds.lock").c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return std::nullopt;
  flock byte{.l_type = F_WRLCK, .l_start = std::stol(key_.substr(0, 7), nullptr, 16), .l_len = 1};
  fcntl(descriptor, F_OFD_SETLKW, &byte);
  return File(descriptor);
}

std::optional<std::string> CacheEntry::load() const {
  std::ostringstream contents;
  contents << std::ifstream(path_, std::ios::binary).rdbuf();
  const std::string entry = contents.str();
  if (entry.size() <= checksumLength)
    return std::nullopt;
  std::string binary = entry.substr(checksumLength);
  if (!entry.starts_with(checksumOf(key_ + binary)))
    return std::nullopt;
  brcc::touch(path_);
  return binary;
}

void CacheEntry::save(const std::string &binary) const {
  static std::atomic<bool> warned;
  try {
    replaceFile(path_, checksumOf(key_ + binary) + binary);
    brcc::pruneCache(path_.parent_path(), key_);
  } catch (const std::runtime_error &error) {
    if (!warned.exchange(true))
      say(text("warning: compiled kernels are not cached: ", error.what(),
               "; BRT_CACHE_DIR chooses another folder"));
  }
}

} // namespace brook::detail
