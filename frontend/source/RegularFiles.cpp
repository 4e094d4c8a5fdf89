#include "frontend/source/RegularFiles.h"
#include "frontend/Limits.h"
#include "frontend/source/ClangState.h"
#include "frontend/source/Inputs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <filesystem>

namespace brcc {

RegularFiles::RegularFiles(const std::map<std::string, std::string> &unsavedTexts)
    : ProxyFileSystem(llvm::vfs::getRealFileSystem()), hasUnsaved(!unsavedTexts.empty()) {
  for (const auto &[path, text] : unsavedTexts)
    unsaved.addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text, path));
}

llvm::ErrorOr<llvm::vfs::Status> RegularFiles::status(const llvm::Twine &path) {
  llvm::ErrorOr<llvm::vfs::Status> found = ProxyFileSystem::status(path);
  probes.try_emplace(path.str(),
                     !found ? "absent"
                     : found->isDirectory()
                         ? "folder"
                         : cat("stamp ", found->getSize(), ' ',
                               found->getLastModificationTime().time_since_epoch().count()));
  return found;
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
RegularFiles::openFileForRead(const llvm::Twine &path) {
  if (std::error_code ignored; hasUnsaved)
    if (auto file =
            unsaved.openFileForRead(std::filesystem::weakly_canonical(
                                        std::filesystem::absolute(path.str(), ignored), ignored)
                                        .string()))
      return llvm::vfs::File::getWithPath(std::move(file), path);
  llvm::ErrorOr<llvm::vfs::Status> found = status(path);

  if (found && found->isOther())
    return std::errc::not_supported;
  if (found && found->isDirectory())
    return std::errc::is_a_directory;
  if (found && found->getSize() > limits::sourceBytes)
    return std::errc::file_too_large;
  return ProxyFileSystem::openFileForRead(path);
}

std::map<std::string, std::string> inputsOf(const Source &source) {
  auto inputs = static_cast<RegularFiles &>(source.clang->files.getVirtualFileSystem()).probes;
  // A file may be saved twice within one tick of the clock.
  for (const SourceFile &file : source.files)
    if (std::string &state = inputs[file.path]; !state.starts_with("sha256"))
      state =
          "sha256 " +
          llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(llvm::StringRef(file.text))),
                      true);
  return inputs;
}

} // namespace brcc
