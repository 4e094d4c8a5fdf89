// Scopes. A declaration outside kernels is parsed only when one first uses a name of it.
#include "frontend/sema/Analyzer.h"
#include "frontend/syntax/Parse.h"
#include "frontend/syntax/SyntaxRepairs.h"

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

std::string describeSymbol(const Symbol &symbol, std::string_view name) {
  if (symbol.place)
    return cat(symbol.isConstView ? "const " : "", typeText(symbol.place->type), " &", name);
  return symbol.variable ? declarationOf(*symbol.variable) : typeText(symbol.type);
}

} // namespace

std::vector<Diagnostic> Analyzer::errorsOf(const std::function<void()> &work) {
  std::vector<Diagnostic> all = diagnostics.withheld(work);
  diagnostics.directly([&] {
    for (const Diagnostic &each : all)
      if (!each.isError())
        diagnostics.repeat(each);
  });
  std::erase_if(all, std::not_fn(&Diagnostic::isError));
  return all;
}

void Analyzer::openScope() { context->scopes.emplace_back(); }

void Analyzer::closeScope() {
  for (std::vector<Symbol> *meanings : context->scopes.back())
    meanings->pop_back();
  context->scopes.pop_back();
}

void Analyzer::bind(uint32_t token, Symbol symbol, bool isTag) {
  symbol.token = token;
  symbol.depth = context->scopes.size();
  recordUse(token, token, [&] { return describeSymbol(symbol, text(token)); });
  if (Environment &environment = *context->environment; context->scopes.empty()) {
    if (environment.outer)
      environment.names.insert_or_assign(text(token), symbol);
    // As in C, what a struct declares inside itself is known outside too.
    if (!environment.isTemplated) {
      globals.insert_or_assign(token, std::move(symbol));
      (isTag ? lastTags : lastGlobals)[text(token)] = token;
    }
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

const Symbol *Analyzer::lookupNear(uint32_t token, bool isTag) {
  auto &locals = isTag ? context->tags : context->names;
  if (auto local = locals.find(text(token)); local != locals.end() && !local->second.empty())
    return &local->second.back();
  if (auto tag = context->tags.find(text(token));
      tag != context->tags.end() && !tag->second.empty())
    return nullptr;
  for (Environment *around = context->environment; around->outer; around = around->outer)
    if (const Symbol *symbol = memberOf(*around, token); symbol && (!isTag || !symbol->owner))
      return symbol;
  return nullptr;
}

const Symbol *Analyzer::memberOf(Environment &environment, uint32_t token) {
  auto found = environment.names.find(text(token));
  if (found == environment.names.end())
    return nullptr;
  Symbol &symbol = found->second;
  if (!environment.owner || !environment.owner->members || symbol.owner ||
      (symbol.pending && symbol.pending->isTemplate))
    return &symbol;
  const std::vector<DeclaredName> &declared = environment.owner->members->names;
  if (auto name = std::ranges::find(declared, symbol.token, &DeclaredName::token);
      name != declared.end())
    resolve(name->range, environment, token);
  return symbol.pending ? &globals[0] : &symbol;
}

const Symbol *Analyzer::lookup(uint32_t token, bool isTag) {
  if (const Symbol *near = lookupNear(token, isTag))
    return near;
  if (const DeclaredName *found = outline.find(text(token), token, isTag))
    return atFileScope(*found, token);
  auto candidates = outline.candidates.find(text(token));
  if (candidates == outline.candidates.end() ||
      std::ranges::count(candidates->second, isTag, &DeclaredName::isTag) == 0) {
    // The outline does not see what a struct declares inside itself.
    const auto &last = isTag ? lastTags : lastGlobals;
    return last.contains(text(token)) && !outline.functions.contains(text(token))
               ? &globals[last.at(text(token))]
               : nullptr;
  }
  if (!isTag && outline.find(text(token), token, true))
    return nullptr;
  report(diag::AmbiguousName, at(token)) << text(token);
  return &globals[0];
}

const Symbol *Analyzer::atFileScope(const DeclaredName &name, uint32_t use) {
  if (name.kind == DeclaredName::Kind::Variable)
    return nullptr;
  if (name.isTemplate)
    return &(globals[name.token] = {.token = name.token, .pending = &name, .home = &file});
  if (!globals.contains(name.token) || file.resolved[name.range.first].isDone)
    resolve(name.range, file, use);
  // A name whose declaration failed has the error type.
  return globals.contains(name.token) ? &globals[name.token] : &globals[0];
}

std::optional<Value> Analyzer::systemConstant(uint32_t token) {
  if (auto constant = libraryConstants().find(text(token)); constant != libraryConstants().end())
    return constant->second;
  Range tokens = source.system(text(token)).constant;
  if (tokens.first == 0)
    return {};
  const Parsed<syntax::Declaration> &parsed = declarationAt(tokens, file);
  if (!parsed.diagnostics.empty())
    return {};
  return value(parsed.tree->declarators[0].initializer);
}

Excerpt Analyzer::excerptOf(Range range, const Environment &around) const {
  return {source, outline, range, [&around](std::string_view name) -> std::optional<NameKind> {
            for (const Environment *each = &around; each->outer; each = each->outer) {
              auto found = each->names.find(name);
              if (found == each->names.end())
                continue;
              const Symbol &symbol = found->second;
              if (symbol.pending)
                return NameKind{symbol.pending->kind == DeclaredName::Kind::Type,
                                symbol.pending->isTemplate};
              if (symbol.owner && !symbol.field)
                return NameKind{false, std::ranges::any_of(symbol.owner->methods.at(name),
                                                           &Callable::isTemplate)};
              // Inside a template, its own name may take other arguments.
              bool isOwnName = each->owner && symbol.type == each->owner->type &&
                               each->outer->pattern && symbol.token == each->owner->name;
              return NameKind{symbol.isType(), isOwnName};
            }
            return {};
          }};
}

const Parsed<syntax::Declaration> &Analyzer::declarationAt(Range range, const Environment &around) {
  auto [entry, isNew] = declarationTrees.try_emplace(range.first);
  Parsed<syntax::Declaration> &parsed = entry->second;
  if (Diagnostics own; isNew) {
    parsed.tree = parseDeclaration(excerptOf(range, around), own);
    parsed.diagnostics = own.sorted();
  }
  return parsed;
}

void Analyzer::reportUnreadable(const Parsed<syntax::Declaration> &parsed, uint32_t use) {
  Diagnostic &diagnostic = report(diag::HostDeclaration, at(use)) << text(use);
  if (!parsed.diagnostics.empty())
    diagnostic.notes.emplace_back(parsed.diagnostics[0]).severity = Severity::Note;
  // It parsed once a ';' was supplied.
  if (parsed.tree)
    diagnostic.fixes = diagnostic.notes[0].fixes;
}

void Analyzer::resolve(Range range, Environment &home, uint32_t use) {
  auto [entry, isNew] = home.resolved.try_emplace(range.first);
  Environment::Resolution &state = entry->second;
  if (!isNew && !state.isDone)
    return void(report(diag::CircularDefinition, at(use)) << text(use));
  const Parsed<syntax::Declaration> &parsed = declarationAt(range, home);
  bool isReadable = parsed.tree && parsed.diagnostics.empty();
  if (isNew && isReadable) {
    state.errors = errorsOf([&] {
      if (definitionDepth >= limits::definitionDepth)
        return void(report(diag::Limit, at(use))
                    << phrase::DeclarationChain << limits::definitionDepth);
      Within scope(*this, &home);
      ++definitionDepth;
      declaration(*parsed.tree);
      --definitionDepth;
    });
    if (!home.owner && (!home.outer || !home.outer->outer))
      analysis.declarations[range.first] = range;
  } else if (!isReadable && !state.isShown) {
    state.errors = errorsOf([&] { reportUnreadable(parsed, use); });
    state.isShown = !diagnostics.isWithholding();
  }
  state.isDone = true;
  for (const Diagnostic &error : state.errors)
    if (Diagnostic &again = diagnostics.repeat(error);
        home.pattern && again.notes.size() < limits::chainNotes)
      again.note(diag::InInstance, at(use)) << cat(text(use), spellingOf(home.arguments));
}

std::vector<std::string_view> Analyzer::visibleNames() const {
  std::vector<std::string_view> names;
  for (const auto &[name, meanings] : context->names)
    if (!meanings.empty() && meanings.back().variable)
      names.push_back(name);
  for (const auto &[name, declared] : outline.names)
    if (declared.kind == DeclaredName::Kind::Constant)
      names.push_back(name);
  for (const auto &[name, constant] : libraryConstants())
    names.push_back(name);
  return names;
}

void Analyzer::reportUnknown(uint32_t token) {
  // Each unknown name is reported once in a function.
  if (!context->poisoned.insert(text(token)).second || diagnostics.full())
    return;
  if (const DeclaredName *global = outline.find(text(token), token, false))
    (report(diag::HostGlobal, at(token)) << text(token)).note(diag::DeclaredHere, at(global->token))
        << text(token);
  else if (outline.names.contains(text(token)) || ir::findIntrinsic(text(token)) ||
           text(token) == "instance")
    report(diag::NotAValue, at(token)) << text(token) << phrase::AFunction;
  else if (builtinType(text(token)) || outline.tags.contains(text(token)))
    report(diag::NotAValue, at(token)) << text(token) << phrase::AType;
  else if (std::optional<phrase> lack = lackOf(text(token)))
    report(diag::OtherLanguage, at(token)) << *lack;
  else if (text(token) == "this" && context->object)
    report(diag::Pointer, at(token)) << phrase::UseThis;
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

Value Analyzer::valueOf(const Symbol &symbol, uint32_t token) {
  if (symbol.field) {
    if (!context->object || valueOf(*context->object, 0).type() != symbol.owner->type) {
      if (context->isUnevaluated)
        return ir::read(temporary(symbol.owner->type.record->fields[*symbol.field].type));
      report(diag::NeedsObject, at(token)) << text(token) << symbol.owner->type;
      return {};
    }
    Value part = valueOf(*context->object, 0);
    part.expr = ir::field(std::move(part.expr), *symbol.field);
    recordUse(token, symbol.token, [&] { return cat(typeText(part.type()), ' ', text(token)); });
    return part;
  }
  if (!symbol.variable) {
    if (symbol.pending)
      report(diag::TemplateArguments, at(token)) << text(token) << phrase::NeedsArguments;
    else if (symbol.owner || !symbol.type.isError())
      report(diag::NotAValue, at(token))
          << text(token) << (symbol.owner ? phrase::AFunction : phrase::AType);
    return {};
  }
  ir::Variable &variable = *symbol.variable;
  context->used.insert(&variable);
  if (token != 0)
    recordUse(token, symbol.token, [&] { return describeSymbol(symbol, text(token)); });
  bool isNumber = variable.role == ir::Role::Table && variable.type.isNumeric() && !symbol.place;
  Value result = symbol.place ? *symbol.place : isNumber ? *variable.value : ir::read(variable);
  if (isNumber)
    result.expr.type.nominal = variable.type.nominal;
  result.named = &variable;
  result.constView = symbol.isConstView ? symbol.token : 0;
  return result;
}

Value Analyzer::name(const Expression &expression) {
  if (expression.path)
    return valueOf(named(*expression.path), expression.token);
  if (const Symbol *symbol = lookup(expression.token))
    return valueOf(*symbol, expression.token);
  if (std::optional<Value> constant = systemConstant(expression.token))
    return std::move(*constant);
  reportUnknown(expression.token);
  return {};
}

} // namespace brcc
