// A preprocessed file: its tokens, and where each came from.
#pragma once

#include "frontend/diagnostics/Diagnostics.h"

#include <memory>
#include <unordered_map>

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

/// An #include directive that found one of the program's own files.
struct Inclusion {
  uint32_t begin;
  uint32_t end;
  std::string path;
  bool angled;
  /// Its place in Source::files, or 0 if a guard kept the preprocessor out.
  uint32_t entered = 0;
  /// Only a quoted name: that of a __has_include, or of an #include that brcc skipped.
  bool isName = false;
};

/// One visit to a file. The main file is the first.
struct SourceFile {
  std::string path;
  std::string_view text;
  std::vector<Inclusion> inclusions;
  /// The first byte of each `#pragma once`, and the one after it.
  std::vector<std::pair<uint32_t, uint32_t>> onceDirectives;
  /// Where a macro call or __COUNTER__ itself advances the counter, once for each step, in order.
  std::vector<uint32_t> counterSteps;
};

/// What the host compiler and the system headers make of a name that the program also uses.
struct SystemName {
  /// The C library's headers are those that the runtime's bring to every program.
  enum class Owner : uint8_t { Runtime, CLibrary, Included };

  bool isMacro = false;
  /// A macro even if the program includes nothing.
  bool isImplicitMacro = false;
  /// A macro that ends in something that could name a type.
  bool isTypeMacro = false;
  /// These two hold if it is so in any scope.
  bool isFunction = false, mayBeType = false;
  /// A typedef, variable or enumerator outside all namespaces.
  bool isGlobalObject = false;
  unsigned globalOwners = 0;
  /// The outermost namespaces that declare it, and whether as a function.
  std::map<std::string, bool, std::less<>> spaces;
  /// For a macro that is made of numbers: the tokens of a declaration that has it as its value.
  ir::Range constant;

  bool isGlobalOf(Owner owner) const { return globalOwners >> static_cast<unsigned>(owner) & 1; }
};

/// An #if with its other branches.
struct GuessedConditional {
  /// A Clang source location.
  uint32_t location;
  /// The first token that it kept, and the one after the last.
  uint32_t first, end = 0;
  /// A condition that holds if the same branch is taken.
  std::string outcome;
  /// The host compiler may decide otherwise, and `outcome` tells that at the end of the file.
  bool isGuess = false;
  bool isTaken = false, hasAlternative = false;
};

/// The code of a branch that the host compiler may take although brcc did not. Its macros are not
/// expanded.
struct SkippedCode {
  ir::Range tokens;
  /// The token that it comes before.
  uint32_t position;
  size_t conditional;
};

/// A macro that the host compiler may know with another definition.
struct GuessedMacro {
  std::string name, parameters, body;
  /// The first token of each expansion.
  std::vector<uint32_t> uses;
};

struct MacroOption {
  /// NAME or NAME=VALUE.
  std::string text;
  bool undefines = false;
};

/// The directives that have the effect of these options.
std::string macroDirectives(const std::vector<MacroOption> &macros);

/// What the host compiler says of itself.
struct HostCompiler {
  /// As directives.
  std::string macros;
  std::vector<std::string> includeFolders;
};

struct SourceOptions {
  std::string path;
  /// Stands in for the file's bytes.
  std::optional<std::string> contents;
  std::vector<std::string> includeFolders;
  std::vector<MacroOption> macros;
  /// Without it, Clang's macros stand in for its own, and no system header is read.
  std::optional<HostCompiler> host;
  /// Whether Clang's macros do.
  bool predefinesMacros = true;
  /// Text that stands in for included files, by their absolute paths.
  std::map<std::string, std::string> unsaved;
};

struct ClangState;

class Source {
public:
  Source(const SourceOptions &options, Diagnostics &diagnostics);
  ~Source();

  /// Any index is valid: token 0, and those that follow the last, are of the kind End. Further on
  /// lie the tokens of skipped code and of system constants, between more of these.
  const Token &operator[](uint32_t index) const {
    return tokens[index < tokens.size() ? index : 0];
  }
  /// One more than the index of the last token.
  uint32_t size() const { return count; }
  /// The tokens with spaces where the source has them.
  std::string spelling(ir::Range range) const;
  /// The same, but with macro calls as they were written, if the range holds only whole ones.
  std::string written(ir::Range range) const;
  /// The tokens that the same macro call made; just this one if none made it.
  ir::Range callOf(uint32_t token) const;
  /// The token, with the place where it is spelled: in a macro's definition or argument, if it
  /// comes from one. Nothing if that is in none of the files.
  std::optional<Token> asSpelled(uint32_t token) const;
  /// The directive that gives the next line the place of a Clang source location.
  std::string lineDirective(uint32_t location) const;
  const SystemName &system(std::string_view name) const;

  /// The innermost bracket that is open before this token, or 0.
  uint32_t openerAround(uint32_t token) const {
    return token < openers.size() ? openers[token] : 0;
  }
  /// The token before this one, or the opener of the group that ends there.
  uint32_t skipBack(uint32_t index) const;
  /// The bracket that closes this one, or size() if none does.
  uint32_t closerOf(uint32_t opener) const { return closers[opener]; }
  /// The token after this one, or after the bracketed group that it opens.
  uint32_t skip(uint32_t index) const;
  /// The ranges between the commas of a list. `first` follows its opener and `end` is its closer.
  std::vector<ir::Range> split(uint32_t first, uint32_t end) const;
  void recordPositions(ir::Module &module) const;

  std::vector<SourceFile> files;
  std::vector<GuessedConditional> conditionals;
  std::vector<GuessedMacro> guessedMacros;
  std::vector<SkippedCode> skipped;
  /// Each #error under a guess. If nothing else is wrong, the host compiler may judge.
  std::vector<Diagnostic> guessedErrors;
  std::unique_ptr<ClangState> clang;

private:
  friend class Reader;

  void matchBrackets();

  std::vector<Token> tokens{1};
  uint32_t count = 1;
  std::vector<uint32_t> closers, openers;
  std::unordered_map<std::string_view, SystemName> systemNames;
};

/// A word that C reserves.
bool isKeyword(std::string_view word);

} // namespace brcc
