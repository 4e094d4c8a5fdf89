// Reading and writing files. Everything here throws.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <utility>

namespace brook::detail {

class File {
public:
  /// Takes what open() returned, and throws the cause if that failed.
  explicit File(int descriptor);
  File(File &&other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File &operator=(const File &) = delete;
  ~File();

  /// Refuses anything but a regular file.
  static File forReading(const std::filesystem::path &path);

  int descriptor() const { return descriptor_; }
  /// The place of the next read.
  unsigned long long position() const;
  /// From the place of the next read to the end.
  unsigned long long bytesLeft() const;
  void read(void *destination, size_t size) const;
  void write(const void *source, size_t size) const;

private:
  int descriptor_;
};

using FileContents = std::function<void(const File &)>;

/// Writes a file whole or not at all, whoever else is writing it. Makes its folder.
void replaceFile(const std::filesystem::path &path, std::string_view contents);

/// The same for a user's data. It follows links, respects and keeps the old file's permissions, and
/// waits for the disk. A device or a pipe is written in place.
void saveFile(const std::filesystem::path &path, const FileContents &writeContents);
/// The same where other processes write too. They open it by a name that `writeContents` gets,
/// which is empty if the file is written in place.
using SharedContents = std::function<void(const File &, const std::filesystem::path &name)>;
void saveSharedFile(const std::filesystem::path &path, const SharedContents &writeContents);

} // namespace brook::detail
