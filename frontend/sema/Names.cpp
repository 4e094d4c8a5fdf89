// Scopes. A file-scope declaration is parsed only when a kernel first uses one of its names.
#include "frontend/Limits.h"
#include "frontend/sema/Analyzer.h"
#include "frontend/syntax/Classify.h"
#include "frontend/syntax/Parse.h"

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>
#include <utility>

namespace brcc {
namespace {

using ir::Scalar;

/// What <limits.h>, <float.h> and <math.h> define, which kernels have even without those headers.
const std::map<std::string_view, Value> &libraryConstants() {
#define WHOLE(name, scalar) {#name, ir::integer(Scalar::scalar, static_cast<int64_t>(name))}
#define REAL(name, scalar) {#name, ir::real(Scalar::scalar, name)}
#define FLEXIBLE(name) {#name, Value(ir::real(Scalar::Double, name), true)}
  static const std::map<std::string_view, Value> constants = {
      WHOLE(true, Bool),
      WHOLE(false, Bool),
      WHOLE(CHAR_BIT, Int),
      WHOLE(SCHAR_MIN, Int),
      WHOLE(SCHAR_MAX, Int),
      WHOLE(UCHAR_MAX, Int),
      WHOLE(SHRT_MIN, Int),
      WHOLE(SHRT_MAX, Int),
      WHOLE(USHRT_MAX, Int),
      WHOLE(INT_MIN, Int),
      WHOLE(INT_MAX, Int),
      WHOLE(UINT_MAX, UInt),
      WHOLE(LONG_MIN, Long),
      WHOLE(LONG_MAX, Long),
      WHOLE(ULONG_MAX, ULong),
      WHOLE(LLONG_MIN, Long),
      WHOLE(LLONG_MAX, Long),
      WHOLE(ULLONG_MAX, ULong),
      WHOLE(INT32_MIN, Int),
      WHOLE(INT32_MAX, Int),
      WHOLE(UINT32_MAX, UInt),
      WHOLE(INT64_MIN, Long),
      WHOLE(INT64_MAX, Long),
      WHOLE(UINT64_MAX, ULong),
      {"CHAR_MIN", ir::integer(Scalar::Int, SCHAR_MIN)},
      {"CHAR_MAX", ir::integer(Scalar::Int, SCHAR_MAX)},
      REAL(FLT_MIN, Float),
      REAL(FLT_MAX, Float),
      REAL(FLT_EPSILON, Float),
      REAL(DBL_MIN, Double),
      REAL(DBL_MAX, Double),
      REAL(DBL_EPSILON, Double),
      REAL(INFINITY, Float),
      REAL(NAN, Float),
      REAL(HUGE_VALF, Float),
      FLEXIBLE(HUGE_VAL),
      FLEXIBLE(M_E),
      FLEXIBLE(M_LOG2E),
      FLEXIBLE(M_LOG10E),
      FLEXIBLE(M_LN2),
      FLEXIBLE(M_LN10),
      FLEXIBLE(M_PI),
      FLEXIBLE(M_PI_2),
      FLEXIBLE(M_PI_4),
      FLEXIBLE(M_1_PI),
      FLEXIBLE(M_2_PI),
      FLEXIBLE(M_2_SQRTPI),
      FLEXIBLE(M_SQRT2),
      FLEXIBLE(M_SQRT1_2)};
  return constants;
}

} // namespace

void Analyzer::openScope() { context->scopes.emplace_back(); }

void Analyzer::closeScope() {
  for (std::vector<Symbol> *meanings : context->scopes.back())
    meanings->pop_back();
  context->scopes.pop_back();
}

void Analyzer::bind(uint32_t token, Symbol symbol, bool isTag) {
  symbol.token = token;
  symbol.depth = context->scopes.size();
  recordUse(token, token,
            [&] { return symbol.variable ? declarationOf(*symbol.variable) : symbol.type.name(); });
  if (context->scopes.empty()) {
    globals.insert_or_assign(token, std::move(symbol));
    (isTag ? lastTags : lastGlobals)[text(token)] = token;
    return;
  }
  std::vector<Symbol> &meanings = (isTag ? context->tags : context->names)[text(token)];
  // `retrun x;` reads as a second declaration of x.
  if (!meanings.empty() && meanings.back().depth == symbol.depth &&
      !(symbol.variable && symbol.variable->type.isError()))
    (report(diag::Redefinition, at(token)) << text(token))
        .note(diag::EarlierHere, at(meanings.back().token));
  meanings.push_back(std::move(symbol));
  context->scopes.back().push_back(&meanings);
}

const Symbol *Analyzer::lookup(uint32_t token, bool isTag) {
  auto &locals = isTag ? context->tags : context->names;
  if (auto local = locals.find(text(token)); local != locals.end() && !local->second.empty())
    return &local->second.back();
  const FileScopeName *found = outline.find(text(token), token, isTag);
  if (!found) {
    auto candidates = outline.candidates.find(text(token));
    if (candidates != outline.candidates.end() &&
        std::ranges::count(candidates->second, isTag, &FileScopeName::isTag) > 0) {
      report(diag::AmbiguousName, at(token)) << text(token);
      return &globals[0];
    }
    // The outline does not see what a struct declares inside itself.
    const auto &last = isTag ? lastTags : lastGlobals;
    return last.contains(text(token)) ? &globals[last.at(text(token))] : nullptr;
  }
  if (found->kind == FileScopeName::Kind::Variable)
    return nullptr;
  if (!globals.contains(found->token))
    resolveAtFileScope(*found, token);
  // A name whose declaration failed has the error type.
  return &globals[found->token];
}

std::optional<Value> Analyzer::systemConstant(uint32_t token) {
  if (auto constant = libraryConstants().find(text(token)); constant != libraryConstants().end())
    return constant->second;
  Diagnostics ignored;
  Range tokens = source.system(text(token)).constant;
  auto parsed =
      tokens.first != 0 ? parseDeclaration(source, outline, tokens, ignored) : std::nullopt;
  if (!parsed || ignored.failed())
    return {};
  return value(parsed->declarators[0].initializer);
}

void Analyzer::resolveAtFileScope(const FileScopeName &name, uint32_t use) {
  auto [state, isNew] = resolved.try_emplace(name.range.first, false);
  if (!isNew) {
    if (!state->second)
      report(diag::CircularDefinition, at(use)) << text(use);
    return;
  }
  Diagnostics ignored;
  if (definitionDepth >= limits::definitionDepth) {
    report(diag::Limit, at(use)) << phrase::DeclarationChain << limits::definitionDepth;
  } else if (auto parsed = parseDeclaration(source, outline, name.range, ignored);
             !parsed || ignored.failed()) {
    Diagnostic &diagnostic = report(diag::HostDeclaration, at(use)) << text(use);
    if (ignored.failed())
      diagnostic.notes.emplace_back(ignored.sorted()[0]).severity = Severity::Note;
    // It parsed once a ';' was supplied.
    if (parsed)
      diagnostic.fixes = diagnostic.notes[0].fixes;
  } else {
    Context fileScope;
    Context *outer = std::exchange(context, &fileScope);
    ++definitionDepth;
    declaration(*parsed);
    --definitionDepth;
    context = outer;
    analysis.declarations[name.range.first] = name.range;
  }
  resolved[name.range.first] = true;
}

std::vector<std::string_view> Analyzer::visibleNames() const {
  std::vector<std::string_view> names;
  for (const auto &[name, meanings] : context->names)
    if (!meanings.empty() && meanings.back().variable)
      names.push_back(name);
  for (const auto &[name, declared] : outline.names)
    if (declared.kind == FileScopeName::Kind::Constant)
      names.push_back(name);
  for (const auto &[name, constant] : libraryConstants())
    names.push_back(name);
  return names;
}

void Analyzer::reportUnknown(uint32_t token) {
  // Each unknown name is reported once in a function.
  if (!context->poisoned.insert(text(token)).second || diagnostics.full())
    return;
  if (const FileScopeName *global = outline.find(text(token), token, false))
    (report(diag::HostGlobal, at(token)) << text(token)).note(diag::DeclaredHere, at(global->token))
        << text(token);
  else if (outline.names.contains(text(token)) || ir::findIntrinsic(text(token)) ||
           text(token) == "instance")
    report(diag::NotAValue, at(token)) << text(token) << phrase::AFunction;
  else if (builtinType(text(token)))
    report(diag::NotAValue, at(token)) << text(token) << phrase::AType;
  else if (source[token - 1].isOneOf(";", "{", "}", ")", ":", "else") && source[token + 1] == ";")
    suggest(report(diag::UnknownName, at(token)) << text(token), token,
            nearestSpelling(text(token), {"return", "break", "continue"}));
  else
    suggest(report(diag::UnknownName, at(token)) << text(token), token,
            nearestSpelling(text(token), visibleNames()));
}

void Analyzer::recordUse(uint32_t token, uint32_t declaration,
                         const std::function<std::string()> &describe) {
  if (options.recordUses)
    analysis.uses.push_back({token, declaration, describe()});
}

Value Analyzer::name(const Expression &expression) {
  const Symbol *symbol = lookup(expression.token);
  if (!symbol) {
    if (std::optional<Value> constant = systemConstant(expression.token))
      return std::move(*constant);
    reportUnknown(expression.token);
    return {};
  }
  if (!symbol->variable) {
    if (!symbol->type.isError())
      report(diag::NotAValue, expression.range) << text(expression.token) << phrase::AType;
    return {};
  }
  const ir::Variable &variable = *symbol->variable;
  context->used.insert(&variable);
  recordUse(expression.token, symbol->token, [&] { return declarationOf(variable); });
  if (variable.role == ir::Role::Table && variable.type.isNumeric())
    return *variable.value;
  return ir::read(variable);
}

} // namespace brcc
