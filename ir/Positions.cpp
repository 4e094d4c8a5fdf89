// How a kernel uses its element's position.
#include "ir/Analysis.h"
#include "ir/Walk.h"

#include <algorithm>
#include <unordered_set>

namespace brcc::ir {

namespace {

bool isInstance(const Expr &expr) {
  return expr.op == Op::Variable && expr.variable->role == Role::Instance;
}

struct Limits {
  std::array<uint64_t, 4> positions{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
  std::unordered_set<const Function *> seen;

  void walk(const Function &function) {
    if (function.find(Role::Instance) && seen.insert(&function).second)
      forEachStmt(function.body, [&](const Stmt &stmt) {
        for (const Expr &operand : stmt.operands)
          visit(operand, false);
      });
  }

  void visit(const Expr &expr, bool becomesUnsigned) {
    bool picks = expr.op == Op::Swizzle && isInstance(expr.operands[0]);
    if (picks || isInstance(expr)) {
      for (unsigned i = 0; i < expr.type.width; ++i) {
        uint64_t &limit = positions[picks ? expr.component(i) : i];
        limit = std::min(limit, uint64_t{1} << (becomesUnsigned ? 32 : 31));
      }
      return;
    }
    if (expr.callee)
      walk(*expr.callee);
    for (size_t i = 0; i < expr.operands.size(); ++i)
      if (!expr.callee || expr.callee->parameters[i]->role != Role::Instance)
        visit(expr.operands[i], expr.op == Op::Convert && expr.type.scalar == Scalar::UInt);
  }
};

} // namespace

std::array<uint64_t, 4> positionLimits(const Function &kernel) {
  Limits limits;
  limits.walk(kernel);
  return limits.positions;
}

bool isPlacedByPosition(const Function &kernel, const Variable &scatter) {
  std::unordered_set<const Variable *> positional, loaded;
  for (const Variable *parameter : kernel.parameters)
    if (parameter->role == Role::Instance || parameter->role == Role::IndexOf)
      positional.insert(parameter);
  auto isPositional = [&](const Expr &expr) {
    bool found = false;
    forEachNode(expr, [&](const Expr &part) { found |= positional.contains(part.variable); });
    return found;
  };
  auto isLoaded = [&](const Expr &expr) {
    bool found = false;
    forEachNode(expr, [&](const Expr &part) {
      found |= part.op == Op::Access || loaded.contains(part.variable);
    });
    return found;
  };

  bool placed = false;
  forEachStmt(kernel.body, [&](const Stmt &stmt) {
    forEachWritten(stmt, [&](const Variable *written) {
      const Expr &place = rootOf(stmt.operands[0]);
      // What a callee does with the scatter is not known.
      placed |= written == &scatter &&
                (place.op != Op::Access ||
                 (isPositional(place) && std::ranges::none_of(place.operands, isLoaded)));
    });
    const Variable *set =
        stmt.kind == Stmt::Kind::Assign ? rootOf(stmt.operands[0]).variable : stmt.variable;
    if (!set || set->isIndexed())
      return;
    if (stmt.kind == Stmt::Kind::Atomic || isLoaded(stmt.operands.back()))
      loaded.insert(set);
    else if (isPositional(stmt.operands.back()))
      positional.insert(set);
  });
  return placed;
}

} // namespace brcc::ir
