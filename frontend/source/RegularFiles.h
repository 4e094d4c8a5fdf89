// The disk, as the preprocessor sees it.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace brcc {

/// Keeps the preprocessor away from devices and pipes, which could feed it for ever.
class RegularFiles : public llvm::vfs::ProxyFileSystem {
public:
  explicit RegularFiles(const std::map<std::string, std::string> &unsavedTexts);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;

  /// What each path held when it was first asked for, as frontend/source/Inputs.h spells it.
  std::map<std::string, std::string> probes;

private:
  llvm::vfs::InMemoryFileSystem unsaved;
  bool hasUnsaved;
};

} // namespace brcc
