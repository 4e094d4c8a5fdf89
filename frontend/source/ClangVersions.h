// All that differs between the versions of Clang's libraries that brcc builds with.
#pragma once

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Basic/Version.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <memory>

namespace brcc {

/// Owns options for Clang, and must outlive what it gives them to. Before version 21 Clang shares
/// their ownership; since then it takes a reference.
template <class Options> class ClangOptions {
public:
  Options *operator->() const { return owner.get(); }
  Options &operator*() const { return *owner; }

#if CLANG_VERSION_MAJOR >= 21
  Options &argument() const { return *owner; }

private:
  std::unique_ptr<Options> owner = std::make_unique<Options>();
#else
  auto argument() const {
    if constexpr (countsReferences)
      return owner.get();
    else
      return owner;
  }

private:
  static constexpr bool countsReferences = std::is_same_v<Options, clang::DiagnosticOptions>;
  std::conditional_t<countsReferences, llvm::IntrusiveRefCntPtr<Options>, std::shared_ptr<Options>>
      owner{new Options};
#endif
};

/// Makes a clang::CompilerInstance report to a consumer, which it does not own.
void reportTo(auto &compiler, auto &consumer) {
#if CLANG_VERSION_MAJOR >= 22
  compiler.createVirtualFileSystem();
#endif
#if CLANG_VERSION_MAJOR == 20 || CLANG_VERSION_MAJOR == 21
  compiler.createDiagnostics(*llvm::vfs::getRealFileSystem(), &consumer, false);
#else
  compiler.createDiagnostics(&consumer, false);
#endif
}

} // namespace brcc
