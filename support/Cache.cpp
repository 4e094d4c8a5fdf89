#include "support/Cache.h"

#include <map>

namespace brcc {

namespace fs = std::filesystem;

void pruneCache(const fs::path &folder, const std::string &kept) {
  constexpr uintmax_t mostBytes = uintmax_t{256} << 20;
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

void touch(const fs::path &file) {
  std::error_code ignored;
  fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
}

} // namespace brcc
