#include "frontend/source/SystemHeaders.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace brcc {

namespace tok = clang::tok;
using Owner = SystemName::Owner;

bool isRuntimeHeader(llvm::StringRef path) {
  llvm::StringRef folder = llvm::sys::path::parent_path(path);
  return llvm::sys::path::filename(folder) == "brook" && llvm::sys::fs::exists(folder + "/abi.h");
}

void SystemHeaders::LexedFileChanged(clang::FileID id, LexedFileChangeReason reason,
                                     clang::SrcMgr::CharacteristicKind kind, clang::FileID other,
                                     clang::SourceLocation) {
  clang::FileID builtIn = preprocessor.getPredefinesFileID();
  if (reason == LexedFileChangeReason::ExitFile) {
    if (isInside())
      open.pop_back();
  } else if (id != builtIn && id != sources.getMainFileID()) {
    if (!isInside())
      isImplicit = other == builtIn;
    if (isRuntimeHeader(sources.getBufferName(sources.getLocForStartOfFile(id))))
      open.push_back(Owner::Runtime);
    else if (isInside() || clang::SrcMgr::isSystem(kind))
      open.push_back(isImplicit ? Owner::CLibrary : Owner::Included);
  }
  update();
}

void SystemHeaders::MacroDefined(const clang::Token &name, const clang::MacroDirective *directive) {
  auto [id, offset] = sources.getDecomposedLoc(name.getLocation());
  if (!isInside() && (id != preprocessor.getPredefinesFileID() || offset >= commandLine))
    return;
  auto *macro = const_cast<clang::MacroInfo *>(directive->getMacroInfo());
  owned.insert(macro);
  if (!isInside() || isImplicit)
    implicitMacros.insert(name.getIdentifierInfo());
  // The compiler's own names are reserved, apart from a few such as `linux`.
  if (!isInside() && name.getIdentifierInfo()->getName().starts_with('_'))
    return;
  hidden.push_back(macro);
  if (!shown)
    macro->DisableMacro();
}

void SystemHeaders::reveal(const clang::IdentifierInfo *name) {
  clang::MacroInfo *macro = preprocessor.getMacroInfo(name);
  auto isReserved = [](const clang::Token &token) {
    return token.getIdentifierInfo() && token.getIdentifierInfo()->getName().starts_with('_');
  };
  if (owns(macro) && macro->isFunctionLike() && llvm::none_of(macro->tokens(), isReserved) &&
      std::erase(hidden, macro) > 0 && !macro->isEnabled())
    macro->EnableMacro();
}

void SystemHeaders::watch(const clang::Token &token) {
  if (token.is(tok::eod)) {
    inDirective = false;
    return update();
  }
  const clang::IdentifierInfo *word =
      token.isAnnotation() || token.is(tok::raw_identifier) ? nullptr : token.getIdentifierInfo();
  if (isInside() || !word || !token.getLocation().isFileID() ||
      (word->getPPKeywordID() != tok::pp_if && word->getPPKeywordID() != tok::pp_include))
    return;
  auto [id, offset] = sources.getDecomposedLoc(token.getLocation());
  inDirective |= sources.getBufferData(id).take_front(offset).rtrim(" \t").ends_with('#');
  update();
}

// Clang reads an #elif while it skips, with no token before that to announce it.
void SystemHeaders::skipUnless(bool taken) {
  skipping = !taken;
  update();
}

void SystemHeaders::update() {
  bool wanted = isInside() || inDirective || skipping;
  if (std::exchange(shown, wanted) == wanted)
    return;
  for (clang::MacroInfo *macro : hidden)
    if (macro->isEnabled() != wanted)
      wanted ? macro->EnableMacro() : macro->DisableMacro();
}

void SystemHeaders::openBrace() {
  auto holds = [&](tok::TokenKind kind) {
    return llvm::find_if(statement, [&](const clang::Token &each) { return each.is(kind); });
  };
  Scope scope = scopes.back();
  auto space = holds(tok::kw_namespace);
  if (space != statement.end() && space + 1 != statement.end() && space[1].is(tok::identifier))
    scope = {Scope::Kind::Namespace, scope.space ? scope.space : space[1].getIdentifierInfo()};
  else if (holds(tok::kw_enum) != statement.end() && holds(tok::kw_class) == statement.end() &&
           scope.kind != Scope::Kind::Other)
    scope.kind = Scope::Kind::Enumeration;
  else if (space == statement.end() &&
           (statement.empty() || statement.back().isNot(tok::string_literal)))
    scope.kind = Scope::Kind::Other;
  scopes.push_back(scope);
}

// The last token of the statement is a name, and `next` shows whether this declares it.
void SystemHeaders::declare(const clang::Token &next) {
  const Scope &scope = scopes.back();
  SystemName &name = names[statement.back().getIdentifierInfo()];
  const clang::Token *before = statement.size() > 1 ? &statement.end()[-2] : nullptr;
  bool isTag =
      before && before->isOneOf(tok::kw_struct, tok::kw_class, tok::kw_union, tok::kw_enum);
  name.isFunction |= next.is(tok::l_paren);
  name.mayBeType |= isTag || next.is(tok::identifier);
  bool declares = isTag ? next.isOneOf(tok::l_brace, tok::colon)
                        : next.isOneOf(tok::l_paren, tok::semi, tok::comma, tok::equal,
                                       tok::l_square, tok::r_brace, tok::kw___attribute);
  // The runtime lifts names out of its namespace with `using brook::Stream`.
  if (declares && open.back() == Owner::Runtime && scope.kind != Scope::Kind::Other &&
      statement.size() == 4 && statement.front().is(tok::kw_using) && before->is(tok::coloncolon))
    name.globalOwners |= 1U << static_cast<unsigned>(Owner::Runtime);
  if (!declares || scope.kind == Scope::Kind::Other || parentheses > 0 ||
      (before && before->isOneOf(tok::coloncolon, tok::kw_typename, tok::kw_namespace, tok::equal)))
    return;
  bool isFunction = next.is(tok::l_paren);
  // In a template's arguments, a comma declares nothing.
  if (!isFunction && !isTag && next.is(tok::comma) && scope.kind != Scope::Kind::Enumeration &&
      llvm::any_of(statement, [](const clang::Token &each) { return each.is(tok::less); }))
    return;
  if (scope.space && open.back() != Owner::Runtime) {
    name.spaces.emplace(scope.space->getName(), isFunction);
  } else if (!scope.space) {
    name.globalOwners |= 1U << static_cast<unsigned>(open.back());
    name.isGlobalObject |= !isFunction && !isTag;
  }
}

void SystemHeaders::learn(const clang::Token &token) {
  if (!statement.empty() && statement.back().is(tok::identifier))
    declare(token);
  parentheses += token.is(tok::l_paren);
  parentheses -= token.is(tok::r_paren) && parentheses > 0;
  if (token.is(tok::l_brace))
    openBrace();
  if (token.is(tok::r_brace) && scopes.size() > 1)
    scopes.pop_back();
  if (token.isOneOf(tok::semi, tok::l_brace, tok::r_brace))
    statement.clear();
  else
    statement.push_back(token);
}

void SystemHeaders::noteUse(const clang::IdentifierInfo *name) {
  if (owns(preprocessor.getMacroInfo(name)))
    usedMacros.insert(name);
}

SystemName SystemHeaders::describe(const clang::IdentifierInfo *name) const {
  SystemName result = names.lookup(name);
  bool isDefined = owns(preprocessor.getMacroInfo(name));
  result.isMacro = isDefined || usedMacros.contains(name);
  result.isImplicitMacro = isDefined && implicitMacros.contains(name);
  return result;
}

bool SystemHeaders::expand(const clang::IdentifierInfo *name, std::vector<clang::Token> &tokens,
                           unsigned depth) const {
  constexpr unsigned deepest = 16, longest = 200;
  const clang::MacroInfo *macro = preprocessor.getMacroInfo(name);
  if (!owns(macro) || macro->isFunctionLike() || depth > deepest || tokens.size() > longest)
    return false;
  for (const clang::Token &token : macro->tokens())
    if (!token.getIdentifierInfo() || !expand(token.getIdentifierInfo(), tokens, depth + 1))
      tokens.push_back(token);
  return true;
}

std::vector<clang::Token> SystemHeaders::expansionOf(const clang::IdentifierInfo *name) const {
  std::vector<clang::Token> tokens;
  expand(name, tokens, 0);
  return tokens;
}

} // namespace brcc
