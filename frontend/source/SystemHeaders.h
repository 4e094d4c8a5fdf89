// System headers are read for their macros and names, and their tokens are dropped. Their macros
// decide conditions, as they do for the host compiler. Elsewhere they stay unexpanded, so a kernel
// may use any name, and host code that is written out keeps them as they were.
#pragma once

#include "frontend/source/Source.h"

#include <clang/Lex/Preprocessor.h>

namespace brcc {

/// Whether this is one of the runtime's headers, which count as the system's even under -I.
bool isRuntimeHeader(llvm::StringRef path);

class SystemHeaders : public clang::PPCallbacks {
public:
  /// The predefined macros end at `commandLine`, an offset in the preprocessor's own text.
  SystemHeaders(clang::Preprocessor &preprocessor, size_t commandLine)
      : preprocessor(preprocessor), sources(preprocessor.getSourceManager()),
        commandLine(commandLine) {}

  bool isInside() const { return !open.empty(); }
  /// Whether the macro comes from the host compiler or a system header.
  bool owns(const clang::MacroInfo *macro) const { return owned.contains(macro); }
  /// Lets kernels call a macro that the program would otherwise have defined itself.
  void reveal(const clang::IdentifierInfo *name);

  /// Takes every token that the preprocessor handles.
  void watch(const clang::Token &token);
  /// Takes each token that the headers yield.
  void learn(const clang::Token &token);
  /// Takes each word of the program's own, because a macro may be gone by the end of the file.
  void noteUse(const clang::IdentifierInfo *name);

  SystemName describe(const clang::IdentifierInfo *name) const;
  /// What an object-like macro of theirs comes to; empty for any other name.
  std::vector<clang::Token> expansionOf(const clang::IdentifierInfo *name) const;

  void LexedFileChanged(clang::FileID id, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID other,
                        clang::SourceLocation) override;
  void MacroDefined(const clang::Token &name, const clang::MacroDirective *directive) override;
  void If(clang::SourceLocation, clang::SourceRange, ConditionValueKind value) override {
    skipUnless(value == CVK_True);
  }
  void Ifdef(clang::SourceLocation, const clang::Token &,
             const clang::MacroDefinition &macro) override {
    skipUnless(bool(macro));
  }
  void Ifndef(clang::SourceLocation, const clang::Token &,
              const clang::MacroDefinition &macro) override {
    skipUnless(!macro);
  }
  void SourceRangeSkipped(clang::SourceRange, clang::SourceLocation) override { skipUnless(true); }

private:
  /// An open brace.
  struct Scope {
    enum class Kind : uint8_t { Global, Namespace, Enumeration, Other } kind;
    /// The outermost namespace.
    const clang::IdentifierInfo *space;
  };

  void skipUnless(bool taken);
  void update();
  void declare(const clang::Token &next);
  void openBrace();
  bool expand(const clang::IdentifierInfo *name, std::vector<clang::Token> &tokens,
              unsigned depth) const;

  clang::Preprocessor &preprocessor;
  clang::SourceManager &sources;
  size_t commandLine;
  /// The owner of each header that is being read, innermost last.
  std::vector<SystemName::Owner> open;
  llvm::DenseSet<const clang::MacroInfo *> owned;
  std::vector<clang::MacroInfo *> hidden;
  llvm::DenseSet<const clang::IdentifierInfo *> implicitMacros, usedMacros;
  bool inDirective = false, skipping = false, shown = false, isImplicit = false;

  llvm::DenseMap<const clang::IdentifierInfo *, SystemName> names;
  std::vector<Scope> scopes{{Scope::Kind::Global, nullptr}};
  /// The tokens since the last semicolon or brace.
  std::vector<clang::Token> statement;
  unsigned parentheses = 0;
};

} // namespace brcc
