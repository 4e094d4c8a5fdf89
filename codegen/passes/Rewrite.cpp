#include "codegen/passes/Rewrite.h"
#include "ir/Walk.h"

#include <algorithm>
#include <unordered_set>

namespace brcc {
namespace {

using namespace ir;
using Variables = std::unordered_set<const Variable *>;

/// The variable that a statement sets, if that is all that it does.
const Variable *onlyEffectOf(const Stmt &stmt) {
  if (!stmt.setsValue())
    return nullptr;
  if (const Function *callee = stmt.operands.back().callee; callee && callee->effects.writes)
    return nullptr;
  return stmt.variable ? stmt.variable : rootOf(stmt.operands[0]).variable;
}

void erase(Block &block, const Variables &unused) {
  std::erase_if(block, [&](const Stmt &stmt) { return unused.contains(onlyEffectOf(stmt)); });
  for (Stmt &stmt : block) {
    erase(stmt.body, unused);
    erase(stmt.other, unused);
  }
}

} // namespace

void rename(Block &block, const Renaming &renaming) {
  auto change = [&](const Variable *&variable) {
    if (auto found = renaming.find(variable); found != renaming.end())
      variable = found->second;
  };
  forEachStmt(block, [&](Stmt &stmt) { change(stmt.variable); });
  forEachExpr(block, [&](Expr &expr) { change(expr.variable); });
}

Expr substituted(Expr expr, const Substitution &values) {
  forEachNode(expr, [&](Expr &part) {
    auto found = values.find(part.variable);
    if (found != values.end() && part.op == Op::Variable)
      part = found->second;
    else if (found != values.end())
      part.variable = found->second.variable;
  });
  return expr;
}

void removeUnused(Block &block) {
  Variables unused;
  forEachStmt(block, [&](const Stmt &stmt) {
    if (stmt.kind == Stmt::Kind::Declare)
      unused.insert(stmt.variable);
  });
  // What each variable's values need. Null stands for the statements that must stay.
  std::unordered_map<const Variable *, std::vector<const Variable *>> needs;
  forEachStmt(block, [&](const Stmt &stmt) {
    const Variable *set = onlyEffectOf(stmt);
    std::vector<const Variable *> &needed = needs[unused.contains(set) ? set : nullptr];
    needed.push_back(stmt.variable);
    for (const Expr &operand : stmt.operands)
      forEachNode(operand, [&](const Expr &expr) { needed.push_back(expr.variable); });
  });
  for (std::vector<const Variable *> pending = needs[nullptr]; !pending.empty();) {
    const Variable *next = pending.back();
    pending.pop_back();
    if (unused.erase(next) != 0)
      std::ranges::copy(needs[next], std::back_inserter(pending));
  }
  erase(block, unused);
}

} // namespace brcc
