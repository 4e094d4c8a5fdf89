// brcc does not know all the flags that the host compiler will get. So a condition is a guess if it
// asks about a macro that the program did not itself define, and so is a macro defined under one.
#pragma once

#include "frontend/source/SystemHeaders.h"

#include <clang/Lex/Lexer.h>

namespace brcc {

class Guesses : public clang::PPCallbacks {
public:
  /// `tokens` is the list being filled.
  Guesses(clang::Preprocessor &preprocessor, SystemHeaders &system,
          const std::vector<Token> &tokens)
      : preprocessor(preprocessor), sources(preprocessor.getSourceManager()), system(system),
        tokens(tokens) {}

  bool isInsideGuess() const { return !open.empty() && open.back().within == Trust::Guessed; }
  /// Takes every token that the preprocessor handles.
  void watch(const clang::Token &token);

  /// Text that a guess skipped, as raw tokens.
  struct Skipped {
    /// In `conditionals`.
    size_t conditional;
    /// The token that it comes before.
    uint32_t position;
    /// Without directives.
    std::vector<clang::Token> code;
    std::vector<clang::Token> quotedIncludes;
  };

  /// Drops what the end of the file can no longer check, because a macro has changed since.
  void finish();

  std::vector<GuessedConditional> conditionals;
  std::vector<GuessedMacro> macros;
  std::vector<Skipped> skipped;

  void If(clang::SourceLocation where, clang::SourceRange, ConditionValueKind value) override {
    begin(where, value == CVK_True);
  }
  void Ifdef(clang::SourceLocation where, const clang::Token &name,
             const clang::MacroDefinition &macro) override;
  void Ifndef(clang::SourceLocation where, const clang::Token &name,
              const clang::MacroDefinition &macro) override;
  void Elif(clang::SourceLocation where, clang::SourceRange, ConditionValueKind value,
            clang::SourceLocation) override;
  void Else(clang::SourceLocation, clang::SourceLocation) override;
  void Endif(clang::SourceLocation, clang::SourceLocation) override;
  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation) override;
  void MacroDefined(const clang::Token &name, const clang::MacroDirective *) override;
  void MacroUndefined(const clang::Token &name, const clang::MacroDefinition &,
                      const clang::MacroDirective *) override {
    MacroDefined(name, nullptr);
  }
  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &macro,
                    clang::SourceRange, const clang::MacroArgs *) override;

private:
  /// What depends on __BRCC__ is meant to differ from the host compiler's reading.
  enum class Trust : uint8_t { Sure, Guessed, Deliberate };
  /// The trust in something that depends on both.
  static Trust combined(Trust a, Trust b) {
    return a == Trust::Sure || b == Trust::Deliberate ? b : a;
  }
  using Reading = std::pair<const clang::IdentifierInfo *, const clang::MacroInfo *>;

  struct Group {
    Trust own, within;
    size_t conditional;
  };

  using Line = std::vector<clang::Token>;
  /// From a place up to an offset in its file, or else `count` lines.
  std::vector<Line> rawLines(clang::SourceLocation from, size_t end, size_t count) const;
  std::string spelled(llvm::ArrayRef<clang::Token> line) const;
  Trust trustIn(const clang::IdentifierInfo *name) const;
  void read(const clang::IdentifierInfo *name);
  bool isIncludeGuard(const std::vector<Line> &lines) const;
  void begin(clang::SourceLocation where, bool value);
  void addTest(clang::SourceLocation where, bool value);
  std::optional<GuessedMacro> describe(const clang::Token &name,
                                       const clang::MacroInfo &macro) const;

  clang::Preprocessor &preprocessor;
  clang::SourceManager &sources;
  SystemHeaders &system;
  const std::vector<Token> &tokens;
  std::vector<Group> open;
  /// Clang reports an #endif before the text that was skipped up to it.
  std::optional<Group> justClosed;
  llvm::DenseMap<const clang::IdentifierInfo *, Trust> macroTrust;
  /// What the condition being read has asked about.
  std::vector<Reading> readings;
  /// The same for each of `conditionals`, and the definition of each of `macros`.
  std::vector<std::vector<Reading>> conditionalReadings;
  std::vector<Reading> macroReadings;
  llvm::DenseMap<const clang::MacroInfo *, size_t> macroIndices;
};

} // namespace brcc
