#include "frontend/sema/Flow.h"
#include "frontend/Limits.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Role;
using ir::Stmt;
using Kind = Stmt::Kind;

/// Finds a barrier that some elements of a group can reach while others do not.
class Divergence {
public:
  using Memo = std::set<std::pair<const ir::Function *, std::vector<bool>>>;

  Divergence(unsigned groupWidth, Memo &memo, Diagnostics &diagnostics)
      : groupWidth(groupWidth), memo(memo), diagnostics(diagnostics) {}

  void run(const ir::Function &function, const std::vector<bool> &varyingParameters) {
    if (!memo.emplace(&function, varyingParameters).second)
      return;
    for (size_t i = 0; i < function.parameters.size(); ++i)
      if (varyingParameters[i])
        varying.insert(function.parameters[i]);
    for (size_t known = SIZE_MAX; known != varying.size() + divergentJumps.size();) {
      known = varying.size() + divergentJumps.size();
      walkFunction(function.body);
    }
    reporting = true;
    walkFunction(function.body);
  }

private:
  /// What makes the current statement run for only some elements.
  using Cause = std::optional<ir::Range>;

  const Expr &origin(const Expr &expr) const {
    if (expr.op == Op::Convert && ir::isInteger(expr.type.scalar))
      return origin(expr.operands[0]);
    auto first = expr.op == Op::Variable ? firstValues.find(expr.variable) : firstValues.end();
    return first == firstValues.end() ? expr : origin(*first->second);
  }

  bool isColumn(const Expr &expr, Role role) const {
    const Expr &part = origin(expr);
    if (part.op != Op::Swizzle || part.index != 0 || part.type.width != 1)
      return false;
    const Expr *whole = &origin(part.operands[0]);
    if (whole->op == Op::Swizzle && whole->component(0) == 0)
      whole = whole->operands.data();
    return whole->op == Op::Variable && whole->variable->role == role;
  }

  /// The usual ways to work out which group an element is in.
  bool namesGroup(const Expr &expr) const {
    if (!ir::isBinary(expr.op) || !isColumn(expr.operands[0], Role::Instance))
      return false;
    if (expr.op == Op::Subtract)
      return isColumn(expr.operands[1], Role::InstanceInGroup);
    std::optional<Expr> step = ir::constantValue(expr.operands[1]);
    return step &&
           ((expr.op == Op::Divide && step->integer % groupWidth == 0) ||
            (expr.op == Op::ShiftRight && (uint64_t{1} << (step->integer & 31)) % groupWidth == 0));
  }

  bool varies(const Expr &expr) const {
    if (expr.op == Op::Variable)
      return varying.contains(expr.variable);
    return !namesGroup(expr) &&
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
      diagnostics.report(diag::DivergentSync, call ? call->range : stmt.range)
          .note(diag::DivergesHere, *cause);
    } else if (call) {
      std::vector<bool> arguments;
      for (const Expr &argument : call->operands)
        arguments.push_back(varies(argument));
      Divergence(groupWidth, memo, diagnostics).run(*call->callee, arguments);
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

  unsigned groupWidth;
  Memo &memo;
  Diagnostics &diagnostics;
  std::unordered_set<const ir::Variable *> varying, reassigned;
  std::map<const ir::Variable *, const Expr *> firstValues;
  std::map<const Stmt *, ir::Range> divergentJumps;
  Cause returned;
  bool reporting = false;
};

bool checkNesting(const Block &block, unsigned depth, unsigned arms, Diagnostics &diagnostics) {
  return std::ranges::all_of(block, [&](const Stmt &stmt) {
    if (depth > limits::blockDepth && !stmt.body.empty())
      diagnostics.report(diag::Limit, at(stmt.range.first))
          << "the nesting of statements" << limits::blockDepth;
    else if (arms > limits::elseIfArms)
      diagnostics.report(diag::Limit, at(stmt.range.first))
          << "this chain of 'else if'" << limits::elseIfArms;
    else {
      bool chains =
          stmt.kind == Kind::If && stmt.other.size() == 1 && stmt.other[0].kind == Kind::If;
      // These share their braces with the statement inside or around them.
      bool nests = stmt.kind != Kind::Switch &&
                   !(stmt.kind == Kind::Scope && !stmt.body.empty() && stmt.body.size() <= 2 &&
                     stmt.body.back().kind == Kind::Loop);
      return checkNesting(stmt.body, depth + nests, arms, diagnostics) &&
             checkNesting(stmt.other, depth + !chains, arms + chains, diagnostics);
    }
    return false;
  });
}

} // namespace

void checkFlow(const ir::Function &function, uint32_t closingBrace,
               std::array<unsigned, 3> groupSize, Diagnostics &diagnostics) {
  if (!function.result.isVoid() && ir::completes(function.body))
    diagnostics.report(diag::MissingReturn, at(closingBrace)) << function.name << function.result;
  checkNesting(function.body, 1, 0, diagnostics);

  const ir::Effects &effects = function.effects;
  uint64_t tableBytes = 0;
  for (const ir::Variable *table : effects.tables)
    tableBytes += table->type.size();
  for (auto [what, amount, limit] :
       {std::tuple<const char *, uint64_t, uint64_t>{"the depth of calls", effects.callDepth,
                                                     limits::callDepth},
        {"the number of operations with every call expanded", effects.size, limits::expandedSize},
        {"the number of bytes of variables", effects.privateBytes, limits::privateBytes},
        {"the number of bytes of constant tables", tableBytes, limits::tableBytes}})
    if (amount > limit)
      diagnostics.report(diag::Limit, function.range)
          << cat(what, " in '", function.name, "'") << limit;

  if (effects.barrier && groupSize[0] != 0) {
    std::vector<bool> varying;
    for (const ir::Variable *each : function.parameters)
      varying.push_back(each->role != Role::Constant && each->role != Role::Shared &&
                        !each->isIndexed());
    Divergence::Memo memo;
    Divergence(groupSize[0], memo, diagnostics).run(function, varying);
  }
}

} // namespace brcc
