// Templates' arguments, and their instances. An instance is its declaration analysed again, in an
// environment that binds the parameters.
#include "frontend/sema/Analyzer.h"

namespace brcc {

using ir::Type;
using Given = std::vector<std::optional<TemplateArgument>>;
using Kind = syntax::Expression::Kind;

namespace {

std::string numberIn(const TemplateArgument &argument) {
  if (argument.type.scalar == ir::Scalar::Bool)
    return *argument.value != 0 ? "true" : "false";
  return argument.type.scalar == ir::Scalar::ULong && *argument.value < 0
             ? cat(static_cast<uint64_t>(*argument.value), 'u')
             : cat(*argument.value);
}

} // namespace

std::string spellingOf(const TemplateArguments &arguments) {
  std::vector<std::string> texts;
  texts.reserve(arguments.size());
  for (const TemplateArgument &each : arguments)
    texts.push_back(!each.value         ? typeText(each.type)
                    : each.type.nominal ? cat(typeText(each.type), '(', numberIn(each), ')')
                                        : numberIn(each));
  return arguments.empty() ? "" : cat('<', join(texts), '>');
}

std::string hostSpellingOf(const TemplateArgument &argument) {
  const Type &type = argument.type;
  std::string name = type.record    ? type.record->hostName
                     : type.nominal ? type.nominal->hostName
                                    : type.base().name();
  if (name.empty())
    return "";
  if (argument.value)
    return type.nominal ? cat("static_cast<", name, ">(", numberIn(argument), ')')
                        : numberIn(argument);
  return name + type.name().substr(type.base().name().size());
}

std::string hostSpellingOf(const TemplateArguments &arguments) {
  std::vector<std::string> texts;
  for (const TemplateArgument &each : arguments)
    if (texts.emplace_back(hostSpellingOf(each)).empty())
      return "";
  return cat('<', join(texts), '>');
}

std::string keyOf(const TemplateArguments &arguments) {
  std::string key = spellingOf(arguments);
  for (const TemplateArgument &each : arguments)
    key += cat(' ', reinterpret_cast<uintptr_t>(each.type.record), ' ',
               reinterpret_cast<uintptr_t>(each.type.nominal), ' ', ir::nameOf(each.type.scalar));
  return key;
}

std::optional<size_t> numberOf(const Source &source,
                               const std::vector<syntax::TemplateParameter> &parameters,
                               uint32_t name) {
  for (size_t i = 0; i < parameters.size(); ++i)
    if (parameters[i].name != 0 && source[parameters[i].name] == source[name].text)
      return i;
  return {};
}

Environment &Analyzer::environmentIn(Environment &outer) {
  return environments.emplace_back(&outer, outer.isTemplated);
}

std::optional<TemplateArgument> Analyzer::templateArgument(const Expression &expression) {
  std::optional<Type> type;
  if (expression.kind == Kind::TypeName) {
    checkQualifiers(*expression.type, DeclarationSite::Cast);
    type = typeOf(*expression.type);
  } else if (expression.kind == Kind::Name && expression.path) {
    if (Symbol symbol = named(*expression.path); symbol.isType())
      type = symbol.type;
  } else if (expression.kind == Kind::Name) {
    if (const Symbol *symbol = lookup(expression.token); !symbol || symbol->isType())
      if (symbol || !systemConstant(expression.token))
        type = namedType(expression.token, 0);
  }
  if (type)
    return type->isError() ? std::nullopt : std::optional(TemplateArgument{*type});
  std::optional<ir::Expr> number = integerLiteral(expression, phrase::ATemplateArgument);
  return number ? std::optional(TemplateArgument{number->type, number->integer}) : std::nullopt;
}

std::optional<Given> Analyzer::givenArguments(const syntax::Path::Part *part, size_t parameters) {
  Given given(parameters);
  if (part && part->arguments.size() > parameters) {
    report(diag::TemplateArguments, part->arguments[parameters].range)
        << text(part->name) << phraseText(phrase::TakesArguments, parameters);
    return {};
  }
  for (size_t i = 0; part && i < part->arguments.size(); ++i)
    if (given[i] = templateArgument(part->arguments[i]); !given[i])
      return {};
  return given;
}

Environment *Analyzer::bindArguments(const std::vector<syntax::TemplateParameter> &parameters,
                                     Given arguments, Environment &outer, uint32_t use) {
  if (templateDepth >= limits::templateDepth) {
    report(diag::Limit, at(use)) << phrase::TemplateDepth << limits::templateDepth;
    return nullptr;
  }
  Environment own{&outer, true};
  Within scope(*this, &own);
  auto bindNext = [&](const syntax::TemplateParameter &parameter,
                      std::optional<TemplateArgument> argument) {
    std::string_view name = parameter.name != 0 ? text(parameter.name) : "";
    if (!argument && !parameter.fallback.present())
      report(diag::TemplateArguments, at(use))
          << text(use) << phraseText(phrase::LacksArgument, name);
    else if (!argument)
      argument = templateArgument(parameter.fallback);
    if (!argument)
      return false;
    Type type =
        parameter.type && !isAuto(*parameter.type) ? typeOf(*parameter.type) : argument->type;
    if (type.isError())
      return false;
    if ((parameter.type != nullptr) != argument->value.has_value() ||
        (parameter.type &&
         (!type.isScalar() || !ir::isInteger(type.scalar) ||
          isScopedEnum(type) != isScopedEnum(argument->type) ||
          ir::integer(type.scalar, *argument->value).integer != *argument->value))) {
      report(diag::TemplateArguments, at(use))
          << text(use)
          << phraseText(phrase::NeedsForParameter,
                        parameter.type ? phraseText(phrase::AConstantOf, type)
                                       : phraseText(phrase::AType),
                        name);
      return false;
    }
    Symbol symbol{.type = argument->type = type, .token = parameter.name};
    if (argument->value)
      symbol.variable =
          &module.add(ir::Variable{.name = std::string(name),
                                   .type = type,
                                   .role = ir::Role::Table,
                                   .range = at(parameter.name),
                                   .writable = false,
                                   .value = ir::integer(type.scalar, *argument->value)});
    own.names[name] = std::move(symbol);
    own.arguments.push_back(std::move(*argument));
    return true;
  };
  ++templateDepth;
  size_t bound = 0;
  while (bound < parameters.size() && bindNext(parameters[bound], std::move(arguments[bound])))
    ++bound;
  --templateDepth;
  return bound == parameters.size() ? &environments.emplace_back(std::move(own)) : nullptr;
}

bool Analyzer::countInstance(const TemplateArguments &arguments, uint32_t use) {
  bool isMany = ++instanceCount > limits::instances;
  if (!isMany && spellingOf(arguments).size() <= limits::instanceName)
    return true;
  // Even where a failure would only rule out a candidate, this one counts.
  auto reportLimit = [&] {
    report(diag::Limit, at(use)) << (isMany ? phrase::InstanceCount : phrase::InstanceName)
                                 << (isMany ? limits::instances : limits::instanceName);
  };
  diagnostics.directly(reportLimit);
  reportLimit();
  return false;
}

std::pair<ir::Range, Environment *> Analyzer::specialisationOf(const DeclaredName &pattern,
                                                               Environment &primary, uint32_t use) {
  const TemplateArguments &arguments = primary.arguments;
  Environment &home = *primary.outer;
  std::string_view name = text(pattern.token);
  std::pair<Range, Environment *> best{pattern.range, &primary};
  if (home.outer)
    return best;
  Namespaces::Id space = outline.namespaces.at(pattern.token);
  // Its first declaration need not be its definition.
  for (const DeclaredName &other : outline.candidates.at(name))
    if (other.space == space && other.isTemplate && other.isTag && source[other.token + 1] != ";")
      if (const auto &parsed = declarationAt(other.range, home);
          other.token != pattern.token && parsed.tree &&
          parsed.tree->templateParameters.size() == arguments.size())
        best = {other.range, bindArguments(parsed.tree->templateParameters,
                                           {arguments.begin(), arguments.end()}, home, use)};
  auto others = outline.completions.find(name);
  std::optional<unsigned> most;
  for (const DeclaredName &other :
       others == outline.completions.end() ? std::span<const DeclaredName>() : others->second) {
    if (other.kind != DeclaredName::Kind::Type || other.space != space)
      continue;
    const Parsed<syntax::Declaration> &parsed = declarationAt(other.range, home);
    if (!parsed.tree) {
      reportUnreadable(parsed, use);
      return {};
    }
    const syntax::Declaration &tree = *parsed.tree;
    const syntax::Path *path = !tree.specifiers.tagged.empty()
                                   ? tree.specifiers.tagged[0].path.get()
                               : tree.declarators.empty() ? nullptr
                                                          : tree.declarators[0].path.get();
    if (!path || path->parts.back().arguments.size() > arguments.size())
      continue;
    const std::vector<Expression> &shapes = path->parts.back().arguments;
    Deduction deduction{tree.templateParameters, Given(tree.templateParameters.size())};
    Environment *bound = nullptr;
    diagnostics.withheld([&] {
      Within scope(*this, &home);
      for (size_t i = 0; i < shapes.size(); ++i)
        deduce(deduction, shapes[i], arguments[i]);
      scope.environment = bindArguments(tree.templateParameters, deduction.found, home, use);
      if (!scope.environment)
        return;
      std::optional<Given> given = givenArguments(&path->parts.back(), arguments.size());
      const Environment *spelled =
          given ? bindArguments(declarationAt(pattern.range, home).tree->templateParameters, *given,
                                home, use)
                : nullptr;
      bound = spelled && spelled->arguments == arguments ? scope.environment : nullptr;
    });
    if (bound && deduction.constraints >= most) {
      most = deduction.constraints;
      best = {other.range, bound};
    }
  }
  return best;
}

Symbol Analyzer::instantiate(const DeclaredName &pattern, Environment &home,
                             const syntax::Path::Part &part) {
  uint32_t use = part.name;
  const Parsed<syntax::Declaration> &parsed = declarationAt(pattern.range, home);
  if (!parsed.tree) {
    reportUnreadable(parsed, use);
    return {};
  }
  const auto &parameters = parsed.tree->templateParameters;
  std::optional<Given> given = givenArguments(&part, parameters.size());
  Environment *primary = given ? bindArguments(parameters, std::move(*given), home, use) : nullptr;
  if (!primary)
    return {};
  std::string key = cat(pattern.token, keyOf(primary->arguments));
  ++templateDepth;
  if (!home.instances.contains(key) && countInstance(primary->arguments, use))
    if (auto [range, chosen] = specialisationOf(pattern, *primary, use); chosen) {
      chosen->pattern = &pattern;
      chosen->declaration = range;
      chosen->arguments = TemplateArguments(primary->arguments);
      home.instances[key] = chosen;
    }
  Environment *instance = home.instances.contains(key) ? home.instances[key] : nullptr;
  bool isDefined = instance && source[instance->declaration.last - 1] != text(use);
  // A struct may name itself before it is complete, as the type of a method's parameter.
  if (isDefined && (!instance->names.contains(text(use)) ||
                    instance->resolved[instance->declaration.first].isDone))
    resolve(instance->declaration, *instance, use);
  else if (instance && !isDefined)
    report(diag::TemplateArguments, at(use))
        << text(use) << phraseText(phrase::NotDefinedFor, spellingOf(instance->arguments));
  --templateDepth;
  return instance && instance->names.contains(text(use)) ? instance->names[text(use)] : Symbol();
}

Instance *Analyzer::instanceOf(Callable &callable, Given arguments, uint32_t use) {
  Environment *environment = callable.environment;
  if (callable.isTemplate) {
    environment = bindArguments(syntaxOf(callable)->templateParameters, std::move(arguments),
                                *callable.environment, use);
    if (!environment)
      return nullptr;
  }
  TemplateArguments bound = callable.isTemplate ? environment->arguments : TemplateArguments();
  std::string key = keyOf(bound);
  if (callable.isTemplate && !callable.instances.contains(key) && !countInstance(bound, use))
    return nullptr;
  return &callable.instances.try_emplace(key, &callable, environment, std::move(bound))
              .first->second;
}

} // namespace brcc
