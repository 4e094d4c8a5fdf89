#include "driver/Files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>

namespace brcc {

static bool isSpecial(const std::string &path) {
  std::error_code missing;
  return std::filesystem::is_other(path, missing);
}

std::optional<WriteFailure> writeFiles(const std::vector<OutputFile> &files) {
  std::vector<llvm::sys::fs::TempFile> drafts;
  std::optional<WriteFailure> failure;
  for (const OutputFile &file : files) {
    auto draft = llvm::sys::fs::TempFile::create(
        std::filesystem::path(file.path).replace_filename(".brcc-%%%%%%%%").string(),
        file.isExecutable ? 0777 : 0666);
    std::error_code error = draft ? std::error_code() : llvm::errorToErrorCode(draft.takeError());
    if (!error) {
      llvm::raw_fd_ostream out(drafts.emplace_back(std::move(*draft)).FD, false, true);
      out << file.text;
      // Renaming onto a device or a pipe would destroy it.
      error = llvm::sys::fs::is_directory(file.path) ? make_error_code(std::errc::is_a_directory)
              : isSpecial(file.path)                 ? make_error_code(std::errc::not_supported)
                                                     : out.error();
      out.clear_error();
    }
    if (error && !failure)
      failure = {file.path, error};
  }
  for (size_t i = 0; i < drafts.size(); ++i)
    if (std::error_code error =
            llvm::errorToErrorCode(failure ? drafts[i].discard() : drafts[i].keep(files[i].path));
        error && !failure)
      failure = {files[i].path, error};
  return failure;
}

std::optional<std::string> readFile(const std::string &path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return {};
  auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? std::optional((*buffer)->getBuffer().str()) : std::nullopt;
}

std::string installed(const std::string &path) {
  std::filesystem::path self =
      llvm::sys::fs::getMainExecutable("brcc", reinterpret_cast<void *>(&installed));
  return self.parent_path().parent_path() / path;
}

} // namespace brcc
