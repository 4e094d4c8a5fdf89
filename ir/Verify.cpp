// Checks the rules that the emitters rely on.
#include "ir/Analysis.h"
#include "ir/Build.h"
#include "ir/Text.h"
#include "ir/Walk.h"

#include <algorithm>
#include <unordered_set>

namespace brcc::ir {
namespace {

bool allHave(const std::vector<Expr> &operands, const Type &type) {
  return std::ranges::all_of(operands, [&](const Expr &operand) { return operand.type == type; });
}

const char *faultOf(const Expr &expr) {
  const std::vector<Expr> &operands = expr.operands;
  if (expr.type.isError())
    return "an expression has no type";
  if (isComparison(expr.op) && !allHave(operands, operands[0].type))
    return "a comparison's operands differ in type";
  bool arithmetic = isUnary(expr.op) || (isBinary(expr.op) && !isComparison(expr.op));
  if ((arithmetic || expr.op == Op::Fma) && !allHave(operands, expr.type))
    return "an operand's type differs from its operation's";
  if (expr.op == Op::Select &&
      (operands[0].type.scalar != Scalar::Bool || operands[1].type != operands[2].type))
    return "a selection is badly typed";
  if (expr.op == Op::Convert && operands[0].type.width != expr.type.width)
    return "a conversion changes the width";
  if (expr.op == Op::Access &&
      (operands.size() != expr.variable->rank || !allHave(operands, Scalar::Index)))
    return "an access needs one index for each dimension";
  if (expr.op == Op::Call &&
      !std::ranges::equal(operands, expr.callee->parameters, {}, &Expr::type, &Variable::type))
    return "a call's arguments differ from the parameters";
  return nullptr;
}

const char *faultOf(const Stmt &stmt) {
  using enum Stmt::Kind;
  if (stmt.kind == Declare && stmt.variable->type != stmt.operands[0].type)
    return "a variable's first value has another type";
  if (stmt.kind == Assign && stmt.operands[0].type != stmt.operands[1].type)
    return "an assignment changes the type";
  if ((stmt.kind == If || stmt.kind == Loop) && stmt.operands[0].type != Type(Scalar::Bool))
    return "a condition is not one truth value";
  return nullptr;
}

} // namespace

std::string verify(const Function &function) {
  std::string fault;
  auto note = [&](const char *found) {
    if (found && fault.empty())
      fault = cat("in '", function.name, "', ", found);
  };
  std::unordered_set<const Variable *> declared(function.parameters.begin(),
                                                function.parameters.end());
  forEachStmt(function.body, [&](const Stmt &stmt) {
    note(faultOf(stmt));
    for (const Expr &operand : stmt.operands)
      forEachNode(operand, [&](const Expr &expr) {
        note(faultOf(expr));
        if (expr.variable && expr.variable->role != Role::Table &&
            !declared.contains(expr.variable))
          note("a variable is used before its declaration");
      });
    declared.insert(stmt.variable);
  });
  return fault;
}

} // namespace brcc::ir
