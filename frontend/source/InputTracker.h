// Records the program's own files and their inclusions, and enforces the limits on size.
#pragma once

#include "frontend/Limits.h"
#include "frontend/source/ClangState.h"
#include "frontend/source/SystemHeaders.h"

#include <clang/Lex/HeaderSearch.h>

namespace brcc {

class InputTracker : public clang::PPCallbacks {
public:
  InputTracker(clang::Preprocessor &preprocessor, ClangState &clang, std::vector<SourceFile> &files,
               const SystemHeaders &system, Diagnostics &diagnostics)
      : preprocessor(preprocessor), sources(clang.sources), macroUses(clang.macroUses),
        indices(clang.indices), files(files), system(system), diagnostics(diagnostics) {}

  bool FileNotFound(llvm::StringRef) override { return true; }

  void LexedFileChanged(clang::FileID id, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID includer,
                        clang::SourceLocation where) override {
    if (reason == LexedFileChangeReason::ExitFile && indices.contains(includer))
      --depth;
    if (reason != LexedFileChangeReason::EnterFile || id == preprocessor.getPredefinesFileID() ||
        system.isInside())
      return;
    if (depth == 1)
      outermostInclude = sources.getIncludeLoc(id);
    if (depth++ > limits::includeDepth)
      stop(outermostInclude, phrase::IncludeDepth, cat(limits::includeDepth));
    if (indices.contains(includer) && !files[indices[includer]].inclusions.empty())
      files[indices[includer]].inclusions.back().entered = files.size();
    indices[id] = files.size();
    files.push_back(
        {sources.getBufferName(sources.getLocForStartOfFile(id)).str(), sources.getBufferData(id)});
    // The extra bytes bound the visits to tiny files too.
    bytes += files.back().text.size() + 256;
    if (bytes > limits::sourceBytes + 256)
      stop(where, phrase::SourceSize, phraseText(phrase::Mebibytes, limits::sourceBytes >> 20));
  }

  void InclusionDirective(clang::SourceLocation hash, const clang::Token &, llvm::StringRef spelled,
                          bool angled, clang::CharSourceRange name,
                          clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef,
                          const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind kind) override {
    auto [id, begin] = sources.getDecomposedLoc(hash);
    if (file && stopped)
      preprocessor.getHeaderSearchInfo().MarkFileIncludeOnce(*file);
    if (!indices.contains(id))
      return;
    if (!file && !angled && !spelled.starts_with("brook/")) {
      Diagnostic note{.id = diag::IncludeNotFound, .location = name.getBegin().getRawEncoding()};
      diagnostics.setUnknownNameNote(note << std::string_view(spelled));
    }
    if (!file || clang::SrcMgr::isSystem(kind) || isRuntimeHeader(file->getName()))
      return;
    uint32_t end = name.getBegin().isMacroID() ? bytesOf(name.getBegin()).second
                                               : sources.getFileOffset(name.getEnd());
    files[indices[id]].inclusions.push_back({begin, end, file->getName().str(), angled});
  }

  void HasInclude(clang::SourceLocation name, llvm::StringRef, bool angled,
                  clang::OptionalFileEntryRef file,
                  clang::SrcMgr::CharacteristicKind kind) override {
    if (file && !angled && !clang::SrcMgr::isSystem(kind) && name.isFileID())
      addName(name, file->getName().str());
  }

  /// Records a quoted name, which must still find this file from the folder of the output.
  void addName(clang::SourceLocation name, std::string path) {
    auto [begin, end] = bytesOf(name);
    if (auto index = indices.find(sources.getFileID(name)); index != indices.end())
      files[index->second].inclusions.push_back({begin, end, std::move(path), false, 0, true});
  }

  void PragmaDirective(clang::SourceLocation hash, clang::PragmaIntroducerKind kind) override {
    if (kind != clang::PIK_HashPragma || system.isInside())
      return;
    auto [id, begin] = sources.getDecomposedLoc(hash);
    auto after = [&](clang::SourceLocation place) {
      return clang::Lexer::findNextToken(place, sources, preprocessor.getLangOpts());
    };
    std::optional<clang::Token> word = after(hash);
    if (word)
      word = after(word->getLocation());
    if (word && word->is(clang::tok::raw_identifier) && word->getRawIdentifier() == "once" &&
        indices.contains(id))
      files[indices[id]].onceDirectives.emplace_back(begin, bytesOf(word->getLocation()).second);
  }

  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &definition,
                    clang::SourceRange, const clang::MacroArgs *) override {
    clang::SourceLocation location = name.getLocation();
    if (location.isFileID() && preprocessor.getCurrentLexer())
      call = location;
    const clang::MacroInfo &macro = *definition.getMacroInfo();
    if (location.isFileID() && sources.isWrittenInMainFile(location))
      macroUses.push_back({location.getRawEncoding(), macro.getDefinitionLoc().getRawEncoding(),
                           macro.getDefinitionEndLoc().getRawEncoding()});
    if (macro.isBuiltinMacro() && name.getIdentifierInfo()->getName() == "__COUNTER__")
      if (auto [id, offset] = sources.getDecomposedExpansionLoc(location); indices.contains(id))
        files[indices[id]].counterSteps.push_back(offset);
    // Counts as a token, because even a macro that expands to nothing takes time.
    countTokens(1, location);
  }

  void count(const clang::Token &token) {
    conditionTokens = preprocessor.isParsingIfOrElifDirective() ? conditionTokens + 1 : 0;
    if (conditionTokens > limits::conditionTokens)
      stop(token.getLocation(), phrase::ConditionLength,
           phraseText(phrase::Tokens, limits::conditionTokens));
    // Pasting can double a token's length again and again.
    countTokens(1 + (token.isAnnotation() ? 0 : token.getLength() / 16), token.getLocation());
    // Clang reads a condition recursively, and gives up at a token that it does not know.
    if (stopped && conditionTokens > 0 && token.isNot(clang::tok::eod))
      const_cast<clang::Token &>(token).setKind(clang::tok::unknown);
  }

  /// The bytes of a token, or of the macro call that made it.
  std::pair<uint32_t, uint32_t> bytesOf(clang::SourceLocation location) const {
    clang::CharSourceRange range = sources.getExpansionRange(location);
    return {
        sources.getFileOffset(range.getBegin()),
        sources.getFileOffset(range.getEnd()) +
            clang::Lexer::MeasureTokenLength(range.getEnd(), sources, preprocessor.getLangOpts())};
  }

  bool stopped = false;

private:
  void countTokens(uint64_t amount, clang::SourceLocation where) {
    tokens += amount;
    ownTokens += system.isInside() ? 0 : amount;
    if (preprocessor.getCurrentLexer())
      callStart = tokens;
    if (tokens - callStart > limits::macroTokens * (system.isInside() ? limits::systemFactor : 1))
      stop(call, phrase::MacroExpansion, phraseText(phrase::Tokens, limits::macroTokens));
    if (ownTokens > limits::preprocessedTokens ||
        tokens > limits::preprocessedTokens * limits::systemFactor)
      stop(where, phrase::TokenCount, cat(limits::preprocessedTokens));
  }

  // Clang cannot be interrupted inside an expansion, so the macros are emptied and it runs dry.
  void stop(clang::SourceLocation where, phrase what, const std::string &limit) {
    if (std::exchange(stopped, true))
      return;
    preprocessor.getDiagnostics().setSuppressAllDiagnostics(true);
    (diagnostics.report(diag::Limit) << what << limit).location =
        sources.getExpansionLoc(where).getRawEncoding();
    for (const auto &[name, state] : preprocessor.macros())
      if (clang::MacroInfo *macro = preprocessor.getMacroInfo(name))
        for (const clang::Token &each : macro->tokens()) {
          auto *token = const_cast<clang::Token *>(&each);
          clang::SourceLocation location = token->getLocation();
          token->startToken();
          token->setKind(clang::tok::semi);
          token->setLocation(location);
        }
  }

  clang::Preprocessor &preprocessor;
  clang::SourceManager &sources;
  std::vector<ClangState::MacroUse> &macroUses;
  llvm::DenseMap<clang::FileID, uint32_t> &indices;
  std::vector<SourceFile> &files;
  const SystemHeaders &system;
  Diagnostics &diagnostics;
  uint64_t bytes = 0, tokens = 0, ownTokens = 0, callStart = 0, conditionTokens = 0, depth = 0;
  clang::SourceLocation call, outermostInclude;
};

} // namespace brcc
