// A file's kernels: their declarations, their instances, and whether host code can launch them.
#include "frontend/sema/Analyzer.h"
#include "frontend/syntax/Parse.h"

namespace brcc {

using ir::Role;
using ir::Scalar;

void analyze(const Source &source, const Outline &outline, const LanguageOptions &options,
             Diagnostics &diagnostics, Analysis &analysis) {
  Analyzer(source, outline, options, diagnostics, analysis).run();
}

Analyzer::Analyzer(const Source &source, const Outline &outline, const LanguageOptions &options,
                   Diagnostics &diagnostics, Analysis &analysis)
    : source(source), outline(outline), options(options), diagnostics(diagnostics),
      analysis(analysis), module(analysis.module) {}

void Analyzer::run() {
  Within scope(*this, &file);
  Callables kernels;
  for (bool definitions : {true, false})
    for (const Outline::Kernel &kernel : outline.kernels)
      if (!kernel.asksForInstance && kernel.defined == definitions && !diagnostics.full())
        declareKernel(kernel);
  for (const Outline::Kernel &kernel : outline.kernels)
    if (analysis.kernelAt.contains(kernel.range.first))
      kernels.push_back(&callables.at(kernel.name != 0 ? kernel.name : kernel.range.first));
  auto infoOf = [&](const Callable *kernel) -> KernelInfo & {
    return *analysis.kernelAt.at(kernel->range.first);
  };
  std::erase_if(kernels, [&](const Callable *kernel) { return !syntaxOf(*kernel); });
  for (Callable *kernel : kernels) {
    if (options.recordTrees)
      analysis.trees.push_back(syntax::print(source, *syntaxOf(*kernel)));
    if (!kernel->isTemplate && !syntaxOf(*kernel)->path && !diagnostics.full())
      checkKernel(*kernel, infoOf(kernel));
  }
  for (const Outline::Kernel &kernel : outline.kernels)
    if (kernel.asksForInstance && !diagnostics.full())
      readRequest(kernel);
  for (Callable *kernel : kernels)
    if (const syntax::Path *path = syntaxOf(*kernel)->path.get(); path && !diagnostics.full())
      makeInstances(*path, kernel->range);
  for (Callable *kernel : kernels)
    if (kernel->isTemplate && kernel->isDefined && !diagnostics.full())
      makeUsualInstances(*kernel, infoOf(kernel));
  for (Callable *kernel : kernels)
    if (!kernel->isCalled && kernel->reportIfUncalled)
      kernel->reportIfUncalled();
}

/// The definitions of the kernels that share this one's name, or else their first prototype.
Analyzer::Callables Analyzer::kernelsFor(const Callable &kernel) {
  auto info = analysis.kernelAt.find(kernel.range.first);
  if (info == analysis.kernelAt.end())
    return {};
  Callables found = kernelGroups[info->second];
  if (!found.empty())
    found.erase(std::find_if(found.begin() + 1, found.end(),
                             [](const Callable *each) { return !each->isDefined; }),
                found.end());
  return found;
}

// Definitions come first, so that a prototype can find its own.
void Analyzer::declareKernel(const Outline::Kernel &kernel) {
  Callable &callable = callableOf({DeclaredName::Kind::Kernel, kernel.name, kernel.range});
  callable.isDefined = kernel.defined;
  const syntax::Function *tree = syntaxOf(callable);
  callable.isTemplate = tree && !tree->templateParameters.empty();
  std::string_view name = text(kernel.name);
  Namespaces::Id space = outline.namespaces.skipTransparent(callable.space);
  auto [first, end] = analysis.kernels.equal_range(name);
  auto known =
      std::find_if(first, end, [&](const auto &each) { return each.second.space == space; });
  if (known == end && !kernel.defined && std::distance(first, end) == 1 && first->second.defined)
    known = first;
  if (known == end)
    known = analysis.kernels.emplace(name, KernelInfo{.name = kernel.name,
                                                      .space = space,
                                                      .defined = kernel.defined,
                                                      .first = kernel.range.first});
  KernelInfo &info = known->second;
  analysis.kernelAt[kernel.range.first] = &info;
  info.isStatic |= tree && qualifier(tree->specifiers, "static");
  info.first = std::min(info.first, kernel.range.first);
  if (kernel.defined)
    info.last = std::max(info.last, kernel.range.first);
  if (callable.head && callable.head->isSpecialisation())
    return;
  Callables &group = kernelGroups[&info];
  group.push_back(&callable);
  info.host.isLone &= !callable.isTemplate && (!kernel.defined || group.size() == 1);
  const SystemName &system = source.system(name);
  bool isTaken = ir::isAlwaysTaken(name) || system.isMacro || system.isGlobalObject;
  info.host.name = cat(name, isTaken ? "_" : "");
  info.host.space = outline.namespaces.pathOf(space);
}

void Analyzer::checkKernel(Callable &kernel, KernelInfo &info) {
  Instance &instance = *instanceOf(kernel, {}, kernel.name);
  const Variant *variant = lowered(instance, {}, {});
  const ir::Function *function = variant ? variant->function : nullptr;
  if (!function)
    return;
  Callables others = kernelsFor(kernel);
  auto isSame = [&](Callable *other) {
    return !other->isTemplate && syntaxOf(*other) &&
           haveOneSignature(instance, *instanceOf(*other, {}, other->name));
  };
  auto same = std::ranges::find_if(others, isSame);
  if (same != others.end() && *same == &kernel)
    return offer(instance, info);
  if (kernel.isDefined && same != others.end()) {
    (report(diag::Redefinition, at(kernel.name)) << text(kernel.name))
        .note(diag::EarlierHere, at((*same)->name));
    return;
  }
  Callable &model = same != others.end() ? **same : *others[0];
  if (model.isTemplate || !syntaxOf(model))
    return;
  const Signature &signature = signatureOf(*instanceOf(model, {}, model.name));
  if (std::ranges::none_of(signature.diagnostics, &Diagnostic::isError) &&
      (same == others.end() || signature.result != signatureOf(instance).result))
    (report(diag::ConflictingPrototype, at(kernel.name)) << text(kernel.name))
            .note(diag::DeclaredHere, at(model.name))
        << text(kernel.name);
}

void Analyzer::readRequest(const Outline::Kernel &request) {
  std::optional<Expression> named =
      parseExpression(excerptOf({request.range.first + 2, request.range.last}, file), diagnostics);
  if (named && named->kind == Expression::Kind::Name && named->path &&
      named->path->parts.back().hasArguments)
    makeInstances(*named->path, request.range);
  else if (named)
    report(diag::BadRequest, named->range) << text(request.name) << phrase::NeedsArguments;
}

/// Makes the instance that a path names, of each template that can have one.
void Analyzer::makeInstances(const syntax::Path &path, Range request) {
  const syntax::Path::Part &part = path.parts.back();
  Qualifier within = qualifierOf(path);
  if (path.isQualified() && within.failed())
    return;
  Outline::Found found = within.space
                             ? outline.findFunctionsIn(*within.space, text(part.name), part.name)
                             : outline.findFunctions(text(part.name), part.name, part.name);
  Callables patterns;
  for (const DeclaredName *each : found)
    if (each->kind == DeclaredName::Kind::Kernel)
      addCandidate(patterns, *each);
  std::erase_if(patterns,
                [&](const Callable *each) { return !each->isTemplate || !each->isDefined; });
  if (patterns.empty()) {
    if (std::ranges::all_of(found,
                            [&](const DeclaredName *each) { return syntaxOf(callableOf(*each)); }))
      report(diag::BadRequest, at(part.name)) << text(part.name) << phrase::IsNoKernelTemplate;
    return;
  }
  std::vector<Diagnostic> errors;
  bool isMade = false;
  for (Callable *pattern : patterns) {
    Instance *instance = nullptr;
    errors = errorsOf([&] {
      if (auto given = givenArguments(&part, syntaxOf(*pattern)->templateParameters.size()))
        instance = instanceOf(*pattern, std::move(*given), part.name);
    });
    pattern->isRequested = true;
    if (!instance || (patterns.size() > 1 && signatureOf(*instance).isDisabled))
      continue;
    isMade = true;
    KernelInfo &info = *analysis.kernelAt.at(pattern->range.first);
    std::vector<std::string> here = outline.namespaces.pathOf(outline.namespaces.at(request.first));
    if (std::ranges::mismatch(here, info.host.space).in1 != here.end())
      report(diag::BadRequest, at(part.name)) << text(part.name) << phrase::IsInOtherNamespace;
    analysis.kernelAt[request.first] = &info;
    info.last = std::max(info.last, request.first);
    Instance &body = *definitionOf(*instance);
    const Variant *variant = lowered(body, {}, at(part.name));
    for (const Diagnostic &each : variant ? variant->diagnostics : errors)
      if (Diagnostic &again = diagnostics.repeat(each); each.isError())
        again.note(diag::InInstance, path.range) << nameOf(*instance);
    if (variant && variant->isSound && body.reportNoLaunch)
      body.reportNoLaunch();
    if (variant && variant->isSound)
      offer(*instance, info);
  }
  for (const Diagnostic &error : isMade ? std::vector<Diagnostic>() : errors)
    diagnostics.repeat(error);
}

/// For float, double and int, as far as it compiles. Up to two types vary apart from each other.
void Analyzer::makeUsualInstances(Callable &kernel, KernelInfo &info) {
  const syntax::Function &tree = *syntaxOf(kernel);
  describeTemplate(kernel, info.host);
  std::vector<size_t> varied;
  for (size_t i = 0; i < tree.templateParameters.size(); ++i) {
    const syntax::TemplateParameter &parameter = tree.templateParameters[i];
    if (parameter.type && !parameter.fallback.present())
      return;
    if (!parameter.type && (!parameter.fallback.present() || !parametersWith(tree, i).empty()))
      varied.push_back(i);
  }
  constexpr Scalar usual[] = {Scalar::Float, Scalar::Double, Scalar::Int};
  std::optional<std::vector<Diagnostic>> firstErrors;
  std::string firstName;
  bool hasAny = false;
  for (size_t choice = 0; choice < (varied.empty() ? 1 : varied.size() == 2 ? 9 : 3); ++choice) {
    std::vector<std::optional<TemplateArgument>> arguments(tree.templateParameters.size());
    for (size_t number : varied)
      arguments[number] = {usual[(choice + (number == varied[0] ? 0 : choice / 3)) % 3]};
    Instance *instance = nullptr;
    const Variant *variant = nullptr;
    std::vector<Diagnostic> errors = errorsOf([&] {
      instance = instanceOf(kernel, std::move(arguments), kernel.name);
      if (instance)
        variant = lowered(*definitionOf(*instance), {}, at(kernel.name));
    });
    if (variant && variant->isSound) {
      // What an int would lose is no news to the author of a formula.
      if (!std::exchange(hasAny, true)) {
        for (const Diagnostic &warning : variant->diagnostics)
          diagnostics.repeat(warning);
        kernel.reportIfUncalled = definitionOf(*instance)->reportNoLaunch;
      }
      offer(*instance, info);
    } else if (!firstErrors) {
      firstErrors = variant ? variant->diagnostics : errors;
      firstName = instance ? nameOf(*instance) : nameAt(kernel.name);
    }
  }
  // A header may hold templates for which this file has no use.
  if (hasAny || kernel.isRequested || source[kernel.name].file != 0)
    return;
  kernel.reportIfUncalled = [this, &kernel, errors = std::move(*firstErrors), firstName] {
    for (const Diagnostic &each : errors)
      if (each.isError())
        diagnostics.repeat(each).note(diag::NoUsualInstance, at(kernel.name))
            << firstName << text(kernel.name);
  };
}

void Analyzer::decideLaunch(Instance &instance, const ir::Function &function) {
  std::string &reason = instance.notLaunchable;
  auto forbidLaunch = [&](std::string why, std::function<void()> reportNoLaunch = {}) {
    if (reason.empty()) {
      reason = std::move(why);
      instance.reportNoLaunch = std::move(reportNoLaunch);
    }
  };
  if (!function.result.isVoid() || signatureOf(instance).returnsPlace)
    forbidLaunch(phraseText(phrase::ReturnsValue));
  if (instance.callable->head && instance.callable->head->isOperator)
    forbidLaunch(phraseText(phrase::IsOperator));
  const std::vector<Parameter> &parameters = signatureOf(instance).parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const ir::Variable &each = *function.parameters[i];
    const syntax::Declarator &declarator = context->syntax->parameters[i].declarators[0];
    if (each.role == Role::Output && declarator.reference)
      forbidLaunch(phraseText(phrase::OutputIsNotStream, each.name));
    if (each.role == Role::Output && !declarator.isStream())
      forbidLaunch(phraseText(phrase::OutputIsNotStream, each.name), [this, &each] {
        report(diag::OutputNotStream, each.range)
            << each.name << insertAfter(each.range.last, "<>");
      });
    if (!isHostType(each.type))
      forbidLaunch(phraseText(phrase::CannotPass, each.name), [this, &each] {
        report(diag::BadElement, each.range) << phrase::AHostParameter << each.type;
      });
    if (const Expression *fallback = parameters[i].fallback)
      forbidLaunch(phraseText(phrase::HasDefault, each.name), [this, fallback] {
        report(diag::OtherLanguage, fallback->range) << phrase::NoDefaultsInLaunch;
      });
  }
  bool onlyPrints = function.effects.reports && function.find(Role::Input);
  if (std::ranges::none_of(std::span(function.parameters).first(arityOf(function)),
                           &ir::Variable::writable) &&
      !onlyPrints)
    forbidLaunch(phraseText(phrase::HasNoOutput),
                 [this, &function] { report(diag::NoOutput, function.range) << function.name; });
  if (Range use = context->needsGroup; use.first != 0 && context->groupSize[0] == 0)
    forbidLaunch(phraseText(phrase::HasNoGroupSize), [this, use] {
      report(diag::NeedsGroup, use) << cat("'", text(use.first), "()'");
    });
  if (!reason.empty() || !context->syntax->body)
    return;
  instance.kernel = {&function, context->groupSize, context->groupLayout};
  if (context->isReduction)
    studyReduction(*instance.kernel);
}

} // namespace brcc
