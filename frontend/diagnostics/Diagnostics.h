// Collects the errors and warnings of one compilation. Render.h shows them.
#pragma once

#include "ir/IR.h"
#include "support/Text.h"

#include <deque>
#include <functional>
#include <map>
#include <span>

namespace brcc {

enum class diag : uint16_t {
#define DIAGNOSTIC(name, ...) name,
#define NOTE(name, ...) name,
#include "frontend/diagnostics/Catalogue.def"
};

enum class Severity : uint8_t { Note, Warning, Error };

struct CatalogueEntry {
  std::string_view code;
  Severity severity;
  std::string_view text;
};

std::span<const CatalogueEntry> catalogue();

enum class phrase : uint16_t {
#define PHRASE(name, text) name,
#include "frontend/diagnostics/Phrases.def"
};

std::string fillPhrase(phrase id, const std::vector<std::string> &arguments);

/// With the name of an enum, or `bool`, in place of the integer that holds it.
std::string typeText(const ir::Type &type);

/// The text that an argument contributes to a message or to a phrase.
template <class T> std::string argumentText(const T &argument) {
  if constexpr (std::is_same_v<T, ir::Type>)
    return typeText(argument);
  else if constexpr (std::is_same_v<T, phrase>)
    return fillPhrase(argument, {});
  else
    return cat(argument);
}

template <class... Arguments> std::string phraseText(phrase id, const Arguments &...arguments) {
  return fillPhrase(id, {argumentText(arguments)...});
}

struct FixIt {
  enum class Kind : uint8_t { Replace, Before, After };
  Kind kind;
  ir::Range range;
  std::string text;
};

struct Diagnostic {
  diag id;
  Severity severity;
  ir::Range range;
  /// The token under the caret, if it is not the range's first.
  uint32_t caret = 0;
  /// The caret stands just after that token.
  bool afterToken = false;
  /// A Clang source location, for a fault that has no token.
  uint32_t location = 0;
  std::vector<std::string> arguments;
  std::vector<FixIt> fixes;
  std::vector<Diagnostic> notes;

  bool isError() const { return severity == Severity::Error; }
  std::string_view code() const;
  std::string message() const;

  template <class T> Diagnostic &operator<<(const T &argument) {
    if constexpr (std::is_same_v<T, FixIt>)
      fixes.push_back(argument);
    else
      arguments.push_back(argumentText(argument));
    return *this;
  }
  /// Adds a note, and returns it for its arguments.
  Diagnostic &note(diag noteId, ir::Range where);
};

inline ir::Range at(uint32_t token) { return {token, token}; }
inline FixIt replace(ir::Range range, std::string text) {
  return {FixIt::Kind::Replace, range, std::move(text)};
}
inline FixIt insertBefore(uint32_t token, std::string text) {
  return {FixIt::Kind::Before, at(token), std::move(text)};
}
inline FixIt insertAfter(uint32_t token, std::string text) {
  return {FixIt::Kind::After, at(token), std::move(text)};
}

struct WarningOptions {
  bool silent = false;
  bool asErrors = false;
  /// What -Wcode and -Wno-code said.
  std::map<std::string, bool, std::less<>> enabled;
};

class Diagnostics {
public:
  explicit Diagnostics(WarningOptions options = {}) : options(std::move(options)) {}
  Diagnostics(const Diagnostics &) = delete;

  /// A repeat, a silenced warning, and all that comes past the limit of errors, is dropped.
  Diagnostic &report(diag id, ir::Range range = {});
  /// A note for the first unknown name or type, if there is one. Only the first such note is kept.
  void setUnknownNameNote(Diagnostic note);
  /// Counts the dropped ones too, but not warnings made errors.
  unsigned errorCount() const { return main.errors + (isWithholding() ? log->errors : 0); }
  bool failed() const { return main.errors > 0 || promoted; }
  bool full() const;
  /// In the order of the source.
  std::vector<Diagnostic> sorted() const;

  /// Runs work whose mistakes may not count, and returns what it would have reported.
  std::vector<Diagnostic> withheld(const std::function<void()> &work);
  /// Runs work whose mistakes count, even inside withheld().
  void directly(const std::function<void()> &work);
  bool isWithholding() const { return log != &main; }
  /// Reports what was withheld.
  Diagnostic &repeat(const Diagnostic &diagnostic);

private:
  struct Log {
    std::deque<Diagnostic> kept;
    std::set<std::tuple<diag, uint32_t, uint32_t>> seen;
    unsigned errors = 0, keptErrors = 0;
  };

  WarningOptions options;
  Log main, *log = &main;
  Diagnostic dropped{};
  std::optional<Diagnostic> unknownNameNote;
  bool promoted = false;
};

/// The closest of the candidates, if it is close enough to be a likely typo.
std::string_view nearestSpelling(std::string_view word,
                                 const std::vector<std::string_view> &candidates);

/// Ends a message with "; did you mean ...?" and offers the fix, if there is a suggestion.
void suggest(Diagnostic &diagnostic, uint32_t token, std::string_view suggestion);

} // namespace brcc
