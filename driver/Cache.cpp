#include "driver/Cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace brcc {

namespace fs = std::filesystem;

namespace {
constexpr uintmax_t mostBytes = uintmax_t{256} << 20;
constexpr size_t digestLength = 32;
} // namespace

std::string digestOf(const Words &parts) {
  llvm::BLAKE3 hash;
  for (const std::string &part : parts)
    hash.update(cat(part.size(), ':', part));
  return llvm::toHex(hash.final<digestLength / 2>(), true);
}

Cache::Cache() {
  llvm::SmallString<128> base;
  llvm::sys::path::cache_directory(base);
  const char *chosen = std::getenv("BRT_CACHE_DIR");
  folder =
      (chosen && *chosen ? fs::path(chosen) : fs::path(base.str().str()) / "brook") / "programs";
}

// An entry ends in its own digest, which a loader and a linker both ignore.
std::optional<std::string> Cache::load(const std::string &key) const {
  std::string bytes = readFile(pathOf(key)).value_or("");
  std::string body = bytes.substr(0, bytes.size() - std::min(bytes.size(), digestLength));
  if (body + digestOf({key, body}) != bytes || !llvm::sys::fs::can_execute(pathOf(key)))
    return {};
  std::error_code ignored;
  fs::last_write_time(pathOf(key), fs::file_time_type::clock::now(), ignored);
  return body;
}

std::optional<WriteFailure> Cache::store(const std::string &key, const std::string &bytes) const {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    return WriteFailure{folder, error};
  std::optional<WriteFailure> failure =
      writeFiles({{pathOf(key), bytes + digestOf({key, bytes}), true}});
  prune(key);
  return failure;
}

void Cache::prune(const std::string &kept) const {
  std::error_code ignored;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newestFirst;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, ignored))
    newestFirst.emplace(entry.last_write_time(ignored), entry.path());
  uintmax_t bytes = 0;
  for (const auto &[time, path] : newestFirst) {
    std::error_code vanished;
    uintmax_t size = fs::file_size(path, vanished);
    bytes += vanished ? 0 : size;
    if (bytes > mostBytes && path.filename() != kept)
      fs::remove(path, ignored);
  }
}

} // namespace brcc
