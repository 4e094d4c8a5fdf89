// Runs Clang's preprocessor, with the host compiler's macros and folders. The program's own files
// are those beside their includer or in an -I folder; all others are system headers.
#include "frontend/source/Guesses.h"
#include "frontend/source/InputTracker.h"
#include "frontend/source/RegularFiles.h"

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
#include <llvm/ADT/MapVector.h>
#include <llvm/TargetParser/Host.h>

#include <filesystem>

namespace brcc {
namespace {

constexpr unsigned wantedWarnings[] = {clang::diag::ext_multi_line_line_comment,
                                       clang::diag::ext_pp_macro_redef};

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
  return token.is(raw_identifier) || token.getIdentifierInfo() ? Token::Kind::Word
                                                               : Token::Kind::Punctuator;
}

bool openMainFile(const SourceOptions &options, ClangState &clang, Diagnostics &diagnostics) {
  auto buffer =
      options.contents
          ? llvm::MemoryBuffer::getMemBufferCopy(*options.contents, options.path)
          : clang.files.getVirtualFileSystem().getBufferForFile(options.path, -1, true, true);
  if (!buffer) {
    if (buffer.getError() == std::errc::file_too_large)
      diagnostics.report(diag::Limit) << phraseText(phrase::SizeOf, options.path)
                                      << phraseText(phrase::Mebibytes, limits::sourceBytes >> 20);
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

ClangOptions<clang::HeaderSearchOptions> searchOptionsOf(const SourceOptions &options) {
  ClangOptions<clang::HeaderSearchOptions> search;
  search->UseBuiltinIncludes = false;
  search->UseStandardSystemIncludes = false;
  search->UseStandardCXXIncludes = false;
  // Build systems pass on the C library's own folder.
  std::vector<std::string> own = options.includeFolders;
  std::erase_if(
      own, [](const std::string &folder) { return llvm::sys::fs::exists(folder + "/stdio.h"); });
  for (const std::string &folder : own)
    search->AddPath(folder, clang::frontend::Angled, false, true);
  if (!options.host)
    return search;
  for (const std::string &folder : options.host->includeFolders)
    if (llvm::none_of(own, [&](const std::string &other) {
          return llvm::sys::fs::equivalent(folder, other);
        }))
      search->AddPath(folder, clang::frontend::System, false, true);
  return search;
}

/// Makes a file start as its generated C++ does. Returns where the options' macros start.
size_t predefine(clang::Preprocessor &preprocessor, const SourceOptions &options) {
  std::string text = preprocessor.getPredefines();
  if (options.host) {
    text = options.host->macros;
    if (text.find("#define __clang__ ") == std::string::npos)
      for (const char *clangs :
           {"__has_feature", "__has_extension", "__has_warning", "__is_identifier"})
        text += cat("#undef ", clangs, '\n');
    text += "#define BROOK_LEAN\n#include <brook/brook.h>\n";
  }
  preprocessor.setPredefines(
      cat(text, "# 1 \"<command line>\"\n#define __BRCC__ 1\n", macroDirectives(options.macros)));
  return text.size();
}

} // namespace

/// Fills a Source from a preprocessor, and passes on its diagnostics.
class Reader : public clang::DiagnosticConsumer {
public:
  Reader(Source &source, clang::Preprocessor &preprocessor, size_t commandLine,
         Diagnostics &diagnostics)
      : source(source), clang(*source.clang), preprocessor(preprocessor), diagnostics(diagnostics),
        system(*new SystemHeaders(preprocessor, commandLine)),
        guesses(*new Guesses(preprocessor, system, source.tokens)),
        input(*new InputTracker(preprocessor, clang, source.files, system, diagnostics)) {
    // Clang calls these in the reverse of the order in which they are added.
    for (clang::PPCallbacks *each : std::array<clang::PPCallbacks *, 3>{&input, &guesses, &system})
      preprocessor.addPPCallbacks(std::unique_ptr<clang::PPCallbacks>(each));
  }

  void run() {
    clang.engine.setClient(this, false);
    preprocessor.setPreprocessToken(true);
    preprocessor.setTokenWatcher([&](const clang::Token &token) {
      input.count(token);
      system.watch(token);
      guesses.watch(token);
    });
    preprocessor.EnterMainSourceFile();
    readTokens();
    clang.engine.setClient(&clang.ignoring, false);
    if (input.stopped) {
      source.tokens.resize(1);
      return;
    }
    source.count = source.tokens.size();
    guesses.finish();
    source.conditionals = std::move(guesses.conditionals);
    source.guessedMacros = std::move(guesses.macros);
    for (const Guesses::Skipped &text : guesses.skipped)
      addSkipped(text);
    for (const auto &[name, token] : firstUses)
      addSystemName(name, token);
  }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &info) override {
    bool isError = level >= clang::DiagnosticsEngine::Error;
    unsigned id = info.getID();
    if (!isError && id != clang::diag::pp_hash_warning &&
        std::ranges::count(wantedWarnings, id) == 0)
      return;
    if (isLeftToHost(info))
      return;
    badCharacter |= id == clang::diag::err_character_not_allowed ||
                    id == clang::diag::err_character_not_allowed_identifier ||
                    id == clang::diag::err_invalid_utf8 ||
                    id == clang::diag::err_unterminated_block_comment;
    llvm::SmallString<128> text;
    info.FormatDiagnostic(text);
    Diagnostic &diagnostic =
        id == clang::diag::err_pp_hash_error && guesses.isInsideGuess()
            ? source.guessedErrors.emplace_back(Diagnostic{.id = diag::Preprocessor})
            : diagnostics.report(isError ? diag::Preprocessor : diag::PreprocessorWarning);
    diagnostic.location = info.getLocation().getRawEncoding();
    diagnostic << std::string_view(text.str());
  }

private:
  /// The host compiler sees these too, and knows better.
  bool isLeftToHost(const clang::Diagnostic &info) const {
    unsigned id = info.getID();
    return system.isInside() || clang.sources.isWrittenInBuiltinFile(info.getLocation()) ||
           id == clang::diag::err_pp_expr_bad_token_lparen ||
           id == clang::diag::ext_reserved_user_defined_literal ||
           (id == clang::diag::err_pp_hash_error &&
            !clang.sources.isInMainFile(info.getLocation())) ||
           (id == clang::diag::ext_pp_macro_redef &&
            system.owns(preprocessor.getMacroInfo(info.getArgIdentifier(0))));
  }

  void add(const clang::Token &token) {
    clang::SourceLocation location = token.getLocation();
    auto [id, begin] = clang.sources.getDecomposedExpansionLoc(location);
    uint32_t end =
        location.isMacroID() ? input.bytesOf(location).second : begin + token.getLength();
    llvm::SmallString<128> scratch;
    llvm::StringRef text = preprocessor.getSpelling(token, scratch);
    // These have a second spelling, such as `<%`.
    if (token.isOneOf(clang::tok::l_brace, clang::tok::r_brace, clang::tok::l_square,
                      clang::tok::r_square))
      text = clang::tok::getPunctuatorSpelling(token.getKind());
    source.tokens.push_back({clang.spellings.save(text), kindOf(token), location.isMacroID(),
                             token.isAtStartOfLine(), location.getRawEncoding(),
                             clang.indices.lookup(id), begin, end});
    if (!source.tokens.back().isWord())
      return;
    const clang::IdentifierInfo *word =
        token.is(clang::tok::raw_identifier)
            ? preprocessor.getIdentifierInfo(source.tokens.back().text)
            : token.getIdentifierInfo();
    firstUses.insert({word, source.tokens.size() - 1});
    system.noteUse(word);
  }

  void readTokens() {
    clang::Token token;
    for (preprocessor.Lex(token); token.isNot(clang::tok::eof) && !input.stopped;
         preprocessor.Lex(token)) {
      if (token.isAnnotation())
        continue;
      if (system.isInside()) {
        system.learn(token);
        continue;
      }
      add(token);
      if (std::exchange(badCharacter, false))
        source.tokens.back().kind = Token::Kind::Faulty;
    }
    if (badCharacter && source.tokens.size() > 1)
      source.tokens.back().kind = Token::Kind::Faulty;
  }

  /// Returns the first token after a gap, which no look ahead crosses.
  uint32_t startRun() {
    source.tokens.resize(source.tokens.size() + 8);
    return source.tokens.size();
  }

  void addSkipped(const Guesses::Skipped &text) {
    for (const clang::Token &name : text.quotedIncludes) {
      std::filesystem::path path = clang.sources.getBufferName(name.getLocation()).str();
      path.replace_filename(
          llvm::StringRef(preprocessor.getSpelling(name)).drop_front().drop_back().str());
      if (llvm::sys::fs::is_regular_file(path.string()))
        input.addName(name.getLocation(), path);
    }
    if (text.code.empty())
      return;
    uint32_t first = startRun();
    for (const clang::Token &token : text.code)
      add(token);
    source.skipped.push_back({{first, static_cast<uint32_t>(source.tokens.size() - 1)},
                              text.position,
                              text.conditional});
  }

  void addSystemName(const clang::IdentifierInfo *word, uint32_t use) {
    SystemName name = system.describe(word);
    std::vector<clang::Token> value = system.expansionOf(word);
    if (!value.empty() && value.back().getIdentifierInfo())
      name.isTypeMacro = value.back().is(clang::tok::identifier) ||
                         value.back().isSimpleTypeSpecifier(clang.language);
    if (!value.empty() && llvm::none_of(value, [](const clang::Token &each) {
          return each.getIdentifierInfo() || clang::tok::isStringLiteral(each.getKind());
        })) {
      name.constant.first = startRun();
      auto append = [&](std::string_view text, Token::Kind kind) {
        Token token = source.tokens[use];
        token.text = clang.spellings.save(llvm::StringRef(text));
        token.kind = kind;
        source.tokens.push_back(token);
      };
      append("int", Token::Kind::Word);
      append("value", Token::Kind::Word);
      append("=", Token::Kind::Punctuator);
      for (const clang::Token &each : value)
        append(preprocessor.getSpelling(each), kindOf(each));
      append(";", Token::Kind::Punctuator);
      name.constant.last = source.tokens.size() - 1;
    }
    if (name.isMacro || name.isFunction || name.mayBeType || name.globalOwners != 0 ||
        !name.spaces.empty())
      source.systemNames[source.tokens[use].text] = std::move(name);
  }

  Source &source;
  ClangState &clang;
  clang::Preprocessor &preprocessor;
  Diagnostics &diagnostics;
  /// The preprocessor owns these three.
  SystemHeaders &system;
  Guesses &guesses;
  InputTracker &input;
  llvm::MapVector<const clang::IdentifierInfo *, uint32_t> firstUses;
  /// Set until the next token has been read.
  bool badCharacter = false;
};

static void preprocess(const SourceOptions &options, Source &source, Diagnostics &diagnostics) {
  ClangState &clang = *source.clang;
  for (unsigned id : wantedWarnings)
    clang.engine.setSeverity(id, clang::diag::Severity::Warning, {});

  ClangOptions<clang::TargetOptions> targetOptions;
  targetOptions->Triple = llvm::sys::getDefaultTargetTriple();
  llvm::IntrusiveRefCntPtr target(
      clang::TargetInfo::CreateTargetInfo(clang.engine, targetOptions.argument()));
  // Host code is compiled as C++, so conditions must be decided as C++ decides them.
  std::vector<std::string> implicitIncludes;
  clang::LangOptions::setLangDefaults(clang.language, clang::Language::CXX, target->getTriple(),
                                      implicitIncludes, clang::LangStandard::lang_gnucxx17);
  clang.language.GNUCVersion = 40201;
  clang.language.Bool = true;
  clang.language.CXXOperatorNames = true;

  ClangOptions<clang::HeaderSearchOptions> searchOptions = searchOptionsOf(options);
  clang::HeaderSearch search(searchOptions.argument(), clang.sources, clang.engine, clang.language,
                             target.get());
  clang::ApplyHeaderSearchOptions(search, *searchOptions, clang.language, target->getTriple());

  ClangOptions<clang::PreprocessorOptions> macros;
  macros->DisablePragmaDebugCrash = true;
  macros->UsePredefines = options.predefinesMacros;
  clang::TrivialModuleLoader noModules;
  clang::Preprocessor preprocessor(macros.argument(), clang.engine, clang.language, clang.sources,
                                   search, noModules);
  preprocessor.Initialize(*target);
  clang::InitializePreprocessor(preprocessor, *macros, clang::RawPCHContainerReader(), {}, {});
  preprocessor.IgnorePragmas();
  Reader(source, preprocessor, predefine(preprocessor, options), diagnostics).run();
}

Source::Source(const SourceOptions &options, Diagnostics &diagnostics)
    : clang(
          std::make_unique<ClangState>(llvm::makeIntrusiveRefCnt<RegularFiles>(options.unsaved))) {
  if (openMainFile(options, *clang, diagnostics))
    preprocess(options, *this, diagnostics);
  matchBrackets();
}

Source::~Source() = default;

std::optional<Token> Source::asSpelled(uint32_t token) const {
  Token spelled = tokens[token];
  auto [id, offset] = clang->sources.getDecomposedSpellingLoc(
      clang::SourceLocation::getFromRawEncoding(spelled.location));
  auto file = clang->indices.find(id);
  if (file == clang->indices.end() ||
      !files[file->second].text.substr(offset).starts_with(spelled.text))
    return {};
  spelled.file = file->second;
  spelled.begin = offset;
  spelled.end = offset + spelled.text.size();
  return spelled;
}

std::string Source::lineDirective(uint32_t location) const {
  clang::PresumedLoc place =
      clang->sources.getPresumedLoc(clang::SourceLocation::getFromRawEncoding(location));
  return cat("#line ", place.getLine(), ' ', stringLiteral(place.getFilename()), '\n');
}

void Source::recordPositions(ir::Module &module) const {
  llvm::StringMap<uint32_t> indices;
  module.positions.resize(tokens.size());
  for (uint32_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i].kind == Token::Kind::End)
      continue;
    clang::PresumedLoc place = clang->sources.getPresumedLoc(
        clang->sources.getFileLoc(clang::SourceLocation::getFromRawEncoding(tokens[i].location)));
    auto [entry, added] = indices.try_emplace(place.getFilename(), module.files.size());
    if (added)
      module.files.emplace_back(place.getFilename());
    module.positions[i] = {entry->second, place.getLine(), place.getColumn()};
  }
}

} // namespace brcc
