#include "driver/Cache.h"
#include "support/Cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace brcc {

namespace fs = std::filesystem;

namespace {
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
  touch(pathOf(key));
  return body;
}

std::optional<WriteFailure> Cache::store(const std::string &key, const std::string &bytes) const {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    return WriteFailure{folder, error};
  std::optional<WriteFailure> failure =
      writeFiles({{pathOf(key), bytes + digestOf({key, bytes}), true}});
  pruneCache(folder, key);
  return failure;
}

} // namespace brcc
