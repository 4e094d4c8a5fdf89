// Runs Clang's preprocessor. System headers are left to the host compiler: a file that is neither
// beside its includer nor in an -I folder is skipped.
#include "frontend/Limits.h"
#include "frontend/source/ClangState.h"
#include "frontend/source/Source.h"

#include <clang/Basic/CodeGenOptions.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Basic/TargetOptions.h>
#include <clang/Frontend/FrontendOptions.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/LexDiagnostic.h>
#include <clang/Lex/ModuleLoader.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/PCHContainerOperations.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

namespace brcc {
namespace {

/// Keeps the preprocessor away from devices and pipes, which could feed it for ever.
class RegularFiles : public llvm::vfs::ProxyFileSystem {
public:
  RegularFiles() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &path) override {
    llvm::ErrorOr<llvm::vfs::Status> found = status(path);
    // The runtime's headers are system headers, even when -I points to them.
    llvm::SmallString<128> spelled;
    llvm::StringRef folder = llvm::sys::path::parent_path(path.toStringRef(spelled));
    if (llvm::sys::path::filename(folder) == "brook" && exists(folder + "/abi.h"))
      return std::errc::no_such_file_or_directory;
    if (found && found->isOther())
      return std::errc::not_supported;
    if (found && found->isDirectory())
      return std::errc::is_a_directory;
    if (found && found->getSize() > limits::sourceBytes)
      return std::errc::file_too_large;
    return ProxyFileSystem::openFileForRead(path);
  }
};

constexpr unsigned wantedWarnings[] = {clang::diag::ext_multi_line_line_comment,
                                       clang::diag::ext_pp_macro_redef};

class Forwarder : public clang::DiagnosticConsumer {
public:
  explicit Forwarder(Diagnostics &diagnostics) : diagnostics(diagnostics) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &info) override {
    bool isError = level >= clang::DiagnosticsEngine::Error;
    unsigned id = info.getID();
    if (muted || (!isError && id != clang::diag::pp_hash_warning &&
                  std::ranges::count(wantedWarnings, id) == 0))
      return;
    // These may rest on a system header's macros; the host compiler sees them too, and knows.
    if (id == clang::diag::err_pp_expr_bad_token_lparen ||
        (id == clang::diag::err_pp_hash_error &&
         !info.getSourceManager().isInMainFile(info.getLocation())))
      return;
    badCharacter |= id == clang::diag::err_character_not_allowed ||
                    id == clang::diag::err_character_not_allowed_identifier ||
                    id == clang::diag::err_invalid_utf8 ||
                    id == clang::diag::err_unterminated_block_comment;
    llvm::SmallString<128> text;
    info.FormatDiagnostic(text);
    Diagnostic &diagnostic =
        diagnostics.report(isError ? diag::Preprocessor : diag::PreprocessorWarning);
    diagnostic.location = info.getLocation().getRawEncoding();
    diagnostic << std::string_view(text.str());
  }

  bool muted = false;
  /// Set until the next token has been read.
  bool badCharacter = false;

private:
  Diagnostics &diagnostics;
};

/// Records files and inclusions, and enforces the limits on size.
class Watcher : public clang::PPCallbacks {
public:
  Watcher(clang::Preprocessor &preprocessor, ClangState &clang, std::vector<SourceFile> &files,
          Forwarder &forwarder, Diagnostics &diagnostics)
      : preprocessor(preprocessor), sources(clang.sources), macroUses(clang.macroUses),
        files(files), forwarder(forwarder), diagnostics(diagnostics) {}

  bool FileNotFound(llvm::StringRef) override { return true; }

  void LexedFileChanged(clang::FileID id, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID includer,
                        clang::SourceLocation where) override {
    if (reason == LexedFileChangeReason::ExitFile && includer != preprocessor.getPredefinesFileID())
      --depth;
    if (reason != LexedFileChangeReason::EnterFile || id == preprocessor.getPredefinesFileID())
      return;
    if (depth == 1)
      outermostInclude = sources.getIncludeLoc(id);
    if (depth++ > limits::includeDepth)
      stop(outermostInclude, "the nesting of included files", cat(limits::includeDepth));
    if (indices.contains(includer) && !files[indices[includer]].inclusions.empty())
      files[indices[includer]].inclusions.back().entered = files.size();
    indices[id] = files.size();
    files.push_back(
        {sources.getBufferName(sources.getLocForStartOfFile(id)).str(), sources.getBufferData(id)});
    // The extra bytes bound the visits to tiny files too.
    if ((bytes += files.back().text.size() + 256) > limits::sourceBytes + 256)
      stop(where, "the size of this file with all that it includes", "64 MiB");
  }

  void InclusionDirective(clang::SourceLocation hash, const clang::Token &, llvm::StringRef spelled,
                          bool angled, clang::CharSourceRange name,
                          clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef,
                          const clang::Module *, bool, clang::SrcMgr::CharacteristicKind) override {
    auto [id, begin] = sources.getDecomposedLoc(hash);
    if (!file && !angled && !spelled.starts_with("brook/")) {
      Diagnostic note{.id = diag::IncludeNotFound, .location = name.getBegin().getRawEncoding()};
      diagnostics.blameUnknownNamesOn(note << std::string_view(spelled));
    }
    if (!file || !indices.contains(id))
      return;
    if (stopped)
      preprocessor.getHeaderSearchInfo().MarkFileIncludeOnce(*file);
    uint32_t end = name.getBegin().isMacroID() ? bytesOf(name.getBegin()).second
                                               : sources.getFileOffset(name.getEnd());
    files[indices[id]].inclusions.push_back({begin, end, file->getName().str(), angled});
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
    // A macro that yields nothing takes time too.
    spend(1, location);
  }

  void count(const clang::Token &token) {
    conditionTokens = preprocessor.isParsingIfOrElifDirective() ? conditionTokens + 1 : 0;
    if (conditionTokens > limits::conditionTokens)
      stop(token.getLocation(), "the length of this condition",
           cat(limits::conditionTokens, " tokens"));
    // Pasting can double a token's length again and again.
    spend(1 + (token.isAnnotation() ? 0 : token.getLength() / 16), token.getLocation());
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

  llvm::DenseMap<clang::FileID, uint32_t> indices;
  bool stopped = false;

private:
  void spend(uint64_t amount, clang::SourceLocation where) {
    tokens += amount;
    if (preprocessor.getCurrentLexer())
      callStart = tokens;
    if (tokens - callStart > limits::macroTokens)
      stop(call, "the expansion of this macro", cat(limits::macroTokens, " tokens"));
    if (tokens > limits::preprocessedTokens)
      stop(where, "the number of tokens after macro expansion", cat(limits::preprocessedTokens));
  }

  // Clang cannot be interrupted inside an expansion, so the macros are emptied and it runs dry.
  void stop(clang::SourceLocation where, const char *what, const std::string &limit) {
    if (std::exchange(stopped, true))
      return;
    forwarder.muted = true;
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
  std::vector<SourceFile> &files;
  Forwarder &forwarder;
  Diagnostics &diagnostics;
  uint64_t bytes = 0, tokens = 0, callStart = 0, conditionTokens = 0, depth = 0;
  clang::SourceLocation call, outermostInclude;
};

Token::Kind kindOf(const clang::Token &token) {
  using namespace clang::tok;
  if (token.is(numeric_constant))
    return Token::Kind::Number;
  if (token.is(char_constant))
    return Token::Kind::Character;
  if (token.is(string_literal))
    return Token::Kind::String;
  if (token.isLiteral() || token.is(unknown))
    return Token::Kind::Other;
  return token.getIdentifierInfo() ? Token::Kind::Word : Token::Kind::Punctuator;
}

bool openMainFile(const SourceOptions &options, ClangState &clang, Diagnostics &diagnostics) {
  auto buffer =
      options.contents
          ? llvm::MemoryBuffer::getMemBufferCopy(*options.contents, options.path)
          : clang.files.getVirtualFileSystem().getBufferForFile(options.path, -1, true, true);
  if (!buffer) {
    if (buffer.getError() == std::errc::file_too_large)
      diagnostics.report(diag::Limit) << cat("the size of '", options.path, "'") << "64 MiB";
    else
      diagnostics.report(diag::UnreadableFile) << options.path << buffer.getError().message();
    return false;
  }
  llvm::StringRef text = (*buffer)->getBuffer();
  bool wide = clang::SrcMgr::ContentCache::getInvalidBOM(text) != nullptr;
  if (wide || text.contains('\0')) {
    diagnostics.report(wide ? diag::WideFile : diag::BinaryFile) << options.path;
    return false;
  }
  clang::FileEntryRef entry = clang.files.getVirtualFileRef(options.path, text.size(), 0);
  clang.sources.overrideFileContents(entry, std::move(*buffer));
  clang.sources.setMainFileID(clang.sources.createFileID(entry, {}, clang::SrcMgr::C_User));
  return true;
}

void readTokens(clang::Preprocessor &preprocessor, Watcher &watcher, Forwarder &forwarder,
                ClangState &clang, std::vector<Token> &tokens) {
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([&](const clang::Token &token) { watcher.count(token); });
  preprocessor.EnterMainSourceFile();
  llvm::SmallString<128> scratch;
  clang::Token token;
  for (preprocessor.Lex(token); token.isNot(clang::tok::eof) && !watcher.stopped;
       preprocessor.Lex(token)) {
    if (token.isAnnotation())
      continue;
    clang::SourceLocation location = token.getLocation();
    auto [id, begin] = clang.sources.getDecomposedExpansionLoc(location);
    uint32_t end =
        location.isMacroID() ? watcher.bytesOf(location).second : begin + token.getLength();
    tokens.push_back({clang.spellings.save(preprocessor.getSpelling(token, scratch)), kindOf(token),
                      location.isMacroID(), token.isAtStartOfLine(), location.getRawEncoding(),
                      watcher.indices.lookup(id), begin, end});
    if (std::exchange(forwarder.badCharacter, false))
      tokens.back().kind = Token::Kind::Faulty;
  }
  if (forwarder.badCharacter && tokens.size() > 1)
    tokens.back().kind = Token::Kind::Faulty;
  if (watcher.stopped)
    tokens.resize(1);
}

void preprocess(const SourceOptions &options, ClangState &clang, std::vector<SourceFile> &files,
                std::vector<Token> &tokens, Diagnostics &diagnostics) {
  Forwarder forwarder(diagnostics);
  clang.engine.setClient(&forwarder, false);
  for (unsigned id : wantedWarnings)
    clang.engine.setSeverity(id, clang::diag::Severity::Warning, {});

  auto targetOptions = std::make_shared<clang::TargetOptions>();
  targetOptions->Triple = llvm::sys::getDefaultTargetTriple();
  llvm::IntrusiveRefCntPtr target(clang::TargetInfo::CreateTargetInfo(clang.engine, targetOptions));
  // Host code is compiled as C++, so conditions must be decided as C++ decides them.
  std::vector<std::string> implicitIncludes;
  clang::LangOptions::setLangDefaults(clang.language, clang::Language::CXX, target->getTriple(),
                                      implicitIncludes, clang::LangStandard::lang_gnucxx17);
  clang.language.GNUCVersion = 40201;
  clang.language.Bool = true;
  clang.language.Digraphs = false;

  auto searchOptions = std::make_shared<clang::HeaderSearchOptions>();
  searchOptions->UseBuiltinIncludes = false;
  searchOptions->UseStandardSystemIncludes = false;
  searchOptions->UseStandardCXXIncludes = false;
  // Build systems pass on the C library's own folder, whose headers need the host compiler's setup.
  for (const std::string &folder : options.includeFolders)
    if (!llvm::sys::fs::exists(folder + "/stdio.h"))
      searchOptions->AddPath(folder, clang::frontend::Angled, false, true);
  clang::HeaderSearch search(searchOptions, clang.sources, clang.engine, clang.language,
                             target.get());
  clang::ApplyHeaderSearchOptions(search, *searchOptions, clang.language, target->getTriple());

  auto macros = std::make_shared<clang::PreprocessorOptions>();
  macros->DisablePragmaDebugCrash = true;
  macros->UsePredefines = options.predefinesMacros;
  macros->addMacroDef("__BRCC__");
  for (const MacroOption &macro : options.macros)
    macros->Macros.emplace_back(macro.text, macro.undefines);

  clang::TrivialModuleLoader noModules;
  clang::Preprocessor preprocessor(macros, clang.engine, clang.language, clang.sources, search,
                                   noModules);
  preprocessor.Initialize(*target);
  clang::InitializePreprocessor(preprocessor, *macros, clang::RawPCHContainerReader(), {}, {});
  preprocessor.IgnorePragmas();
  auto watcher = std::make_unique<Watcher>(preprocessor, clang, files, forwarder, diagnostics);
  Watcher &borrowed = *watcher;
  preprocessor.addPPCallbacks(std::move(watcher));
  readTokens(preprocessor, borrowed, forwarder, clang, tokens);
  clang.engine.setClient(&clang.ignoring, false);
}

} // namespace

Source::Source(const SourceOptions &options, Diagnostics &diagnostics)
    : clang(std::make_unique<ClangState>(llvm::makeIntrusiveRefCnt<RegularFiles>())) {
  if (openMainFile(options, *clang, diagnostics))
    preprocess(options, *clang, files, tokens, diagnostics);
  matchBrackets();
}

Source::~Source() = default;

void Source::recordPositions(ir::Module &module) const {
  llvm::StringMap<uint32_t> indices;
  module.positions.resize(tokens.size());
  for (uint32_t i = 1; i < size(); ++i) {
    clang::PresumedLoc place = clang->sources.getPresumedLoc(
        clang->sources.getFileLoc(clang::SourceLocation::getFromRawEncoding(tokens[i].location)));
    auto [entry, added] = indices.try_emplace(place.getFilename(), module.files.size());
    if (added)
      module.files.emplace_back(place.getFilename());
    module.positions[i] = {entry->second, place.getLine(), place.getColumn()};
  }
}

} // namespace brcc
