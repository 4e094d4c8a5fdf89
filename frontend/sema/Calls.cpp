// What the name in a call means: a function, a type, an object or something built in.
#include "frontend/sema/Analyzer.h"
#include "frontend/syntax/SyntaxRepairs.h"

namespace brcc {

using ir::Type;
using Kind = syntax::Expression::Kind;

namespace {

bool isKernel(const DeclaredName *name) { return name->kind == DeclaredName::Kind::Kernel; }

} // namespace

Analyzer::CallSite Analyzer::siteOf(const Expression &call) {
  const syntax::Path::Part *part = call.path ? &call.path->parts.back() : nullptr;
  return {call.token, call.range, part && part->hasArguments ? part : nullptr};
}

const Analyzer::Builtin *Analyzer::builtinNamed(std::string_view name) {
  auto found = std::ranges::find(builtins(), name, &Builtin::name);
  return found == builtins().end() ? nullptr : &*found;
}

Value Analyzer::call(const Expression &expression) {
  if (expression.path && expression.path->isQualified())
    return qualifiedCall(expression);
  uint32_t token = expression.token;
  std::string_view name = text(token);
  const Symbol *symbol = lookupNear(token);
  if (!symbol)
    symbol = lookupNear(token, true);
  // A constant in another namespace does not hide a function.
  bool mayBeFunction =
      outline.functions.contains(name) || intrinsicNamed(name) || builtinNamed(name);
  const DeclaredName *global = symbol ? nullptr : outline.find(name, token, false);
  if (!symbol && (!mayBeFunction || (global && global->kind == DeclaredName::Kind::Type &&
                                     outline.findFunctions(name, token, token).empty())))
    symbol = lookup(token);
  if (symbol)
    return callOf(*symbol, expression);
  if (name == "static_assert" && !outline.declares(name, DeclaredName::Kind::Kernel))
    return staticAssertion(expression);
  if (isTypeKeyword(name))
    return construct(typeNamed(token), expression, siteOf(expression));
  if (name != "printf" || outline.declares(name, DeclaredName::Kind::Kernel))
    if (std::optional<Value> result =
            callFunction(functionsNamed(name, token, operandsOf(expression)), expression))
      return std::move(*result);
  const DeclaredName *tag = outline.find(name, token, true);
  if (!tag || (!builtinType(name) && fitsBuiltIn(expression)) ||
      (builtinType(name) && context->isKernel))
    if (std::optional<Value> result = builtInCall(expression))
      return std::move(*result);
  if (const Symbol *type = lookup(token, true))
    return callOf(*type, expression);
  return unknownCall(expression);
}

Value Analyzer::qualifiedCall(const Expression &expression) {
  uint32_t token = expression.token;
  Qualifier within = qualifierOf(*expression.path);
  if (!within.standard.empty())
    return standardCall(expression, within.standard);
  if (within.failed())
    return skipArguments(expression);
  Callables candidates;
  if (within.space) {
    Outline::Found found = outline.findFunctionsIn(*within.space, text(token), token);
    // C++ sees only what is declared earlier. A kernel may also use what comes later in the file.
    auto isLater = [&](const DeclaredName *each) { return each->visibleFrom() > token; };
    if (!std::ranges::all_of(found, isLater))
      std::erase_if(found, [&](const DeclaredName *each) {
        return isLater(each) && !(context->isKernel && isKernel(each));
      });
    for (const DeclaredName *each : found)
      addCandidate(candidates, *each);
  }
  if (std::optional<Value> result = callFunction(candidates, expression))
    return std::move(*result);
  if (const Symbol *symbol = candidates.empty() ? lookupIn(within, token) : nullptr)
    return callOf(*symbol, expression);
  if (within.space == Namespaces::global)
    if (std::optional<Value> result = builtInCall(expression))
      return std::move(*result);
  reportNoMember(*expression.path, expression.path->parts.size() - 1);
  return skipArguments(expression);
}

Value Analyzer::callOf(const Symbol &found, const Expression &expression) {
  uint32_t token = expression.token;
  CallSite site = siteOf(expression);
  Symbol symbol = site.part ? instanceIfTemplate(found, *site.part) : found;
  if (symbol.owner && !symbol.field)
    return ownMethodCall(*symbol.owner, expression);
  if (!symbol.variable && !symbol.field)
    return construct(typeOf(symbol, token), expression, site);
  Value object = valueOf(symbol, token);
  object.expr.range = at(token);
  if (classOf(object.type()) && !(symbol.variable && symbol.variable->isIndexed()))
    return apply(fabricate(std::move(object)), expression, 0);
  if (!object.failed())
    (report(diag::NotCallable, at(token))
     << text(token)
     << (symbol.variable && symbol.variable->isIndexed() ? phrase::IndexedWithBrackets
                                                         : phrase::AVariable))
            .note(diag::DeclaredHere, at(symbol.token))
        << text(token);
  return skipArguments(expression);
}

/// A kernel's prototype stands for its definitions.
void Analyzer::addCandidate(Callables &candidates, const DeclaredName &name) {
  Callable &callable = callableOf(name);
  Callables meant{&callable};
  if (callable.isKernel && !callable.isDefined)
    if (Callables defined = kernelsFor(callable); !defined.empty())
      meant = std::move(defined);
  for (Callable *each : meant)
    if (std::ranges::count(candidates, each) == 0)
      candidates.push_back(each);
}

Analyzer::Callables Analyzer::functionsNamed(std::string_view key, uint32_t token,
                                             const Expressions &arguments) {
  Outline::Found found = outline.findFunctions(key, token, token);
  auto all = outline.functions.find(key);
  std::span<const DeclaredName> anywhere;
  if (all != outline.functions.end())
    anywhere = all->second;
  // A kernel may use what comes later in the file, and any kernel whose name is not in doubt.
  if (context->isKernel && !anywhere.empty()) {
    bool hadNone = found.empty();
    std::ranges::copy_if(outline.findFunctions(key, token, UINT32_MAX), std::back_inserter(found),
                         [&](const DeclaredName *each) { return hadNone || isKernel(each); });
    if (std::ranges::none_of(found, isKernel) && analysis.kernels.count(key) == 1)
      for (const DeclaredName &each : anywhere)
        if (isKernel(&each))
          found.push_back(&each);
  }
  Callables candidates;
  for (const DeclaredName *each : found)
    addCandidate(candidates, *each);

  // The namespaces of the arguments' types count too, and so do the structs' friends.
  std::vector<Type> pending;
  for (const Expression *argument : arguments)
    if (argument->kind != Kind::List && argument->kind != Kind::String)
      pending.push_back(prepare(*argument).type().base());
  bool seesLater = context->isKernel || context->environment->isTemplated;
  for (std::set<const void *> seen; !pending.empty();) {
    Type type = pending.back();
    pending.pop_back();
    auto origin =
        analysis.origins.find(type.record ? static_cast<const void *>(type.record) : type.nominal);
    if (origin == analysis.origins.end() || !seen.insert(origin->first).second)
      continue;
    const Namespaces &namespaces = outline.namespaces;
    for (const DeclaredName &each : anywhere)
      if ((seesLater || each.visibleFrom() < token) && each.visibleUntil == 0 &&
          namespaces.skipTransparent(each.space) ==
              namespaces.skipTransparent(namespaces.at(origin->second)))
        addCandidate(candidates, each);
    Class *owner = classOf(type);
    if (!owner)
      continue;
    if (auto friends = owner->friends.find(key); friends != owner->friends.end())
      std::ranges::copy(friends->second, std::back_inserter(candidates));
    for (const TemplateArgument &each : owner->scope.outer->arguments)
      pending.push_back(each.type.base());
  }
  return candidates;
}

/// Whether an intrinsic or a built-in function of this name could take these arguments.
bool Analyzer::fitsBuiltIn(const Expression &expression) {
  std::string_view name = text(expression.token);
  const Builtin *builtin = builtinNamed(name);
  const ir::Intrinsic *intrinsic = intrinsicNamed(name);
  size_t arity = builtin ? builtin->arity : intrinsic ? intrinsic->parameterNames().size() : 0;
  if (siteOf(expression).part ||
      (!builtinType(name) && ((!builtin && !intrinsic) || arity != expression.operands.size())))
    return false;
  return std::ranges::all_of(expression.operands, [&](const Expression &argument) {
    if (argument.kind == Kind::List || argument.kind == Kind::String)
      return false;
    const Value &given = prepare(argument);
    if (name == "push")
      return given.named && given.named->role == ir::Role::Vout;
    return given.type().isNumeric() && !isScopedEnum(given.type());
  });
}

/// Nothing if the call is for something built in, or if there is no candidate.
std::optional<Value> Analyzer::callFunction(const Callables &candidates,
                                            const Expression &expression) {
  if (candidates.empty())
    return {};
  CallSite site = siteOf(expression);
  Expressions arguments = operandsOf(expression);
  std::string_view name = text(expression.token);
  const Builtin *builtin = builtinNamed(name);
  bool fits = fitsBuiltIn(expression);
  auto isLone = [&](const Callables &some) {
    return some.size() == 1 && !some[0]->isTemplate && !site.part;
  };
  if (isLone(candidates) && !fits && !builtin)
    return invoke(*instanceOf(*candidates[0], {}, site.token), arguments, site);

  // Old programs have host functions with the names of their kernels, and each side means its own.
  Callables ownSide;
  std::ranges::copy_if(candidates, std::back_inserter(ownSide),
                       [&](const Callable *each) { return each->isKernel == context->isKernel; });
  Choice choice;
  if (ownSide.size() < candidates.size() && (!context->isKernel || isLone(ownSide)))
    choice = choose(ownSide, arguments, site);
  if (choice.best.empty())
    choice = choose(candidates, arguments, site);
  if (choice.best.empty() && !choice.failed && (fits || builtin))
    return {};
  if (choice.best.empty() && context->isKernel && isLone(ownSide))
    return invoke(*instanceOf(*ownSide[0], {}, site.token), arguments, site);
  if (!fits || choice.best.empty() || choice.chosen().callable->isKernel ||
      (builtin && builtin->givesWay))
    return invoke(choice, arguments, site);
  const Candidate &own = choice.chosen();
  if (context->isKernel && !expression.path) {
    (report(diag::HiddenFunction, at(site.token))
     << name << join(outline.namespaces.pathOf(own.callable->space), "::"))
            .note(diag::DeclaredHere, at(own.callable->name))
        << name;
    return {};
  }
  // In C++, the C library's overloads compete with those in the global namespace.
  bool losesToLibrary =
      isStandardFunction(name) && !isStandardChoice(name) &&
      (std::ranges::count(own.ranks, Rank::User) > 0 ||
       ((!own.isExact() || own.callable->isTemplate) &&
        outline.namespaces.skipTransparent(own.callable->space) == Namespaces::global));
  return losesToLibrary ? std::nullopt : std::optional(invoke(choice, arguments, site));
}

std::optional<Value> Analyzer::builtInCall(const Expression &expression) {
  uint32_t token = expression.token;
  std::string_view name = text(token);
  if (std::optional<Type> type = builtinType(name))
    return construct(*type, expression, siteOf(expression));
  bool isChoice = isStandardChoice(name) && (siteOf(expression).part || !context->isKernel) &&
                  std::ranges::none_of(expression.operands, [&](const Expression &argument) {
                    return argument.kind != Kind::List &&
                           (prepare(argument).type().isVector() ||
                            (!siteOf(expression).part &&
                             prepare(argument).type() != prepare(expression.operands[0]).type()));
                  });
  bool isOnlyStandard = isStandardFunction(name) && !intrinsicNamed(name);
  if ((isChoice || isOnlyStandard) && outline.usesStandard(name, token)) {
    syntax::Path::Part plain{token};
    return standardCall(expression, {expression.path ? &expression.path->parts.back() : &plain, 1});
  }
  if (std::optional<Value> result = builtinCall(expression))
    return result;
  return intrinsicNamed(name) ? std::optional(intrinsicCall(expression, false)) : std::nullopt;
}

Value Analyzer::unknownCall(const Expression &expression) {
  uint32_t token = expression.token;
  std::string_view name = text(token);
  if (std::optional<phrase> lack = lackOf(name)) {
    report(diag::OtherLanguage, at(token)) << *lack;
  } else if (auto other = outline.functions.find(name); other != outline.functions.end()) {
    (report(diag::HiddenName, at(token)) << name)
            .note(diag::DeclaredHere, at(other->second[0].token))
        << name;
  } else if (source[token].isOneOf("malloc", "calloc", "free", "rand", "memcpy", "memset", "exit",
                                   "puts", "fprintf", "streamRead", "streamWrite") ||
             (!context->isKernel && source.system(name).isFunction)) {
    report(diag::HostFunction, at(token)) << name << phrase::DoInHostCode;
    return {};
  } else if (context->poisoned.insert(name).second && !diagnostics.full()) {
    std::vector<std::string_view> candidates = builtinTypeNames();
    for (const ir::Intrinsic &each : ir::intrinsics())
      if (!each.isInternal)
        candidates.push_back(each.name);
    for (const Builtin &each : builtins())
      candidates.push_back(each.name);
    for (const auto &[known, declarations] : outline.functions)
      if (known != context->function.name && known != "main")
        candidates.push_back(known);
    suggest(report(diag::UnknownName, at(token)) << name, token, nearestSpelling(name, candidates));
  }
  return skipArguments(expression);
}

Value Analyzer::skipArguments(const Expression &call) {
  for (const Expression &argument : call.operands)
    if (argument.kind != Kind::String && argument.kind != Kind::List)
      expression(argument);
  return {};
}

bool Analyzer::checkArity(const Expression &call, size_t wanted, const std::string &signature) {
  if (call.operands.size() != wanted)
    (report(diag::WrongArity, call.range) << text(call.token) << wanted << call.operands.size())
            .note(diag::Signature, {})
        << signature;
  return call.operands.size() == wanted;
}

} // namespace brcc
