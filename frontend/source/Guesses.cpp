#include "frontend/source/Guesses.h"

namespace brcc {

namespace tok = clang::tok;

namespace {

bool isWord(const clang::Token &raw, llvm::StringRef word) {
  return raw.is(tok::raw_identifier) && raw.getRawIdentifier() == word;
}

bool isDirective(const std::vector<clang::Token> &line, llvm::StringRef word) {
  return line.size() > 1 && line[0].is(tok::hash) && isWord(line[1], word);
}

} // namespace

std::vector<Guesses::Line> Guesses::rawLines(clang::SourceLocation from, size_t end,
                                             size_t count) const {
  auto [id, offset] = sources.getDecomposedLoc(from);
  llvm::StringRef text = sources.getBufferData(id);
  clang::Lexer lexer(sources.getLocForStartOfFile(id), preprocessor.getLangOpts(), text.begin(),
                     text.begin() + offset, text.end());
  std::vector<Line> lines;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    if (sources.getFileOffset(token.getLocation()) >= end ||
        (token.isAtStartOfLine() && lines.size() == count))
      break;
    if (lines.empty() || token.isAtStartOfLine())
      lines.emplace_back();
    lines.back().push_back(token);
  }
  return lines;
}

std::string Guesses::spelled(llvm::ArrayRef<clang::Token> line) const {
  std::string text;
  for (const clang::Token &token : line)
    text +=
        cat(token.hasLeadingSpace() && !text.empty() ? " " : "", preprocessor.getSpelling(token));
  return text;
}

Guesses::Trust Guesses::trustIn(const clang::IdentifierInfo *name) const {
  if (name->getName() == "__BRCC__")
    return Trust::Deliberate;
  const clang::MacroInfo *macro = preprocessor.getMacroInfo(name);
  bool isOwn = macro && !macro->isBuiltinMacro() && !system.owns(macro);
  return combined(macroTrust.lookup(name), isOwn ? Trust::Sure : Trust::Guessed);
}

void Guesses::read(const clang::IdentifierInfo *name) {
  if (!system.isInside() && name->getPPKeywordID() != tok::pp_defined)
    readings.emplace_back(name, preprocessor.getMacroInfo(name));
}

void Guesses::watch(const clang::Token &token) {
  if (token.is(tok::identifier) && preprocessor.isParsingIfOrElifDirective())
    read(token.getIdentifierInfo());
}

/// `lines` starts at the word after the `#`.
bool Guesses::isIncludeGuard(const std::vector<Line> &lines) const {
  if (readings.size() != 1 || readings[0].second || lines.size() < 3 ||
      !isDirective(lines[1], "define") || lines[1].size() < 3 ||
      !isWord(lines[1][2], readings[0].first->getName()))
    return false;
  // With nothing else under it, the definition is a default.
  bool isAlone = isDirective(lines[2], "endif") || isDirective(lines[2], "else");
  return !isAlone &&
         (lines[1].size() == 3 || spelled(llvm::ArrayRef(lines[1]).drop_front(3)) == "1");
}

void Guesses::begin(clang::SourceLocation where, bool value) {
  justClosed.reset();
  if (system.isInside())
    return;
  if (value && isIncludeGuard(rawLines(where, SIZE_MAX, 3)))
    readings.clear();
  open.push_back(
      {Trust::Sure, open.empty() ? Trust::Sure : open.back().within, conditionals.size()});
  conditionals.push_back(
      {.location = where.getRawEncoding(), .first = static_cast<uint32_t>(tokens.size())});
  conditionalReadings.emplace_back();
  addTest(where, value);
}

void Guesses::addTest(clang::SourceLocation where, bool value) {
  Group &group = open.back();
  for (const auto &[name, macro] : readings)
    group.own = combined(group.own, trustIn(name));
  group.within = combined(group.within, group.own);
  GuessedConditional &conditional = conditionals[group.conditional];
  conditional.isGuess = group.own == Trust::Guessed && group.within != Trust::Deliberate;
  conditional.isTaken = value;
  llvm::append_range(conditionalReadings[group.conditional], std::exchange(readings, {}));

  Line line = rawLines(where, SIZE_MAX, 1)[0];
  const char *start = isWord(line[0], "ifdef")    ? "(defined "
                      : isWord(line[0], "ifndef") ? "(!defined "
                                                  : "(";
  llvm::ArrayRef<clang::Token> test = llvm::ArrayRef(line).drop_front();
  conditional.outcome += cat(conditional.outcome.empty() ? "" : " && ", value ? "" : "!", start,
                             spelled(start[1] ? test.take_front() : test), ')');
}

void Guesses::Ifdef(clang::SourceLocation where, const clang::Token &name,
                    const clang::MacroDefinition &macro) {
  read(name.getIdentifierInfo());
  begin(where, bool(macro));
}

void Guesses::Ifndef(clang::SourceLocation where, const clang::Token &name,
                     const clang::MacroDefinition &macro) {
  read(name.getIdentifierInfo());
  begin(where, !macro);
}

void Guesses::Elif(clang::SourceLocation where, clang::SourceRange, ConditionValueKind value,
                   clang::SourceLocation) {
  Else(where, where);
  if (!system.isInside() && !open.empty() && value != CVK_NotEvaluated)
    addTest(where, value == CVK_True);
}

void Guesses::Else(clang::SourceLocation, clang::SourceLocation) {
  if (!system.isInside() && !open.empty())
    conditionals[open.back().conditional].hasAlternative = true;
  justClosed.reset();
}

void Guesses::Endif(clang::SourceLocation, clang::SourceLocation) {
  if (system.isInside() || open.empty())
    return;
  conditionals[open.back().conditional].end = tokens.size();
  justClosed = open.back();
  open.pop_back();
}

void Guesses::SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation) {
  if (system.isInside() || (!justClosed && open.empty()))
    return;
  Group group = justClosed ? *justClosed : open.back();
  if (group.own == Trust::Sure)
    return;
  Skipped text{group.conditional, static_cast<uint32_t>(tokens.size())};
  for (Line &line : rawLines(range.getBegin(), sources.getFileOffset(range.getEnd()), SIZE_MAX)) {
    if (line[0].isNot(tok::hash)) {
      llvm::append_range(text.code, line);
    } else if (isDirective(line, "include") && line.size() > 2 && line[2].is(tok::string_literal)) {
      text.quotedIncludes.push_back(line[2]);
    } else if ((isDirective(line, "define") || isDirective(line, "undef")) && line.size() > 2 &&
               line[2].is(tok::raw_identifier)) {
      const clang::IdentifierInfo *name = preprocessor.LookUpIdentifierInfo(line[2]);
      macroTrust[name] = combined(macroTrust[name], group.within);
      system.reveal(name);
    }
  }
  if (group.within == Trust::Guessed)
    skipped.push_back(std::move(text));
}

void Guesses::MacroDefined(const clang::Token &name, const clang::MacroDirective *) {
  if (!system.isInside())
    macroTrust[name.getIdentifierInfo()] = open.empty() ? Trust::Sure : open.back().within;
}

// The host compiler is to expand a copy of the definition, which only a plain one survives.
std::optional<GuessedMacro> Guesses::describe(const clang::Token &name,
                                              const clang::MacroInfo &macro) const {
  int depth = 0;
  for (const clang::Token &token : macro.tokens()) {
    depth += token.is(tok::l_paren) - token.is(tok::r_paren);
    const clang::IdentifierInfo *word = token.getIdentifierInfo();
    if (depth < 0 || word == name.getIdentifierInfo() ||
        (word && (word->getName() == "__COUNTER__" || word->getName() == "_Pragma")))
      return {};
  }
  if (depth != 0 || macro.isBuiltinMacro() || macro.isVariadic())
    return {};
  std::vector<std::string> parameters;
  for (const clang::IdentifierInfo *parameter : macro.params())
    parameters.emplace_back(parameter->getName());
  return GuessedMacro{name.getIdentifierInfo()->getName().str(),
                      macro.isFunctionLike() ? cat('(', join(parameters), ')') : "",
                      spelled(macro.tokens())};
}

void Guesses::MacroExpands(const clang::Token &name, const clang::MacroDefinition &macro,
                           clang::SourceRange, const clang::MacroArgs *) {
  const clang::IdentifierInfo *word = name.getIdentifierInfo();
  if (preprocessor.isParsingIfOrElifDirective())
    return read(word);
  if (system.isInside() || trustIn(word) != Trust::Guessed)
    return;
  auto [known, isNew] = macroIndices.try_emplace(macro.getMacroInfo(), SIZE_MAX);
  if (std::optional<GuessedMacro> described =
          isNew ? describe(name, *macro.getMacroInfo()) : std::nullopt) {
    known->second = macros.size();
    macros.push_back(std::move(*described));
    macroReadings.emplace_back(word, macro.getMacroInfo());
  }
  if (known->second != SIZE_MAX)
    macros[known->second].uses.push_back(tokens.size());
}

void Guesses::finish() {
  auto stillHolds = [&](const Reading &reading) {
    return preprocessor.getMacroInfo(reading.first) == reading.second &&
           reading.first->getName() != "__LINE__" && reading.first->getName() != "__COUNTER__" &&
           reading.first->getName() != "__INCLUDE_LEVEL__";
  };
  for (size_t i = 0; i < conditionals.size(); ++i)
    // A quoted name would be looked for elsewhere.
    conditionals[i].isGuess &= llvm::all_of(conditionalReadings[i], stillHolds) &&
                               conditionals[i].outcome.find('"') == std::string::npos;
  for (size_t i = 0; i < macros.size(); ++i)
    if (!stillHolds(macroReadings[i]))
      macros[i].uses.clear();
}

} // namespace brcc
