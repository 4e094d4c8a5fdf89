// What a reduction may take, and what its body must do.
#include "frontend/sema/Analyzer.h"
#include "ir/Analysis.h"

#include <algorithm>

namespace brcc {

using ir::Role;
using ir::Type;

void Analyzer::checkReduction() {
  const std::vector<ir::Variable *> &parameters = context->parameters;
  if (std::ranges::any_of(parameters, &Type::isError, &ir::Variable::type))
    return;
  auto count = [&](Role role) { return std::ranges::count(parameters, role, &ir::Variable::role); };
  auto find = [&](Role role) { return *std::ranges::find(parameters, role, &ir::Variable::role); };
  auto reportBadReduction = [&](phrase why) {
    report(diag::BadReduction, context->function.range) << context->function.name << why;
  };
  if (count(Role::Reduce) != 1)
    return reportBadReduction(phrase::NeedsOneResult);
  // Brook+ lets the input go without its `<>`.
  if (count(Role::Input) == 0 && count(Role::Constant) > 0)
    find(Role::Constant)->role = Role::Input;
  if (count(Role::Input) != 1 || count(Role::Iterator) > 0)
    reportBadReduction(phrase::NeedsOneInput);
  else if (count(Role::Output) + count(Role::Scatter) + count(Role::Vout) > 0)
    reportBadReduction(phrase::HasOtherOutput);
  else if (!context->function.result.isVoid() && !context->function.result.isError())
    reportBadReduction(phrase::MustReturnVoid);
  else if (context->groupSize[0] != 0)
    reportBadReduction(phrase::HasGroupSize);
  else if (find(Role::Input)->type != find(Role::Reduce)->type)
    report(diag::ReductionTypes, find(Role::Reduce)->range)
        << find(Role::Input)->type << find(Role::Reduce)->type;
}

void Analyzer::studyReduction(ir::Kernel &kernel) {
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
