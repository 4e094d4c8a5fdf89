#include "base/files.h"

#include "base/error.h"

#include <cerrno>
#include <fstream>
#include <random>

namespace brook::detail {

void replaceFile(const std::filesystem::path &path, std::string_view contents) {
  std::error_code error;
  if (path.has_parent_path())
    std::filesystem::create_directories(path.parent_path(), error);
  const std::string temporary = text(path.string(), '.', std::random_device()(), ".tmp");
  if (!error) {
    std::ofstream file(temporary, std::ios::binary);
    file << contents;
    file.close();
    if (!file)
      error.assign(errno, std::generic_category());
  }
  if (!error)
    std::filesystem::rename(temporary, path, error);
  if (error) {
    std::remove(temporary.c_str());
    fail("cannot write ", path.string(), ": ", error.message());
  }
}

} // namespace brook::detail
