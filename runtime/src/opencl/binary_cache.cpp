#include "opencl/binary_cache.h"

#include "base/error.h"
#include "base/files.h"
#include "base/settings.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <atomic>
#include <fstream>
#include <iomanip>

namespace brook::detail {
namespace {

constexpr size_t digestLength = 32;

std::string digest(const std::string &data) {
  const XXH128_hash_t hash = XXH3_128bits(data.data(), data.size());
  return text(std::hex, std::setfill('0'), std::setw(16), hash.high64, std::setw(16), hash.low64);
}

} // namespace

CacheEntry::CacheEntry(const DeviceInfo &device, const std::string &source,
                       const std::string &options)
    : key_(digest(text(device.platformVersion, '\0', device.name, '\0', device.driverVersion, '\0',
                       options, '\0', source))) {
  if (!settings().cacheFolder.empty())
    path_ = std::filesystem::path(settings().cacheFolder) / "kernels" / key_;
}

std::optional<std::string> CacheEntry::load() const {
  std::ostringstream contents;
  contents << std::ifstream(path_, std::ios::binary).rdbuf();
  const std::string entry = contents.str();
  if (entry.size() <= digestLength)
    return std::nullopt;
  std::string binary = entry.substr(digestLength);
  if (!entry.starts_with(digest(key_ + binary)))
    return std::nullopt;
  return binary;
}

void CacheEntry::save(const std::string &binary) const {
  static std::atomic<bool> warned;
  try {
    replaceFile(path_, digest(key_ + binary) + binary);
  } catch (const Error &error) {
    if (!warned.exchange(true))
      say(text("warning: compiled kernels are not cached: ", error.what(),
               "; BRT_CACHE_DIR chooses another folder"));
  }
}

} // namespace brook::detail
