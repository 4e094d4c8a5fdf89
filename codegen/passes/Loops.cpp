// Two rewrites of counted loops.
#include "codegen/analysis/Affine.h"
#include "codegen/analysis/Counter.h"
#include "codegen/passes/Passes.h"
#include "ir/Analysis.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <unordered_set>

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

constexpr uint64_t mostTurns = 80, largestUnrolled = 8000, largestSplit = 400;

bool holdsOpenLoop(const Block &block) {
  bool found = false;
  forEachStmt(block,
              [&](const Stmt &stmt) { found |= stmt.isOpenLoop() || stmt.kind == Kind::Barrier; });
  forEachExpr(block, [&](const Expr &expr) {
    found |= expr.callee && (expr.callee->effects.loops || expr.callee->effects.barrier);
  });
  return found;
}

bool markUnrolled(Block &block) {
  bool changed = false;
  for (Stmt &stmt : block) {
    changed |= markUnrolled(stmt.body);
    changed |= markUnrolled(stmt.other);
    uint64_t turns =
        stmt.kind == Kind::Loop ? fixedTurnsOf(block, &stmt - block.data()).value_or(0) : 0;
    if (turns > 0 && turns <= mostTurns && !holdsOpenLoop(stmt.body) &&
        !jumpsOut(stmt.body, Kind::Break) && turns * expandedSize(stmt.body) <= largestUnrolled) {
      stmt.payload = Unrolling{static_cast<uint32_t>(turns)};
      changed = true;
    }
  }
  return changed;
}

/// Drops the clamps of `counter + invariant` from one loop, and collects the test that allows it.
class Unclamper {
public:
  Unclamper(Stmt &loop, const Counter &counter, Expr start)
      : counter(counter), start(std::move(start)), forms([this](const Variable &variable) {
          return !changing.contains(&variable) && variable.space != Space::Group;
        }) {
    std::unordered_set<const Variable *> reassigned;
    for (const Block *block : {&loop.body, &loop.other})
      forEachStmt(*block, [&](const Stmt &stmt) {
        changing.insert(stmt.variable);
        forEachWritten(stmt, [&](const Variable *variable) { reassigned.insert(variable); });
      });
    changing.insert(reassigned.begin(), reassigned.end());
    if (!forms.isInvariant(*counter.bound))
      return;
    forms.addSymbol(*counter.variable);
    forEachStmt(loop.body, [&](Stmt &stmt) {
      for (Expr &operand : stmt.operands)
        forEachNode(operand, [&](Expr &expr) {
          if (expr.op == Op::Clamp)
            unclamp(expr);
        });
      if (stmt.kind == Kind::Declare && !reassigned.contains(stmt.variable))
        forms.define(*stmt.variable, stmt.operands[0]);
    });
  }

  std::vector<Expr> tests;

private:
  void require(Op op, const Expr &value, const Expr &shift, Expr limit) {
    Expr wide = convert(value, Scalar::Long);
    if (!isLiteral(shift, 0)) {
      wide = binary(Op::Add, std::move(wide), convert(shift, Scalar::Long));
      wide.safe = true;
    }
    Expr test = binary(op, std::move(wide), std::move(limit));
    if (!isLiteral(test, 1) &&
        std::ranges::none_of(tests, [&](const Expr &known) { return sameTree(known, test); }))
      tests.push_back(std::move(test));
  }

  void unclamp(Expr &clamped) {
    std::optional<Affine> index = forms.of(clamped.operands[0]);
    if (!index || index->terms.size() != 1 || !isLiteral(index->terms[0].factor, 1))
      return;
    const Expr &shift = index->offset;
    Op within = counter.inclusive ? Op::Less : Op::LessEqual;
    require(Op::GreaterEqual, start, shift, zero(Scalar::Long));
    require(within, *counter.bound, shift, convert(clamped.operands[1], Scalar::Long));
    Expr sum = read(*counter.variable);
    if (!isLiteral(shift, 0) || sum.type != clamped.operands[0].type)
      require(within, *counter.bound, shift, integer(Scalar::Long, INT32_MAX));
    if (!isLiteral(shift, 0)) {
      sum = binary(Op::Add, sum, convert(shift, sum.type.scalar));
      sum.safe = true;
    }
    clamped = convert(std::move(sum), Scalar::Index);
  }

  const Counter &counter;
  Expr start;
  std::unordered_set<const Variable *> changing;
  AffineForms forms;
};

/// `whole` is the loop, or a scope that declares its counter and holds it.
bool split(Stmt &whole) {
  bool declares = whole.kind == Kind::Scope && whole.body.size() == 2 &&
                  whole.body[1].kind == Kind::Loop && whole.body[0].kind == Kind::Declare;
  const Stmt &original = declares ? whole.body[1] : whole;
  if (!original.isOpenLoop() || expandedSize(original.body) > largestSplit ||
      holdsOpenLoop(original.body))
    return false;
  Stmt fast = whole, &loop = declares ? fast.body[1] : fast;
  std::optional<Counter> counter = counterOf(loop);
  if (!counter || counter->step < 0 || !loop.other[counter->update].operands[1].safe ||
      sizeOf(counter->variable->type.scalar) != 4 ||
      (declares &&
       (whole.body[0].variable != counter->variable || whole.body[0].operands[0].callee)))
    return false;
  std::vector<Expr> tests =
      Unclamper(loop, *counter, declares ? whole.body[0].operands[0] : read(*counter->variable))
          .tests;
  if (tests.empty())
    return false;
  Expr all = std::move(tests[0]);
  for (size_t i = 1; i < tests.size(); ++i)
    all = binary(Op::And, std::move(all), std::move(tests[i]));
  whole = branch(std::move(all), listOf(std::move(fast)), listOf(std::move(whole)));
  return true;
}

bool splitAll(Block &block) {
  bool changed = false;
  for (Stmt &stmt : block) {
    if (split(stmt)) {
      changed = true;
      continue;
    }
    changed |= splitAll(stmt.body);
    changed |= splitAll(stmt.other);
  }
  return changed;
}

} // namespace

bool unrollShortLoops(Function &function) { return markUnrolled(function.body); }

bool splitClampedLoops(Function &function) { return splitAll(function.body); }

} // namespace brcc
