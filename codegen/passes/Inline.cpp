// Brings the gathers and scatters of helper functions into the kernel, where analyses can see them.
#include "codegen/passes/Passes.h"
#include "codegen/passes/Rewrite.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <span>
#include <utility>

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

constexpr uint64_t largestKernel = 8000;
/// Each early return puts the rest of its function one block deeper.
constexpr unsigned deepestCalls = 6, mostReturns = 8;

unsigned returnsIn(std::span<const Stmt> statements) {
  unsigned count = 0;
  forEachStmt(statements, [&](const Stmt &stmt) { count += stmt.kind == Kind::Return; });
  return count;
}

/// The statements, with each return an assignment to `result` that nothing follows.
std::optional<Block> withoutReturns(Block statements, const Variable *result) {
  auto first =
      std::ranges::find_if(statements, [](const Stmt &each) { return returnsIn({&each, 1}) > 0; });
  if (first == statements.end())
    return statements;
  Block rest(first + 1, statements.end());
  statements.erase(first + 1, statements.end());
  Stmt &last = statements.back();
  if (last.kind == Kind::Return) {
    if (result)
      last = assign(read(*result), last.operands[0]);
    else
      statements.pop_back();
    return statements;
  }
  bool forks = last.kind == Kind::If;
  if ((!forks && last.kind != Kind::Scope) ||
      (forks && !rest.empty() && completes(last.body) && completes(last.other)))
    return {};
  Block &goesOn = forks && !completes(last.body) ? last.other : last.body;
  std::ranges::move(rest, std::back_inserter(goesOn));
  for (Block *arm : {&last.body, &last.other}) {
    std::optional<Block> rewritten = withoutReturns(std::move(*arm), result);
    if (!rewritten)
      return {};
    *arm = std::move(*rewritten);
  }
  return statements;
}

bool isByReference(const Variable &parameter) {
  return parameter.isIndexed() || parameter.isReference() || parameter.type.isArray();
}

class Inliner {
public:
  explicit Inliner(Module &module) : module(module) {}

  Block inlined(Block block) {
    Block result;
    for (Stmt &stmt : block) {
      stmt.body = inlined(std::move(stmt.body));
      stmt.other = inlined(std::move(stmt.other));
      // A loop's condition runs many times, and a place is found after the value.
      for (Expr &operand : stmt.operands)
        if (stmt.kind != Kind::Loop && (!writesByCall(stmt) || &operand == &stmt.operands.back()))
          hoistCalls(operand, result, false);
      if (stmt.kind != Kind::Evaluate || stmt.operands[0].op == Op::Call)
        result.push_back(std::move(stmt));
    }
    return result;
  }

  bool changed = false;

private:
  static bool writesByCall(const Stmt &stmt) {
    return std::ranges::any_of(
        stmt.operands, [](const Expr &each) { return each.callee && each.callee->effects.writes; });
  }

  static bool isWorthInlining(const Expr &call, bool isConditional) {
    const Function &callee = *call.callee;
    for (size_t i = 0; i < call.operands.size(); ++i) {
      const Variable &parameter = *callee.parameters[i];
      if (isByReference(parameter) && call.operands[i].op != Op::Variable)
        return false;
      if (parameter.type.isArray() && parameter.role != Role::Array)
        return false;
    }
    // What need not have run may run anyway only if it surely ends, and reads no scatter.
    return !callee.synthetic && std::ranges::any_of(callee.parameters, &Variable::isIndexed) &&
           returnsIn(callee.body) <= mostReturns &&
           !(isConditional && (callee.effects.loops || callee.effects.writes));
  }

  void hoistCalls(Expr &expr, Block &before, bool isConditional) {
    bool chooses = expr.op == Op::And || expr.op == Op::Or || expr.op == Op::Select;
    for (Expr &operand : expr.operands)
      hoistCalls(operand, before, isConditional || (chooses && &operand != expr.operands.data()));
    if (expr.op == Op::Call && isWorthInlining(expr, isConditional))
      expand(expr, before);
  }

  void expand(Expr &call, Block &before) {
    const Function &callee = *call.callee;
    const Variable *result =
        call.type.isVoid()
            ? nullptr
            : &module.add(Variable{.name = callee.name + "_result", .type = call.type});
    std::optional<Block> body = withoutReturns(callee.body, result);
    if (!body)
      return;
    Renaming renamed;
    for (size_t i = 0; i < call.operands.size(); ++i) {
      const Variable &parameter = *callee.parameters[i];
      if (isByReference(parameter)) {
        renamed[&parameter] = call.operands[i].variable;
        continue;
      }
      renamed[&parameter] = &module.add(Variable{.name = parameter.name, .type = parameter.type});
      before.push_back(declare(*renamed[&parameter], std::move(call.operands[i])));
    }
    forEachStmt(*body, [&](const Stmt &stmt) {
      if (stmt.kind == Kind::Declare)
        renamed[stmt.variable] = &module.add(*stmt.variable);
    });
    rename(*body, renamed);
    // A result that is set once keeps what analyses know of it.
    if (result && returnsIn(callee.body) == 1 && callee.body.back().kind == Kind::Return)
      body->back() = declare(*result, body->back().operands[1]);
    else if (result)
      before.push_back(declare(*result, zero(call.type)));
    std::ranges::move(inlined(std::move(*body)), std::back_inserter(before));
    call = result ? read(*result) : Expr{};
    changed = true;
  }

  Module &module;
};

} // namespace

const Function &inlineGatherCalls(Module &module, const Function &kernel) {
  const Effects &effects = kernel.effects;
  if (effects.callDepth == 0 || effects.callDepth > deepestCalls || effects.size > largestKernel ||
      effects.reports || effects.barrier || kernel.find(Role::Shared))
    return kernel;
  Inliner inliner(module);
  Function copy = kernel;
  copy.body = inliner.inlined(std::move(copy.body));
  return inliner.changed ? module.add(std::move(copy)) : kernel;
}

} // namespace brcc
