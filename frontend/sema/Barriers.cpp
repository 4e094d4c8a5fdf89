#include "frontend/sema/Flow.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <numeric>

namespace brcc {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Role;
using ir::Stmt;
using Kind = Stmt::Kind;

/// Which expressions are assumed to be equal throughout a group: none; the subtraction
/// `instance().x - instanceInGroup().x`; or that and the division `instance().x / n`.
enum class GroupIdiom : uint8_t { None, Subtraction, Division };

/// What the walks of a kernel and of its callees share.
struct Search {
  unsigned groupWidth;
  GroupIdiom idiom;
  const std::unordered_set<const Expr *> &racing;
  Diagnostics &diagnostics;
  ir::GroupLayout layout;
  std::set<std::pair<const ir::Function *, std::vector<bool>>> done;
};

/// Finds a barrier that some elements of a group can reach while others do not.
class Divergence {
public:
  explicit Divergence(Search &search) : search(search) {}

  void run(const ir::Function &function, const std::vector<bool> &varyingParameters) {
    if (!search.done.emplace(&function, varyingParameters).second)
      return;
    for (size_t i = 0; i < function.parameters.size(); ++i)
      if (varyingParameters[i])
        varying.insert(function.parameters[i]);
    auto facts = [&] { return varying.size() + divergentJumps.size() + reassigned.size(); };
    for (size_t known = SIZE_MAX; known != facts();) {
      known = facts();
      walkFunction(function.body);
    }
    reporting = true;
    walkFunction(function.body);
  }

private:
  /// What makes the current statement run for only some elements.
  using Cause = std::optional<ir::Range>;

  const Expr &origin(const Expr &expr) const {
    if (expr.op == Op::Convert && ir::isInteger(expr.type.scalar) &&
        ir::sizeOf(expr.type.scalar) >= 4)
      return origin(expr.operands[0]);
    auto first = expr.op == Op::Variable ? firstValues.find(expr.variable) : firstValues.end();
    return first == firstValues.end() ? expr : origin(*first->second);
  }

  bool isColumn(const Expr &expr, Role role) const {
    const Expr &part = origin(expr);
    if (part.op != Op::Swizzle || part.component(0) != 0 || part.type.width != 1)
      return false;
    const Expr *whole = &origin(part.operands[0]);
    if (whole->op == Op::Swizzle && whole->component(0) == 0)
      whole = whole->operands.data();
    return whole->op == Op::Variable && whole->variable->role == role;
  }

  /// The usual ways to work out which group an element is in.
  bool identifiesGroup(const Expr &expr) const {
    if (search.idiom == GroupIdiom::None || !ir::isBinary(expr.op) ||
        !isColumn(expr.operands[0], Role::Instance))
      return false;
    if (expr.op == Op::Subtract && isColumn(expr.operands[1], Role::InstanceInGroup))
      return search.layout.withinRows = true;
    std::optional<Expr> operand = ir::constantValue(expr.operands[1]);
    if (search.idiom != GroupIdiom::Division || !operand || operand->integer < 0)
      return false;
    uint64_t step = expr.op == Op::Divide       ? operand->integer
                    : expr.op == Op::ShiftRight ? uint64_t{1} << (operand->integer & 31)
                                                : 0;
    if (step == 0 || step % search.groupWidth != 0)
      return false;
    search.layout.step = std::gcd(search.layout.step, step);
    return true;
  }

  bool varies(const Expr &expr) const {
    if (search.racing.contains(&expr))
      return true;
    if (expr.op == Op::Variable)
      return varying.contains(expr.variable);
    return !identifiesGroup(expr) &&
           std::ranges::any_of(expr.operands, [&](const Expr &part) { return varies(part); });
  }

  void walkFunction(const Block &body) {
    returned.reset();
    walk(body, {}, nullptr, nullptr);
  }

  void checkBarrier(const Stmt &stmt, Cause cause) {
    const Expr *call =
        !stmt.operands.empty() && stmt.operands[0].callee ? stmt.operands.data() : nullptr;
    if (!reporting || (stmt.kind != Kind::Barrier && !(call && call->callee->effects.barrier)))
      return;
    if (cause) {
      search.diagnostics.report(diag::DivergentSync, call ? call->range : stmt.range)
          .note(diag::DivergesHere, *cause);
    } else if (call) {
      std::vector<bool> arguments;
      arguments.reserve(call->operands.size());
      for (const Expr &argument : call->operands)
        arguments.push_back(varies(argument));
      Divergence(search).run(*call->callee, arguments);
    }
  }

  void walk(const Block &block, Cause outer, const Stmt *loop, const Stmt *breakable) {
    for (const Stmt &stmt : block) {
      Cause cause = outer ? outer : returned;
      checkBarrier(stmt, cause);
      bool differs =
          std::ranges::any_of(stmt.operands, [&](const Expr &each) { return varies(each); });
      if (stmt.kind == Kind::Declare && differs)
        varying.insert(stmt.variable);
      if (stmt.kind == Kind::Declare && !reassigned.contains(stmt.variable))
        firstValues[stmt.variable] = stmt.operands.data();
      ir::forEachWritten(stmt, [&](const ir::Variable *written) {
        reassigned.insert(written);
        firstValues.erase(written);
        if ((differs || cause || stmt.kind == Kind::Atomic) && written->space != ir::Space::Group &&
            !written->isIndexed())
          varying.insert(written);
      });
      if (cause && stmt.kind == Kind::Return) {
        returned = cause;
        if (loop)
          divergentJumps.emplace(loop, *cause);
      }
      if (cause && (stmt.kind == Kind::Break || stmt.kind == Kind::Continue))
        divergentJumps.emplace(stmt.kind == Kind::Break ? breakable : loop, *cause);
      if (!cause && differs)
        cause = stmt.operands[0].range.first != 0 ? stmt.operands[0].range : stmt.range;
      if (!cause && divergentJumps.contains(&stmt))
        cause = divergentJumps.at(&stmt);
      bool isLoop = stmt.kind == Kind::Loop;
      for (const Block *inner : {&stmt.body, &stmt.other})
        walk(*inner, cause, isLoop ? &stmt : loop,
             isLoop || stmt.kind == Kind::Switch ? &stmt : breakable);
    }
  }

  Search &search;
  std::unordered_set<const ir::Variable *> varying, reassigned;
  std::map<const ir::Variable *, const Expr *> firstValues;
  std::map<const Stmt *, ir::Range> divergentJumps;
  Cause returned;
  bool reporting = false;
};

} // namespace

ir::GroupLayout checkBarriers(const ir::Function &kernel, unsigned groupWidth,
                              Diagnostics &diagnostics) {
  if (!kernel.effects.barrier)
    return {};
  std::vector<bool> varying;
  varying.reserve(kernel.parameters.size());
  for (const ir::Variable *each : kernel.parameters)
    varying.push_back(each->role != Role::Constant && each->role != Role::Shared &&
                      !each->isIndexed());
  std::unordered_set<const Expr *> racing = findRacingReads(kernel);
  // The first try asks nothing of the launch, and the second only that groups stay within rows.
  for (GroupIdiom idiom : {GroupIdiom::None, GroupIdiom::Subtraction}) {
    Diagnostics trial;
    Search search{groupWidth, idiom, racing, trial};
    Divergence(search).run(kernel, varying);
    if (!trial.failed())
      return search.layout;
  }
  Search search{groupWidth, GroupIdiom::Division, racing, diagnostics};
  Divergence(search).run(kernel, varying);
  return search.layout;
}

} // namespace brcc
