// The Clang objects that outlive preprocessing, because source locations point into them.
#pragma once

#include "frontend/source/ClangVersions.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/LangOptions.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/StringSaver.h>

namespace brcc {

struct ClangState {
  explicit ClangState(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk)
      : files({}, std::move(disk)) {}

  /// Clang source locations.
  struct MacroUse {
    uint32_t name, definition, definitionEnd;
  };

  /// Those that the main file spells.
  std::vector<MacroUse> macroUses;
  /// The place in Source::files of each visit to one of the program's own files.
  llvm::DenseMap<clang::FileID, uint32_t> indices;

  clang::FileManager files;
  clang::IgnoringDiagConsumer ignoring;
  ClangOptions<clang::DiagnosticOptions> engineOptions;
  clang::DiagnosticsEngine engine{new clang::DiagnosticIDs, engineOptions.argument(), &ignoring,
                                  false};
  clang::SourceManager sources{engine, files};
  clang::LangOptions language;
  llvm::BumpPtrAllocator arena;
  llvm::UniqueStringSaver spellings{arena};
};

} // namespace brcc
