// A preprocessed file: its tokens, and where each came from.
#pragma once

#include "frontend/diagnostics/Diagnostics.h"

#include <memory>

namespace brcc {

struct Token {
  /// A Faulty token holds or follows a character that the preprocessor has already reported.
  enum class Kind : uint8_t { End, Word, Number, Character, String, Punctuator, Other, Faulty };

  std::string_view text;
  Kind kind = Kind::End;
  bool fromMacro = false;
  bool startsLine = false;
  /// A Clang source location.
  uint32_t location = 0;
  /// The bytes of the token, or of the whole macro call that made it, in one of Source::files.
  uint32_t file = 0;
  uint32_t begin = 0;
  uint32_t end = 0;

  bool isWord() const { return kind == Kind::Word; }
  bool operator==(std::string_view other) const { return text == other; }
  template <class... Texts> bool isOneOf(Texts... texts) const { return ((text == texts) || ...); }
};

/// An #include directive that found its file.
struct Inclusion {
  uint32_t begin;
  uint32_t end;
  std::string path;
  bool angled;
  /// Its place in Source::files, or 0 if a guard kept the preprocessor out.
  uint32_t entered = 0;
};

/// One visit to a file. The main file is the first.
struct SourceFile {
  std::string path;
  std::string_view text;
  std::vector<Inclusion> inclusions;
};

struct MacroOption {
  /// NAME or NAME=VALUE.
  std::string text;
  bool undefines = false;
};

struct SourceOptions {
  std::string path;
  /// Stands in for the file's bytes.
  std::optional<std::string> contents;
  std::vector<std::string> includeFolders;
  std::vector<MacroOption> macros;
  /// Whether the host compiler's own macros, such as __linux__, are defined.
  bool predefinesMacros = true;
};

struct ClangState;

class Source {
public:
  Source(const SourceOptions &options, Diagnostics &diagnostics);
  ~Source();

  /// Any index is valid: token 0, and all past the last, are of the kind End.
  const Token &operator[](uint32_t index) const {
    return tokens[index < tokens.size() ? index : 0];
  }
  /// One more than the index of the last token.
  uint32_t size() const { return tokens.size(); }
  /// The tokens with spaces where the source has them.
  std::string spelling(ir::Range range) const;
  /// The bracket that closes this one, or size() if none does.
  uint32_t closerOf(uint32_t opener) const { return closers[opener]; }
  /// The token after this one, or after the bracketed group that it opens.
  uint32_t skip(uint32_t index) const;
  /// The ranges between the commas of a list. `first` follows its opener and `end` is its closer.
  std::vector<ir::Range> split(uint32_t first, uint32_t end) const;
  void recordPositions(ir::Module &module) const;

  std::vector<SourceFile> files;
  std::unique_ptr<ClangState> clang;

private:
  void matchBrackets();

  std::vector<Token> tokens{1};
  std::vector<uint32_t> closers;
};

/// A word that C reserves.
bool isKeyword(std::string_view word);

} // namespace brcc
