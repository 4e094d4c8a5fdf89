// A function's declarations: their syntax, their signatures, and which of them has the body.
#include "frontend/sema/Analyzer.h"
#include "frontend/syntax/Parse.h"

namespace brcc {

using ir::Type;

bool isObscurity(const Diagnostic &error) {
  return error.id == diag::StandardName || error.id == diag::HostDeclaration ||
         error.id == diag::Limit;
}

std::string Analyzer::nameAt(uint32_t token) const {
  uint32_t end = token + 1;
  if (text(token) == "operator" && (source[end] != "(" || source[end + 1] == ")"))
    for (end = source.skip(end); !source[end].isOneOf("(", "", ";");)
      ++end;
  return source.spelling({token, end - 1});
}

Callable &Analyzer::callableOf(const DeclaredName &name) {
  auto [entry, isNew] = callables.try_emplace(name.token != 0 ? name.token : name.range.first);
  if (!isNew)
    return entry->second;
  bool isKernel = name.kind == DeclaredName::Kind::Kernel;
  std::optional<FunctionHead> head = readFunctionHead(source, name.range.first);
  return entry->second = {.range = head && !isKernel ? head->range : name.range,
                          .name = name.token,
                          .head = head,
                          .environment = &file,
                          .space = outline.namespaces.at(name.token),
                          .isKernel = isKernel,
                          .isDefined = head && head->body != 0,
                          .isTemplate = head && head->isTemplate()};
}

const Parsed<syntax::Function> &Analyzer::parsed(const Callable &callable) {
  auto [entry, isNew] = functionTrees.try_emplace(callable.range.first);
  Parsed<syntax::Function> &result = entry->second;
  auto parse = [&] {
    result.tree = parseFunction(excerptOf(callable.range, *callable.environment), diagnostics);
  };
  if (isNew && callable.isKernel)
    diagnostics.directly(parse);
  else if (isNew)
    result.diagnostics = diagnostics.withheld(parse);
  return result;
}

const syntax::Function *Analyzer::syntaxOf(const Callable &callable) {
  const std::optional<syntax::Function> &tree = parsed(callable).tree;
  return tree ? &*tree : nullptr;
}

std::span<const syntax::Declaration>
Analyzer::declaredParameters(const syntax::Function &function) const {
  bool isVoid =
      function.parameters.size() == 1 && source.spelling(function.parameters[0].range) == "void";
  return std::span(function.parameters).subspan(isVoid);
}

std::string Analyzer::nameOf(const Instance &instance) const {
  const Callable &callable = *instance.callable;
  std::vector<std::string> path;
  if (!callable.isKernel)
    path = outline.namespaces.pathOf(callable.space);
  if (callable.owner)
    path.push_back(callable.owner->type.name());
  path.push_back(nameAt(callable.name) + spellingOf(instance.arguments));
  return join(path, "::");
}

std::string Analyzer::describe(Instance &instance) {
  const Callable &callable = *instance.callable;
  const Signature &signature = signatureOf(instance);
  const ir::Function *function =
      instance.variants.empty() ? nullptr : instance.variants[0].function;
  if (callable.isKernel && function)
    return brcc::signatureOf(*function);
  std::vector<std::string> parameters;
  for (const Parameter &each : std::span(signature.parameters).subspan(callable.takesObject))
    parameters.push_back(declarationOf(each));
  const syntax::Function &tree = *syntaxOf(callable);
  return cat(tree.isConstructor ? ""
                                : typeText(signature.deducesResult && function ? function->result
                                                                               : signature.result) +
                                      (tree.reference != 0 ? " &" : " "),
             nameOf(instance), '(', join(parameters), tree.isConst ? ") const" : ")");
}

const Signature &Analyzer::signatureOf(Instance &instance) {
  if (instance.signature)
    return *instance.signature;
  // A signature that needs itself finds this one, which nothing can call.
  instance.signature = Signature{.result = {}, .isDisabled = true};
  const Callable &callable = *instance.callable;
  const syntax::Function *function = syntaxOf(callable);
  Signature signature;
  if (!function)
    return *(instance.signature = {.result = {}, .diagnostics = parsed(callable).diagnostics});
  signature.diagnostics = diagnostics.withheld([&] {
    Within scope(*this, instance.environment);
    scope.isKernel = callable.isKernel;
    scope.syntax = function;
    openScope();
    if (function->parameters.size() > limits::parameters)
      report(diag::Limit, at(function->name)) << phrase::ParameterCount << limits::parameters;
    if (callable.takesObject)
      signature.parameters.push_back(
          {{.name = "this",
            .type = callable.owner->type,
            .role = function->isConst ? ir::Role::Constant : ir::Role::Output,
            .range = at(function->name),
            .writable = !function->isConst},
           function->isConst ? Parameter::Reference::Const : Parameter::Reference::Mutable,
           function->isConst});
    bool hasAll = true;
    for (const syntax::Declaration &declared : declaredParameters(*function))
      if (std::optional<Parameter> next = parameter(declared))
        signature.parameters.push_back(std::move(*next));
      else
        hasAll = false;
    signature.isDisabled =
        !hasAll || std::ranges::any_of(signature.parameters, [](const Parameter &each) {
          return each.variable.type.isError();
        });
    if (callable.takesObject)
      scope.object = Symbol{&module.add(signature.parameters[0].variable)};
    std::vector<Diagnostic> errors = errorsOf([&] {
      if (!function->isConstructor)
        return resultType(*function, signature);
      bool isNamedAsOwner = callable.owner && text(function->name) == text(callable.owner->name);
      signature.result = isNamedAsOwner ? callable.owner->type : Type();
      if (!isNamedAsOwner)
        report(diag::MissingType, at(function->name)) << phrase::Function << text(function->name);
    });
    for (const Diagnostic &error : errors)
      diagnostics.repeat(error);
    signature.isDisabled |=
        callable.isTemplate && !errors.empty() && std::ranges::none_of(errors, isObscurity);
  });
  // A kernel's bools lie in streams, or come from the host.
  for (Parameter &each : signature.parameters)
    if (each.variable.isIndexed() ||
        (callable.isKernel && signature.result.isVoid() && !signature.deducesResult &&
         each.reference == Parameter::Reference::None))
      each.variable.type = storedType(each.variable.type);
  return *(instance.signature = std::move(signature));
}

void Analyzer::resultType(const syntax::Function &function, Signature &signature) {
  checkQualifiers(function.specifiers, DeclarationSite::Result);
  const syntax::Specifiers &specifiers =
      function.trailingResult ? *function.trailingResult : function.specifiers;
  Type &result = signature.result;
  if (function.pointer)
    report(diag::Pointer, at(function.pointer)) << phrase::ReturnValue;
  signature.returnsPlace = source[function.reference] == "&" && !qualifier(specifiers, "const");
  signature.deducesResult = isAuto(specifiers);
  if (signature.deducesResult)
    return;
  if (!specifiers.hasType()) {
    Diagnostic &diagnostic = report(diag::MissingVoid, at(function.name)) << text(function.name);
    bool returnsValue = false;
    for (uint32_t token = function.name; token < function.range.last; ++token)
      returnsValue |= source[token] == "return" && source[token + 1] != ";";
    if (returnsValue)
      result = {};
    else
      diagnostic << insertBefore(function.name, "void ");
    return;
  }
  result = typeOf(specifiers);
  if (result.isArray()) {
    report(diag::BadElement, specifiers.range) << phrase::AKernelResult << result;
    result = {};
  }
}

bool Analyzer::haveOneSignature(Instance &a, Instance &b) {
  bool isKernel = a.callable->isKernel;
  auto shape = [&](const Parameter &each) {
    const ir::Variable &variable = each.variable;
    return std::tuple(variable.role, variable.type, variable.rank, each.reference,
                      isKernel && !isScopedEnum(variable.type) ? nullptr : variable.type.nominal);
  };
  return std::ranges::equal(signatureOf(a).parameters, signatureOf(b).parameters, {}, shape, shape);
}

/// The other declaration as an instance, if it is a body for this one.
Instance *Analyzer::asDefinitionOf(Instance &declared, const DeclaredName &other) {
  const Callable &own = *declared.callable;
  Callable &found = callableOf(other);
  if (!found.isDefined || !found.head || found.isKernel != own.isKernel ||
      outline.namespaces.skipTransparent(found.space) !=
          outline.namespaces.skipTransparent(own.space))
    return nullptr;
  const FunctionHead &head = *found.head;
  // What stands between the namespaces and the function's own name.
  uint32_t first = head.path + (source[head.path] == "::");
  while (first < head.name && source[first + 1] == "::" &&
         !(own.owner && text(first) == text(own.owner->name)))
    first += 2;
  if (own.owner ? first >= head.name || text(first) != text(own.owner->name) : first != head.name)
    return nullptr;
  Callable &callable = memberFunctions.emplace_back(
      Callable{found.range, found.name, found.head, own.environment, own.space, own.owner,
               own.isKernel, true, false, own.takesObject});
  const syntax::Function *function = syntaxOf(callable);
  if (!function)
    return nullptr;
  const Environment *ofOwner = own.owner ? own.owner->scope.outer : nullptr;
  const TemplateArguments &arguments =
      ofOwner && ofOwner->pattern && !own.isTemplate ? ofOwner->arguments : declared.arguments;
  Instance *instance = nullptr;
  errorsOf([&] {
    Environment *environment = own.environment;
    Within scope(*this, environment);
    if (head.isSpecialisation()) {
      auto given = givenArguments(function->path ? &function->path->parts.back() : nullptr,
                                  arguments.size());
      std::string owner = source.spelling({first, head.name - 2}),
                  meant = own.owner ? own.owner->type.name() : "";
      std::erase(owner, ' '), std::erase(meant, ' ');
      if (!given || arguments.empty() || (own.owner && owner != meant))
        return;
      for (size_t i = 0; i < arguments.size(); ++i)
        if (auto &each = (*given)[i];
            each && (each->value ? each->value != arguments[i].value : *each != arguments[i]))
          return;
      (environment = &environmentIn(*environment))->isTemplated = true;
    } else if (function->templateParameters.size() != arguments.size()) {
      return;
    } else if (!arguments.empty()) {
      environment = bindArguments(function->templateParameters,
                                  {arguments.begin(), arguments.end()}, *environment, found.name);
    }
    if (environment)
      instance = &callable.instances.try_emplace("", &callable, environment, declared.arguments)
                      .first->second;
  });
  return instance && haveOneSignature(declared, *instance) ? instance : nullptr;
}

Instance *Analyzer::definitionOf(Instance &instance) {
  if (instance.definition)
    return *instance.definition;
  const Callable &callable = *instance.callable;
  Instance *found = callable.isDefined ? &instance : nullptr;
  if (!callable.head || (callable.isKernel && !callable.isTemplate) || !syntaxOf(callable))
    return *(instance.definition = found);
  bool isSpecialised = false;
  for (const Outline::Table *table : {&outline.completions, &outline.functions})
    if (auto others = table->find(callable.head->key); others != table->end())
      for (const DeclaredName &other : others->second) {
        bool specialises = source[other.range.first + 2] == ">";
        if (other.kind != DeclaredName::Kind::Type && !isSpecialised && (!found || specialises))
          if (Instance *body = asDefinitionOf(instance, other)) {
            found = body;
            isSpecialised = specialises;
          }
      }
  // A function has one body, whichever declaration leads to it.
  if (found && found != &instance && !isSpecialised && !callable.owner)
    for (const DeclaredName &other : outline.functions.contains(callable.head->key)
                                         ? std::span(outline.functions.at(callable.head->key))
                                         : std::span<const DeclaredName>())
      if (other.token == found->callable->name)
        found = instanceOf(callableOf(other),
                           {instance.arguments.begin(), instance.arguments.end()}, other.token);
  return *(instance.definition = found);
}

} // namespace brcc
