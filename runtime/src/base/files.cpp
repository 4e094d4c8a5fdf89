#include "base/files.h"

#include "base/error.h"

#include <cerrno>
#include <fcntl.h>
#include <random>
#include <sys/stat.h>
#include <unistd.h>

namespace brook::detail {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void failWithCode(int code) { fail(std::generic_category().message(code)); }

template <class Result> Result orErrno(Result result) {
  if (result < 0)
    failWithCode(errno);
  return result;
}

struct stat statusOf(int descriptor) {
  struct stat status = {};
  orErrno(fstat(descriptor, &status));
  return status;
}

/// The file that a chain of links ends in, which need not exist.
fs::path behindLinks(fs::path path) {
  constexpr int mostLinks = 40;
  for (int links = 0; links <= mostLinks; ++links) {
    std::error_code isNoLink;
    const fs::path target = fs::read_symlink(path, isNoLink);
    if (isNoLink)
      return path;
    path = path.parent_path() / target;
  }
  failWithCode(ELOOP);
}

/// Where the file system allows it, the new file has no name until it is whole. Then even a process
/// that is killed leaves nothing behind.
void writeAndRename(const fs::path &path, bool needsName, const SharedContents &writeContents) {
  constexpr mode_t usualMode = 0666;
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  std::random_device random;
  const fs::path temporary = folder / text("brook-", random(), '-', random(), ".tmp");
  const int nameless = !needsName && access("/proc/self/fd", F_OK) == 0
                           ? open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, usualMode)
                           : -1;
  const File file(
      nameless >= 0 ? nameless
                    : open(temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, usualMode));
  try {
    writeContents(file, temporary);
    if (nameless >= 0)
      orErrno(linkat(AT_FDCWD, text("/proc/self/fd/", nameless).c_str(), AT_FDCWD,
                     temporary.c_str(), AT_SYMLINK_FOLLOW));
    orErrno(rename(temporary.c_str(), path.c_str()));
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

/// As far as the user may give a file away, and the file system has modes.
void copyPermissions(const struct stat &old, const File &file) {
  const bool keepsGroup = fchown(file.descriptor(), old.st_uid, old.st_gid) == 0 ||
                          fchown(file.descriptor(), static_cast<uid_t>(-1), old.st_gid) == 0;
  // Another group gets no more than everyone has.
  const mode_t withheld = keepsGroup ? 0 : S_IRWXG & ~(old.st_mode << 3);
  fchmod(file.descriptor(), old.st_mode & ACCESSPERMS & ~withheld);
}

void saveThrough(const fs::path &path, bool needsName, const SharedContents &writeContents) {
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT)
    failWithCode(errno);
  if (exists && !S_ISREG(old.st_mode))
    return writeContents(File(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY)), {});
  // A rename asks only the folder for permission.
  if (exists)
    orErrno(faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS));
  writeAndRename(behindLinks(path), needsName, [&](const File &file, const fs::path &name) {
    if (exists)
      copyPermissions(old, file);
    writeContents(file, name);
    // Some file systems have no way to wait.
    if (fsync(file.descriptor()) != 0 && errno != EINVAL)
      failWithCode(errno);
  });
}

} // namespace

File::File(int descriptor) : descriptor_(orErrno(descriptor)) {}

File::~File() {
  if (descriptor_ >= 0)
    close(descriptor_);
}

File File::forReading(const fs::path &path) {
  struct stat status = {};
  orErrno(stat(path.c_str(), &status));
  if (S_ISDIR(status.st_mode))
    failWithCode(EISDIR);
  if (!S_ISREG(status.st_mode))
    fail("it is a pipe or a device; copy its data to a regular file first");
  return File(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

unsigned long long File::position() const { return orErrno(lseek(descriptor_, 0, SEEK_CUR)); }

unsigned long long File::bytesLeft() const {
  return std::max<off_t>(statusOf(descriptor_).st_size - orErrno(lseek(descriptor_, 0, SEEK_CUR)),
                         0);
}

void File::read(void *destination, size_t size) const {
  for (size_t done = 0; done < size;) {
    const ssize_t count = orErrno(TEMP_FAILURE_RETRY(
        ::read(descriptor_, static_cast<char *>(destination) + done, size - done)));
    if (count == 0)
      fail("the file became shorter while it was read");
    done += count;
  }
}

void File::write(const void *source, size_t size) const {
  for (size_t done = 0; done < size;)
    done += orErrno(TEMP_FAILURE_RETRY(
        ::write(descriptor_, static_cast<const char *>(source) + done, size - done)));
}

void replaceFile(const fs::path &path, std::string_view contents) {
  try {
    std::error_code error;
    if (path.has_parent_path())
      fs::create_directories(path.parent_path(), error);
    if (error)
      fail(error.message());
    writeAndRename(path, false, [&](const File &file, const fs::path &) {
      file.write(contents.data(), contents.size());
      // A network file system reports a failed write when a descriptor is closed.
      orErrno(close(orErrno(dup(file.descriptor()))));
    });
  } catch (const Error &error) {
    fail("cannot write ", path.string(), ": ", error.what());
  }
}

void saveFile(const fs::path &path, const FileContents &writeContents) {
  saveThrough(path, false, [&](const File &file, const fs::path &) { writeContents(file); });
}

void saveSharedFile(const fs::path &path, const SharedContents &writeContents) {
  saveThrough(fs::absolute(path), true, writeContents);
}

} // namespace brook::detail
