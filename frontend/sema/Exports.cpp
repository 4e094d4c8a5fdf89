// What host code gets of each kernel, and how its calls choose among instances.
#include "frontend/sema/Analyzer.h"

namespace brcc {

using ir::Role;

bool isHostType(const ir::Type &type) {
  return !type.contains(ir::Scalar::Bool) && !type.isArray() &&
         !(type.record && type.record->hostName.empty()) &&
         !(isScopedEnum(type) && type.nominal->hostName.empty());
}

/// The parameters whose types mention this one of the template's.
std::vector<size_t> Analyzer::parametersWith(const syntax::Function &function,
                                             size_t number) const {
  std::vector<size_t> found;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    Range type = function.parameters[i].specifiers.range;
    for (uint32_t token = type.first; token <= type.last; ++token)
      if (numberOf(source, function.templateParameters, token) == number &&
          (found.empty() || found.back() != i))
        found.push_back(i);
  }
  return found;
}

void Analyzer::describeTemplate(const Callable &kernel, ir::HostKernel &host) {
  const syntax::Function &tree = *syntaxOf(kernel);
  if (source.spelling(tree.specifiers.range).ends_with("void"))
    host.arities.insert(declaredParameters(tree).size());
  if (!host.templateParameters.empty())
    return;
  for (size_t number = 0; number < tree.templateParameters.size(); ++number) {
    const syntax::TemplateParameter &parameter = tree.templateParameters[number];
    ir::HostKernel::TemplateParameter &described = host.templateParameters.emplace_back(
        std::string(text(parameter.name)), parameter.type == nullptr);
    described.fallback =
        parameter.fallback.present() ? source.spelling(parameter.fallback.range) : described.name;
    for (size_t i : parametersWith(tree, number))
      if (const syntax::Path *path = tree.parameters[i].specifiers.path.get(); !path)
        described.examples.push_back(i);
      else if (path->parts.back().arguments.size() == 1)
        described.holders.push_back(i);
  }
}

void Analyzer::describeInstance(const Instance &instance, const ir::Function &function,
                                bool isOverloaded, ir::HostKernel::Instance &offered) {
  const syntax::Function &tree = *syntaxOf(*instance.callable);
  offered.clues.assign(arityOf(function), {isOverloaded});
  for (size_t number = 0; number < instance.arguments.size(); ++number) {
    const TemplateArgument &argument = instance.arguments[number];
    std::vector<size_t> users = parametersWith(tree, number);
    bool isInStream = std::ranges::any_of(
        users, [&](size_t i) { return function.parameters[i]->role != Role::Constant; });
    for (size_t i : users) {
      offered.clues[i].decides = true;
      if (!isInStream)
        offered.clues[i].deduces = number;
    }
    bool isImplied = !users.empty();
    if (!isImplied && tree.templateParameters[number].fallback.present())
      errorsOf([&] {
        std::vector<std::optional<TemplateArgument>> others(instance.arguments.begin(),
                                                            instance.arguments.end());
        others[number].reset();
        const Environment *usual = bindArguments(tree.templateParameters, others, file, tree.name);
        isImplied = usual && usual->arguments[number] == argument;
      });
    offered.arguments.push_back({hostSpellingOf(argument), !argument.value, isImplied});
  }
}

void Analyzer::addOrigins(const ir::Type &type, std::set<uint32_t> &origins) {
  auto origin =
      analysis.origins.find(type.record ? static_cast<const void *>(type.record) : type.nominal);
  if (origin != analysis.origins.end())
    origins.insert(origin->second);
  if (const Class *owner = classOf(type.base()))
    for (const TemplateArgument &each : owner->scope.outer->arguments)
      addOrigins(each.type, origins);
}

void Analyzer::offer(Instance &declared, KernelInfo &info) {
  Instance &instance = definitionOf(declared) ? *definitionOf(declared) : declared;
  if (std::exchange(instance.isOffered, true))
    return;
  const ir::Function &function = *instance.variants[0].function;
  Callable &callable = *declared.callable;
  if (callable.isDefined)
    analysis.functions.push_back(&function);
  if (info.host.isLone)
    info.function = &function;
  if (!callable.isTemplate)
    callable.reportIfUncalled = instance.reportNoLaunch;
  auto isPlainValue = [](const ir::Variable *each) {
    return !each->isHidden() && !each->isIndexed() &&
           (each->role == Role::Constant || each->role == Role::Output ||
            each->role == Role::Input) &&
           (each->type == ir::Scalar::Bool || isHostType(each->type));
  };
  bool isLaunch = instance.notLaunchable.empty();
  bool isCall = !function.result.isVoid() && callable.isDefined && instance.variants[0].isSound &&
                callable.head && !callable.head->isOperator && !function.effects.reports &&
                (function.result == ir::Scalar::Bool || isHostType(function.result)) &&
                std::ranges::all_of(function.parameters, isPlainValue);
  if (info.host.launches.empty())
    info.notLaunchable = !function.result.isVoid() && !isCall ? phraseText(phrase::RunsOnlyOnDevice)
                                                              : instance.notLaunchable;
  if (!isLaunch && !isCall)
    return;
  ir::HostKernel::Instance offered{&function, isLaunch ? module.kernels.size() : callCount++};
  describeInstance(declared, function, kernelsFor(callable).size() > 1, offered);
  if (std::ranges::any_of(offered.arguments, &std::string::empty,
                          &ir::HostKernel::TemplateArgument::text))
    return;
  std::set<uint32_t> &origins = isLaunch ? analysis.launchedTypes : info.calledTypes;
  std::vector<std::string> types;
  for (const ir::Variable *each : std::span(function.parameters).first(arityOf(function))) {
    types.push_back(typeText(each->type) + (each->role == Role::Constant ? "" : "<>"));
    if (callable.isDefined && (each->type.record || isScopedEnum(each->type)))
      addOrigins(each->type, origins);
  }
  addOrigins(function.result, origins);
  for (const TemplateArgument &each : declared.arguments)
    addOrigins(each.type, origins);
  offered.description = cat(function.name, '(', join(types), ')');
  if (isLaunch)
    info.host.arities.insert(arityOf(function));
  if (instance.kernel)
    module.kernels.push_back(*instance.kernel);
  (isLaunch ? info.host.launches : info.host.calls).push_back(std::move(offered));
}

} // namespace brcc
