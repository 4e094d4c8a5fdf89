// Chooses among the functions of one name, by C++'s rules.
#include "frontend/sema/Analyzer.h"

namespace brcc {

using ir::Scalar;
using ir::Type;
using Reference = Parameter::Reference;

namespace {

bool isSame(const Type &a, const Type &b) { return a == b && a.nominal == b.nominal; }

std::string typeTextOf(const Argument &argument) {
  if (argument.isList)
    return "{...}";
  std::string text = typeText(argument.type);
  for (unsigned i = argument.type.extents.size(); i < argument.rank; ++i)
    text += "[]";
  return text;
}

} // namespace

Argument Analyzer::argumentOf(const Expression &expression) {
  if (expression.kind == Expression::Kind::List)
    return {.syntax = &expression, .isList = true};
  const Value &value = prepare(expression);
  bool isStream = value.expr.op == ir::Op::Variable && value.expr.variable->isIndexed();
  bool isCharacter = expression.ungrouped().kind == Expression::Kind::Character && !value.failed();
  return {.syntax = &expression,
          .type = isCharacter ? Scalar::Char : readType(value.type()),
          .rank = isStream ? value.expr.variable->rank
                           : static_cast<unsigned>(value.type().extents.size()),
          .isPlace = value.named != nullptr || value.constView != 0,
          .isWritable = isWritable(value),
          .isLiteral = value.flexible};
}

Analyzer::Rank Analyzer::rankOfValue(const Argument &argument, const Type &type,
                                     bool isConversion) {
  const Type &from = argument.type;
  if (argument.isList && type.isNumeric())
    return argument.syntax->operands.size() > type.width ? Rank::None
           : type.isScalar()                             ? Rank::Conversion
                                                         : Rank::User;
  if (argument.isList)
    return Rank::User;
  if (argument.rank > 0)
    return Rank::None;
  if (isSame(from, type))
    return Rank::Exact;
  if (!from.isNumeric() || !type.isNumeric()) {
    bool converts =
        !isConversion && (conversionOf(from, type, false) ||
                          !choose(convertingConstructors(type, false), std::vector{argument},
                                  {.token = argument.syntax->range.first, .isConversion = true})
                               .best.empty());
    return converts ? Rank::User : Rank::None;
  }
  if (isScopedEnum(from) || isScopedEnum(type))
    return Rank::None;
  if (type.nominal || (from.width > 1 && from.width != type.width))
    return context->isKernel ? Rank::Brook : Rank::None;
  // Host code's vectors have constructors for these.
  if (type.isVector())
    return isConversion && !context->isKernel ? Rank::None : Rank::User;
  bool promotes = from.scalar == Scalar::Float ? type.scalar == Scalar::Double
                  : argument.isLiteral         ? type.scalar == Scalar::Float
                                               : type.scalar == promoted(from.scalar) ||
                                             (from.nominal && type.scalar == from.scalar);
  return promotes ? Rank::Promotion : Rank::Conversion;
}

Analyzer::Rank Analyzer::rankOf(const Argument &argument, const Parameter &parameter,
                                bool isConversion) {
  const ir::Variable &variable = parameter.variable;
  Type type = readType(variable.type);
  if (variable.isIndexed()) {
    const std::vector<uint32_t> &wanted = variable.declaredExtents, &given = argument.type.extents;
    // Without a reference, C++ ignores an array's first extent.
    size_t first = parameter.reference == Reference::None;
    bool fits = argument.rank == variable.rank && readType(argument.type.base()) == type &&
                (wanted.empty() || given.empty() ||
                 std::equal(wanted.begin() + first, wanted.end(), given.begin() + first));
    return !fits || (variable.writable && !argument.isWritable) ? Rank::None : Rank::Exact;
  }
  bool isOut = variable.isReference() && parameter.reference == Reference::None;
  if (isOut || parameter.reference == Reference::Mutable) {
    if (argument.isList || argument.rank > 0 || !argument.isWritable)
      return Rank::None;
    return isSame(argument.type, type)                              ? Rank::Exact
           : isOut && argument.type.isNumeric() && type.isNumeric() ? Rank::Brook
                                                                    : Rank::None;
  }
  if (parameter.reference == Reference::Temporary && argument.isPlace &&
      isSame(argument.type, type))
    return Rank::None;
  return rankOfValue(argument, type, isConversion);
}

/// Null if the arguments do not settle the template's own, and the candidate then says why.
Instance *Analyzer::instanceFor(Candidate &candidate, std::span<const Argument> arguments,
                                const TemplateArguments &given, uint32_t use) {
  Callable &callable = *candidate.callable;
  const syntax::Function &function = *syntaxOf(callable);
  const std::vector<syntax::TemplateParameter> &parameters = function.templateParameters;
  if (given.size() > parameters.size()) {
    candidate.obstacle = phraseText(phrase::TakesArguments, parameters.size());
    return nullptr;
  }
  Deduction deduction{parameters, {given.begin(), given.end()}, given.size()};
  deduction.found.resize(parameters.size());
  Instance *instance = nullptr;
  std::vector<Diagnostic> errors = errorsOf([&] {
    Within scope(*this, callable.environment);
    // A kernel's literal takes the precision of the other arguments.
    for (bool literals : {false, true})
      for (size_t i = 0; i < arguments.size() && callable.isTemplate; ++i)
        if (deduction.isWeak = literals; arguments[i].isLiteral == literals)
          deduceFromArgument(deduction, function.parameters[i], arguments[i]);
    if (!deduction.conflict)
      instance = instanceOf(callable, deduction.found, use);
  });
  candidate.constraints = deduction.constraints;
  if (deduction.conflict) {
    auto &[number, second] = *deduction.conflict;
    std::string one = spellingOf({*deduction.found[number]}), other = spellingOf({second});
    candidate.obstacle =
        phraseText(phrase::DeducesTwo, text(parameters[number].name), one.substr(1, one.size() - 2),
                   other.substr(1, other.size() - 2));
  } else if (!instance) {
    candidate.obstacle = phraseText(phrase::FailsWith, errors.empty() ? "" : errors[0].message());
    candidate.isObscure = std::ranges::any_of(errors, isObscurity);
    for (size_t i = parameters.size(); i-- > 0;)
      if (!deduction.found[i] && !parameters[i].fallback.present() && parameters[i].name != 0)
        candidate.obstacle = phraseText(phrase::CannotDeduce, text(parameters[i].name));
  }
  return instance;
}

Analyzer::Candidate Analyzer::weigh(Callable &callable, std::span<const Argument> arguments,
                                    const TemplateArguments &given, const CallSite &site) {
  Candidate candidate{&callable};
  const syntax::Function *function = syntaxOf(callable);
  if (!function) {
    const std::vector<Diagnostic> &why = parsed(callable).diagnostics;
    candidate.obstacle = phraseText(phrase::FailsWith, why.empty() ? "" : why[0].message());
    candidate.isObscure = callable.isTemplate;
    return candidate;
  }
  if (site.part && !callable.isTemplate) {
    candidate.obstacle = phraseText(phrase::IsNoTemplate);
    return candidate;
  }
  size_t objects = std::min<size_t>(site.hasObject || callable.takesObject, arguments.size());
  size_t most = declaredParameters(*function).size(), least = most,
         count = arguments.size() - objects;
  while (least > 0 && !function->parameters[least - 1].declarators.empty() &&
         function->parameters[least - 1].declarators[0].initializer.present())
    --least;
  if (count < least || count > most) {
    candidate.obstacle = phraseText(phrase::TakesValues, count < least ? least : most);
    return candidate;
  }
  Instance *instance = instanceFor(candidate, arguments.subspan(objects), given, site.token);
  if (!instance)
    return candidate;
  const Signature &signature = signatureOf(*instance);
  if (signature.isDisabled || signature.parameters.size() != most + callable.takesObject) {
    auto error = std::ranges::find_if(signature.diagnostics, &Diagnostic::isError);
    candidate.obstacle =
        phraseText(phrase::FailsWith, error == signature.diagnostics.end() ? "" : error->message());
    return candidate;
  }
  candidate.ranks.assign(arguments.size(), Rank::Exact);
  candidate.references.assign(arguments.size(), Reference::None);
  for (size_t i = objects - callable.takesObject, next = 0; i < arguments.size(); ++i) {
    const Parameter &parameter = signature.parameters[next++];
    const Argument &argument = arguments[i];
    Rank rank = rankOf(argument, parameter, site.isConversion);
    // Any method takes a temporary. Whether one may take a constant shows once it is analysed.
    if (i < objects)
      rank = argument.type != parameter.variable.type                         ? Rank::None
             : rank == Rank::None && argument.isPlace && !argument.isWritable ? Rank::Brook
                                                                              : Rank::Exact;
    if (rank == Rank::None) {
      candidate.obstacle =
          phraseText(phrase::CannotTake, typeTextOf(argument), declarationOf(parameter));
      return candidate;
    }
    candidate.ranks[i] = rank;
    bool isConstAnyway = argument.isPlace && !argument.isWritable;
    candidate.references[i] = isConstAnyway ? Reference::None : parameter.reference;
  }
  candidate.instance = instance;
  return candidate;
}

bool Analyzer::isBetter(const Candidate &a, const Candidate &b) {
  bool wins = false;
  for (size_t i = 0; i < a.ranks.size(); ++i) {
    auto order = a.ranks[i] <=> b.ranks[i];
    // Of two references, one that adds `const` is the worse.
    if (order == 0 && a.references[i] != Reference::None && b.references[i] != Reference::None)
      order = (a.references[i] == Reference::Const) <=> (b.references[i] == Reference::Const);
    if (order > 0)
      return false;
    wins |= order < 0;
  }
  if (wins || a.callable->isTemplate != b.callable->isTemplate)
    return wins || b.callable->isTemplate;
  if (a.constraints != b.constraints)
    return a.constraints > b.constraints;
  // Two declarations of one function. The first has the default arguments.
  return a.callable->name < b.callable->name && a.callable->space == b.callable->space &&
         !(a.callable->isDefined && b.callable->isDefined) &&
         haveOneSignature(*a.instance, *b.instance);
}

Analyzer::Choice Analyzer::choose(const Callables &callables,
                                  const std::vector<Argument> &arguments, const CallSite &site) {
  Choice choice{arguments};
  choice.failed = std::ranges::any_of(
      arguments, [](const Argument &each) { return !each.isList && each.type.isError(); });
  TemplateArguments given;
  if (auto spelled = givenArguments(site.part, site.part ? site.part->arguments.size() : 0))
    for (std::optional<TemplateArgument> &each : *spelled)
      given.push_back(std::move(*each));
  else
    choice.failed = true;
  if (choice.failed)
    return choice;
  std::vector<Candidate> &candidates = choice.candidates;
  for (Callable *callable : callables) {
    const Candidate &added = candidates.emplace_back(weigh(*callable, arguments, given, site));
    if (!added.instance ||
        std::ranges::any_of(choice.best, [&](size_t i) { return isBetter(candidates[i], added); }))
      continue;
    std::erase_if(choice.best, [&](size_t i) { return isBetter(added, candidates[i]); });
    choice.best.push_back(candidates.size() - 1);
  }
  return choice;
}

Analyzer::Choice Analyzer::choose(const Callables &callables, const Expressions &arguments,
                                  const CallSite &site) {
  std::vector<Argument> described;
  described.reserve(arguments.size());
  for (const Expression *each : arguments)
    described.push_back(argumentOf(*each));
  return choose(callables, described, site);
}

void Analyzer::reportChoice(const Choice &choice, const CallSite &site) {
  std::vector<std::string> types;
  for (const Argument &each : std::span(choice.arguments).subspan(site.hasObject))
    types.push_back(typeTextOf(each));
  std::string name = nameAt(choice.candidates[0].callable->name);
  Diagnostic &diagnostic =
      report(choice.best.empty() ? diag::NoOverload : diag::AmbiguousCall, site.range)
      << name << join(types);
  diagnostic.caret = site.token >= site.range.first ? site.token : 0;
  for (size_t i = 0; i < choice.candidates.size() && diagnostic.notes.size() < limits::chainNotes;
       ++i)
    if (const Candidate &each = choice.candidates[i];
        choice.best.empty() || each.isObscure || std::ranges::count(choice.best, i) > 0)
      diagnostic.note(diag::Candidate, at(each.callable->name))
          << (each.instance ? phraseText(phrase::Fits) : each.obstacle);
}

Value Analyzer::invoke(const Choice &choice, Expressions arguments, const CallSite &site) {
  if (choice.failed)
    return {};
  // The host compiler might prefer a template that brcc cannot read.
  if (choice.best.size() != 1 ||
      (std::ranges::any_of(choice.candidates, &Candidate::isObscure) &&
       (!choice.chosen().isExact() || choice.chosen().callable->isTemplate))) {
    reportChoice(choice, site);
    return {};
  }
  if (site.hasObject && !choice.chosen().callable->takesObject) {
    expression(*arguments[0]);
    arguments.erase(arguments.begin());
  }
  return invoke(*choice.chosen().instance, arguments, site);
}

} // namespace brcc
