// What a reduction may take, and what its body must do.
#include "frontend/Limits.h"
#include "frontend/sema/Analyzer.h"
#include "ir/Analysis.h"
#include "ir/Terms.h"

#include <algorithm>

namespace brcc {

using ir::Role;
using ir::Type;

namespace {

/// Why the body cannot be an operator that also combines partial results.
phrase reasonForTerms(const ir::Function &reduction) {
  if (ir::resultsOf(reduction).size() > 1)
    return phrase::HasSeveralResults;
  if (std::ranges::count_if(reduction.parameters, &ir::Variable::isInput) > 1)
    return phrase::HasSeveralInputs;
  if (reduction.find(Role::Iterator))
    return phrase::HasIterator;
  return reduction.find(Role::Input)->type != reduction.find(Role::Reduce)->type
             ? phrase::ChangesType
             : phrase::UsesPosition;
}

Diagnostic &reportMisuse(const ir::Misuse &misuse, Diagnostics &diagnostics) {
  auto report = [&](diag id) -> Diagnostic & {
    return diagnostics.report(id, misuse.where) << misuse.result->name;
  };
  switch (misuse.kind) {
  case ir::Misuse::Kind::Read: break;
  case ir::Misuse::Kind::Tested: return report(diag::ResultTested);
  case ir::Misuse::Kind::Overwritten: return report(diag::ResultOverwritten);
  case ir::Misuse::Kind::TwoCombinations:
    return report(diag::ResultOperators)
           << ir::spellingOf(misuse.first) << ir::spellingOf(misuse.second);
  case ir::Misuse::Kind::OtherOrder:
    return report(diag::ResultOrder) << Type(misuse.compared) << Type(misuse.own);
  }
  return report(diag::ResultRead);
}

} // namespace

void Analyzer::checkReduction() {
  const std::vector<ir::Variable *> &parameters = context->parameters;
  if (std::ranges::any_of(parameters, &Type::isError, &ir::Variable::type))
    return;
  auto count = [&](Role role) { return std::ranges::count(parameters, role, &ir::Variable::role); };
  auto hasInput = [&] { return std::ranges::any_of(parameters, &ir::Variable::isInput); };
  auto reportBadReduction = [&](phrase why) {
    report(diag::BadReduction, context->function.range) << context->function.name << why;
  };
  if (count(Role::Reduce) == 0)
    return reportBadReduction(phrase::NeedsResult);
  // Brook+ lets the input go without its `<>`.
  if (!hasInput() && count(Role::Constant) > 0)
    (*std::ranges::find(parameters, Role::Constant, &ir::Variable::role))->role = Role::Input;
  if (!hasInput())
    reportBadReduction(phrase::NeedsInput);
  else if (count(Role::Output) + count(Role::Scatter) + count(Role::Vout) > 0)
    reportBadReduction(phrase::HasOtherOutput);
  else if (!context->function.result.isVoid() && !context->function.result.isError())
    reportBadReduction(phrase::MustReturnVoid);
  else if (context->groupSize[0] != 0)
    reportBadReduction(phrase::HasGroupSize);
}

void Analyzer::studyReduction(ir::Kernel &kernel) {
  const ir::Function &function = *kernel.function;
  // Such a function has had its error, and would take too long to follow.
  if (function.effects.size > limits::expandedSize)
    return;
  const bool mayBeOperator = ir::hasOperatorSignature(function);
  size_t scalars = 0;
  for (const ir::Variable *result : ir::resultsOf(function))
    scalars += ir::scalarsOf(result->type).size();
  if (scalars > limits::resultScalars && mayBeOperator)
    return warnAboutGrouping(kernel);
  if (scalars > limits::resultScalars)
    return void(report(diag::Limit, function.range)
                << phrase::ScalarsInResults << limits::resultScalars);
  const ir::Contributions found = ir::findContributions(function);
  if (found.misuse && mayBeOperator)
    warnAboutGrouping(kernel);
  else if (found.misuse)
    reportMisuse(*found.misuse, diagnostics).note(diag::NeedsTerms, function.range)
        << function.name << reasonForTerms(function);
  else if (!found.isOperator)
    kernel.parts = ir::partsOf(module, function, found.updates, options.math == ir::Math::Fast);
  else if (found.constant)
    report(diag::ConstantInOperator, *found.constant);
}

void Analyzer::warnAboutGrouping(ir::Kernel &kernel) {
  const ir::Function &function = *kernel.function;
  ir::OperatorFacts facts = ir::classifyOperator(function);
  kernel.notAssociative = facts.notAssociative.has_value();
  if (facts.notAssociative && !orderedUses)
    orderedUses.emplace(source);
  if (facts.notAssociative && !orderedUses->onlyRunsInOrder(function.range.first))
    report(diag::NotAssociative, *facts.notAssociative)
        << (facts.transformsInput ? phrase::TransformFirst : phrase::ReduceAssociatively);
}

} // namespace brcc
