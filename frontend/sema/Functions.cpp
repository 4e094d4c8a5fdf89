// Kernels: their order, signatures, and whether host code can launch them.
#include "frontend/Limits.h"
#include "frontend/sema/Analyzer.h"
#include "frontend/sema/Flow.h"
#include "frontend/syntax/Parse.h"
#include "ir/Analysis.h"
#include "ir/Host.h"
#include "ir/Walk.h"

#include <algorithm>
#include <utility>

namespace brcc {

using ir::Role;
using ir::Type;

void analyze(const Source &source, const Outline &outline, const LanguageOptions &options,
             Diagnostics &diagnostics, Analysis &analysis) {
  Analyzer(source, outline, options, diagnostics, analysis).run();
}

Analyzer::Analyzer(const Source &source, const Outline &outline, const LanguageOptions &options,
                   Diagnostics &diagnostics, Analysis &analysis)
    : source(source), outline(outline), options(options), diagnostics(diagnostics),
      analysis(analysis), module(analysis.module) {}

void Analyzer::run() {
  for (const Outline::Kernel &kernel : outline.kernels)
    if (!diagnostics.full())
      define(kernel);
  for (const syntax::Function &tree : analysis.trees) {
    Definition &definition = definitions[text(tree.name)];
    if (diagnostics.full() || !definition.syntax)
      continue;
    const ir::Function *function = lowered(definition, {}, {});
    if (definition.syntax == &tree)
      continue;
    KernelInfo ignored;
    Definition other{&ignored, &tree, {}, false, true};
    const ir::Function *again = lower(other, tree, {});
    auto shape = [](const ir::Variable *each) {
      return std::tuple(each->role, each->type, each->rank);
    };
    if (function && again && !tree.body &&
        (function->result != again->result ||
         !std::ranges::equal(std::span(function->parameters).first(arityOf(*function)),
                             std::span(again->parameters).first(arityOf(*again)), {}, shape,
                             shape)))
      (report(diag::ConflictingPrototype, at(tree.name)) << text(tree.name))
              .note(diag::DeclaredHere, at(definition.syntax->name))
          << text(tree.name);
  }
  for (const syntax::Function &tree : analysis.trees)
    if (Definition &definition = definitions[text(tree.name)];
        definition.reportIfUncalled && !definition.calledByKernel)
      definition.reportIfUncalled();
}

void Analyzer::define(const Outline::Kernel &kernel) {
  std::optional<syntax::Function> parsed = parseKernel(source, outline, kernel.range, diagnostics);
  uint32_t name = parsed ? parsed->name : kernel.name;
  Definition &definition = definitions[text(name)];
  KernelInfo &info = *(definition.info = &analysis.kernels[text(name)]);
  if (parsed)
    info.isStatic |=
        qualifier(analysis.trees.emplace_back(std::move(*parsed)).specifiers, "static") != 0;
  if (info.defined && kernel.defined && parsed)
    (report(diag::Redefinition, at(name)) << text(name)).note(diag::EarlierHere, at(info.name));
  if (info.defined || (info.name != 0 && !kernel.defined))
    return;
  info.name = name;
  info.defined = kernel.defined;
  definition.syntax = parsed ? &analysis.trees.back() : nullptr;
}

const ir::Function *Analyzer::lowered(Definition &definition, const Bindings &bindings, Range use) {
  for (const auto &[known, function] : definition.variants)
    if (known == bindings)
      return function;
  if (!definition.syntax)
    return nullptr;
  std::string_view name = text(definition.syntax->name);
  if (definition.lowering) {
    report(diag::Recursion, use) << name
                                 << (callStack.back() == name
                                         ? ""
                                         : phraseText(phrase::ThroughKernel, callStack.back()));
    return nullptr;
  }
  if (callStack.size() > limits::callDepth || definition.variants.size() > limits::arrayVariants) {
    if (callStack.size() > limits::callDepth)
      report(diag::Limit, use) << phrase::CallDepth << limits::callDepth;
    else
      report(diag::Limit, use) << phrase::ArrayVariants << limits::arrayVariants;
    return nullptr;
  }
  definition.lowering = true;
  callStack.push_back(name);
  const ir::Function *function = lower(definition, *definition.syntax, bindings);
  callStack.pop_back();
  definition.lowering = false;
  definition.variants.emplace_back(bindings, function);
  return function;
}

const ir::Function *Analyzer::lower(Definition &definition, const syntax::Function &function,
                                    const Bindings &bindings) {
  Context own;
  Context *outer = std::exchange(context, &own);
  unsigned errors = diagnostics.errorCount();
  own.syntax = &function;
  own.function.name = text(function.name);
  own.function.range = at(function.name);
  const SystemName &system = source.system(own.function.name);
  bool isTaken = ir::isAlwaysTaken(own.function.name) || system.isMacro || system.isGlobalObject;
  own.function.hostName = own.function.name + (isTaken ? "_" : "");
  own.isReduction = qualifier(function.specifiers, "reduce") != 0;
  for (Range dropped : function.dropped)
    for (uint32_t token = dropped.first; token <= dropped.last; ++token)
      own.poisoned.insert(text(token));
  openScope();
  attribute(function);
  resultType(function);
  if (function.parameters.size() > limits::parameters)
    report(diag::Limit, at(function.name)) << phrase::ParameterCount << limits::parameters;
  for (size_t i = 0; i < function.parameters.size(); ++i)
    parameter(function.parameters[i], bindings.empty() ? std::nullopt : bindings[i]);
  if (own.isReduction)
    checkReduction();
  bool isSignatureValid = errors == diagnostics.errorCount() && !own.function.result.isError() &&
                          std::ranges::none_of(own.parameters, &Type::isError, &ir::Variable::type);
  // Where elements can race, a run that only counts the pushes might count other ones.
  own.takesTickets = own.groupSize[0] != 0 ||
                     std::ranges::count(own.parameters, Role::Scatter, &ir::Variable::role) > 0;
  for (size_t i = 0; i < std::min(bindings.size(), own.parameters.size()); ++i)
    if (bindings[i] && own.parameters[i]->role == Role::Vout)
      own.takesTickets = bindings[i]->takesTickets;
  for (size_t i = 0, count = own.parameters.size(); i < count; ++i)
    if (own.parameters[i]->role == Role::Vout) {
      hiddenParameter(Role::VoutCursor, own.parameters[i]);
      hiddenParameter(Role::VoutItems, own.parameters[i]);
      if (own.takesTickets)
        hiddenParameter(Role::VoutTickets, own.parameters[i]);
    }
  if (function.body)
    for (const syntax::Statement &child : function.body->children)
      statement(child);
  own.function.body.insert(own.function.body.begin(), own.prologue.begin(), own.prologue.end());
  own.function.parameters.assign(own.parameters.begin(), own.parameters.end());

  bool isBodyValid =
      isSignatureValid && errors == diagnostics.errorCount() && function.dropped.empty();
  ir::forEachExpr(own.function.body,
                  [&](const ir::Expr &expr) { isBodyValid &= !expr.type.isError(); });
  if (!isBodyValid)
    own.function.body.clear();
  const ir::Function *result = isSignatureValid ? &module.add(std::move(own.function)) : nullptr;
  if (isBodyValid && function.body) {
    for (ir::Variable *each : own.parameters)
      each->overwritten = each->role == Role::Output && ir::overwrites(*result, *each);
    if (checkFlow(*result, function.body->range.last, diagnostics) && own.groupSize[0] != 0)
      own.groupLayout = checkBarriers(*result, own.groupSize[0], diagnostics);
    // A faulty callee has lost its body, which would make its callers look wrong.
    if (bindings.empty() && diagnostics.errorCount() == 0)
      warnAbout(*result, own.used, source, diagnostics);
    else if (bindings.empty())
      warnAboutValues(*result, source, diagnostics);
  }
  if (result && bindings.empty()) {
    definition.info->function = result;
    definition.hasDiscard = own.hasDiscard;
    recordUse(function.name, function.name, [&] { return signatureOf(*result); });
    decideLaunch(definition, *result);
    if (!isBodyValid)
      definition.reportIfUncalled = result->effects.writes ? definition.reportIfUncalled : nullptr;
  }
  context = outer;
  return result;
}

void Analyzer::attribute(const syntax::Function &function) {
  if (!function.attribute)
    return;
  context->groupSize = {1, 1, 1};
  if (text(function.attribute) != "GroupSize") {
    report(diag::BadAttribute, at(function.attribute))
        << phrase::UnknownAttribute << replace(at(function.attribute), "GroupSize");
    return;
  }
  uint64_t product = 1;
  for (size_t i = 0; i < function.attributeArguments.size(); ++i) {
    const Expression &argument = function.attributeArguments[i];
    int64_t size = constantInteger(argument, phrase::GroupSize).value_or(1);
    if (size < 1 || (i >= 3 && size != 1))
      report(diag::BadAttribute, argument.range) << phrase::BadGroupSizes;
    else if (size > limits::groupSize || product * size > limits::groupSize)
      return void(report(diag::Limit, argument.range)
                  << phrase::ElementsInGroup << limits::groupSize);
    else if (i < 3)
      product *= context->groupSize[i] = size;
  }
}

void Analyzer::resultType(const syntax::Function &function) {
  checkQualifiers(function.specifiers, DeclarationSite::Result);
  Type &result = context->function.result;
  if (function.pointer)
    report(diag::Pointer, at(function.pointer)) << phrase::ReturnValue;
  if (!function.specifiers.hasType()) {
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
  result = typeOf(function.specifiers);
  if (result.isArray()) {
    report(diag::BadElement, function.specifiers.range) << phrase::AKernelResult << result;
    result = {};
  }
}

void Analyzer::decideLaunch(Definition &definition, const ir::Function &function) {
  std::string &reason = definition.info->notLaunchable;
  auto forbidLaunch = [&](std::string why, std::function<void()> reportIfUncalled = {}) {
    if (reason.empty()) {
      reason = std::move(why);
      definition.reportIfUncalled = std::move(reportIfUncalled);
    }
  };
  if (!function.result.isVoid())
    forbidLaunch(phraseText(phrase::ReturnsValue));
  for (size_t i = 0; i < arityOf(function); ++i) {
    const ir::Variable &each = *function.parameters[i];
    const syntax::Declarator &declarator = context->syntax->parameters[i].declarators[0];
    if (each.role == Role::Output && !declarator.isStream())
      forbidLaunch(phraseText(phrase::OutputIsNotStream, each.name), [this, &each] {
        report(diag::OutputNotStream, each.range)
            << each.name << insertAfter(each.range.last, "<>");
      });
    if (each.type.contains(ir::Scalar::Bool) || each.type.isArray() ||
        (each.type.record && each.type.record->hostName.empty()))
      forbidLaunch(phraseText(phrase::CannotPass, each.name), [this, &each] {
        report(diag::BadElement, each.range) << phrase::AHostParameter << each.type;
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
  ir::Kernel kernel{&function, context->groupSize, context->groupLayout};
  if (context->isReduction)
    studyReduction(kernel);
  module.kernels.push_back(kernel);
}

} // namespace brcc
