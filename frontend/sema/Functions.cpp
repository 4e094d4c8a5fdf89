// The body of a kernel or of a plain function, once for each variant that calls need.
#include "frontend/sema/Analyzer.h"
#include "frontend/sema/Flow.h"
#include "ir/Analysis.h"
#include "ir/Walk.h"

namespace brcc {

using ir::Expr;
using ir::Role;
using ir::Type;

namespace {

/// So a method that only forgot its `const` has no side effects, and takes a read-only object.
void passUnchangedByValue(const ir::Block &body, const std::vector<ir::Variable *> &parameters) {
  std::unordered_set<const ir::Variable *> changed;
  ir::forEachStmt(body, [&](const ir::Stmt &stmt) {
    ir::forEachWritten(stmt, [&](const ir::Variable *written) { changed.insert(written); });
  });
  for (ir::Variable *each : parameters)
    if ((each->role == Role::Output || each->role == Role::Array) && !changed.contains(each)) {
      each->writable = false;
      each->role = each->role == Role::Array ? Role::Array : Role::Constant;
    }
}

} // namespace

void Analyzer::repeat(const std::vector<Diagnostic> &earlier, const Instance &callee, Range use) {
  for (const Diagnostic &each : earlier)
    if (Diagnostic &again = diagnostics.repeat(each); each.isError()) {
      // The last note is always the kernel's own call.
      if (again.notes.size() >= limits::chainNotes)
        again.notes.pop_back();
      again.note(diag::CalledHere, use) << nameOf(callee);
    }
}

const Variant *Analyzer::lowered(Instance &instance, const Bindings &bindings, Range use) {
  const Callable &callable = *instance.callable;
  if (instance.isBusy)
    return recursiveVariant(instance, bindings, use);
  for (const Variant &known : instance.variants)
    if (known.bindings == bindings)
      return &known;
  if (!syntaxOf(callable))
    return nullptr;
  if (callStack.size() > limits::callDepth || instance.variants.size() > limits::arrayVariants) {
    if (callStack.size() > limits::callDepth)
      report(diag::Limit, use) << phrase::CallDepth << limits::callDepth;
    else
      report(diag::Limit, use) << phrase::ArrayVariants << limits::arrayVariants;
    return nullptr;
  }
  instance.isBusy = true;
  callStack.push_back(nameOf(instance));
  Variant variant{bindings};
  auto work = [&] { lower(instance, variant); };
  if (instance.environment->isTemplated)
    variant.diagnostics = diagnostics.withheld(work);
  else if (callable.isKernel)
    diagnostics.directly(work);
  else
    variant.diagnostics = errorsOf(work);
  callStack.pop_back();
  instance.isBusy = false;
  // A function that is only for the host may have very many reasons to be.
  if (!callable.isKernel && std::ranges::any_of(variant.diagnostics, &Diagnostic::isError)) {
    std::erase_if(variant.diagnostics, std::not_fn(&Diagnostic::isError));
    std::ranges::sort(variant.diagnostics, {},
                      [](const Diagnostic &each) { return each.range.first; });
    variant.diagnostics.resize(
        std::min<size_t>(variant.diagnostics.size(), limits::errorsInFunction));
  }
  if (!callable.isKernel &&
      source.openerAround(callable.range.first) ==
          (callable.environment->owner ? callable.environment->owner->brace : ~0U))
    analysis.methods.insert(callable.range.first);
  else if (!callable.isKernel)
    analysis.declarations[callable.range.first] = callable.range;
  return &instance.variants.emplace_back(std::move(variant));
}

void Analyzer::lower(Instance &instance, Variant &variant) {
  const Callable &callable = *instance.callable;
  const syntax::Function &function = *syntaxOf(callable);
  const Signature &signature = signatureOf(instance);
  Within own(*this, instance.environment);
  unsigned errors = diagnostics.errorCount();
  own.isKernel = callable.isKernel;
  own.syntax = &function;
  own.instance = &instance;
  own.function.name = nameOf(instance);
  own.function.range = at(function.name);
  own.function.result = signature.result;
  own.deducesResult = signature.deducesResult;
  own.returnsPlace = signature.returnsPlace;
  own.isReduction = qualifier(function.specifiers, "reduce") != 0;
  for (Range dropped : function.dropped)
    for (uint32_t token = dropped.first; token <= dropped.last; ++token)
      own.poisoned.insert(text(token));
  openScope();
  attribute(function);
  for (const Diagnostic &each : signature.diagnostics)
    diagnostics.repeat(each);
  bindParameters(instance, variant.bindings);
  if (own.isReduction)
    checkReduction();
  bool isSignatureValid = errors == diagnostics.errorCount() && !own.function.result.isError() &&
                          std::ranges::none_of(own.parameters, &Type::isError, &ir::Variable::type);
  for (const Diagnostic &each : parsed(callable).diagnostics)
    diagnostics.repeat(each);
  size_t visible = own.parameters.size();
  addVoutParameters(variant.bindings);
  bool constructs = function.isConstructor && !signature.result.isError();
  if (constructs)
    initializeMembers(*callable.owner, function);
  if (function.body)
    for (const syntax::Statement &child : function.body->children)
      statement(child);
  if (constructs)
    emit(ir::statement(ir::Stmt::Kind::Return, {ir::read(*own.object->variable)}),
         at(function.range.last));
  own.function.body.insert(own.function.body.begin(), own.prologue.begin(), own.prologue.end());

  variant.isSound =
      isSignatureValid && errors == diagnostics.errorCount() && function.dropped.empty();
  ir::forEachExpr(own.function.body,
                  [&](const Expr &expr) { variant.isSound &= !expr.type.isError(); });
  if (!variant.isSound)
    own.function.body.clear();
  else if (own.returnsPlace)
    variant.returned = returnIndices(visible);
  if (!isSignatureValid || (own.deducesResult && !variant.isSound))
    return;
  if (!callable.isKernel)
    passUnchangedByValue(own.function.body, own.parameters);
  own.function.parameters.assign(own.parameters.begin(), own.parameters.end());
  variant.recursion = std::move(own.recursion);
  if (!variant.recursion.empty() && !own.recursive)
    own.recursive = &recursiveFunctions.emplace_back();
  variant.function = own.recursive ? &(*own.recursive = std::move(own.function))
                                   : &module.add(std::move(own.function));
  if (variant.isSound && function.body && !own.recursive)
    checkBody(instance, variant);
  if (variant.bindings.empty() && callable.isKernel) {
    instance.hasDiscard = own.hasDiscard;
    decideLaunch(instance, *variant.function);
    if (!variant.isSound && !variant.function->effects.writes)
      instance.reportNoLaunch = nullptr;
  }
  variant.isSound &= errors == diagnostics.errorCount();
  recordUse(function.name, function.name, [&] {
    return callable.isKernel ? brcc::signatureOf(*variant.function) : describe(instance);
  });
}

void Analyzer::checkBody(Instance &instance, const Variant &variant) {
  const ir::Function &function = *variant.function;
  for (ir::Variable *each : context->parameters)
    each->overwritten = each->role == Role::Output && ir::overwrites(function, *each);
  if (checkFlow(function, context->syntax->body->range.last, diagnostics) &&
      context->groupSize[0] != 0)
    context->groupLayout = checkBarriers(function, context->groupSize[0], diagnostics);
  // One of a reduction's several inputs may be there for its shape.
  if (context->isReduction &&
      std::ranges::count_if(context->parameters, &ir::Variable::isInput) > 1)
    std::ranges::copy_if(context->parameters, std::inserter(context->used, context->used.end()),
                         &ir::Variable::isInput);
  // A faulty callee has lost its body, which would make its callers look wrong. In a template, a
  // comparison may be constant for these arguments only.
  if (context->isKernel && variant.bindings.empty() && diagnostics.errorCount() == 0)
    warnAboutUses(function, context->used, diagnostics);
  if (!instance.environment->isTemplated)
    warnAboutValues(function, source, diagnostics);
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

} // namespace brcc
