// Two rewrites of counted loops.
#include "codegen/passes/Counter.h"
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

/// The value that the statement before a loop gives its counter.
const Expr *startOf(const Stmt *before, const Variable *counter) {
  if (!before || !before->setsValue())
    return nullptr;
  bool sets = before->kind == Kind::Declare ? before->variable == counter
                                            : before->operands[0].op == Op::Variable &&
                                                  before->operands[0].variable == counter;
  return sets ? &before->operands.back() : nullptr;
}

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
    std::optional<Counter> counter = stmt.kind == Kind::Loop ? counterOf(stmt) : std::nullopt;
    const Expr *start =
        counter ? startOf(&stmt == block.data() ? nullptr : &stmt - 1, counter->variable) : nullptr;
    if (!start || start->op != Op::Literal || counter->bound->op != Op::Literal ||
        holdsOpenLoop(stmt.body) || jumpsOut(stmt.body, Kind::Break))
      continue;
    __int128 distance =
        (__int128{counter->bound->integer} - start->integer) * (counter->step > 0 ? 1 : -1) +
        counter->inclusive;
    __int128 step = std::abs(counter->step), turns = (distance + step - 1) / step;
    if (turns > 0 && turns <= mostTurns && turns * expandedSize(stmt.body) <= largestUnrolled) {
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
      : counter(counter), start(std::move(start)) {
    for (const Block *block : {&loop.body, &loop.other})
      forEachStmt(*block, [&](const Stmt &stmt) {
        changing.insert(stmt.variable);
        forEachWritten(stmt, [&](const Variable *variable) { changing.insert(variable); });
      });
    changing.erase(nullptr);
    if (!isInvariant(*counter.bound))
      return;
    forEachExpr(loop.body, [&](Expr &expr) {
      if (expr.op == Op::Clamp)
        unclamp(expr);
    });
  }

  std::vector<Expr> tests;

private:
  bool isInvariant(const Expr &expr) const {
    bool invariant = true;
    forEachNode(expr, [&](const Expr &part) {
      invariant &= !changing.contains(part.variable) && !part.callee &&
                   !(part.variable && part.variable->space == Space::Group);
    });
    return invariant;
  }

  bool isCounter(const Expr &expr) const {
    return expr.op == Op::Variable && expr.variable == counter.variable;
  }

  void require(Op op, const Expr &value, const Expr &shift, Expr limit) {
    Expr wide = convert(value, Scalar::Long);
    if (shift.op != Op::Literal || shift.integer != 0) {
      wide = binary(Op::Add, std::move(wide), shift);
      wide.safe = true;
    }
    Expr test = binary(op, std::move(wide), std::move(limit));
    if ((test.op != Op::Literal || test.integer == 0) &&
        std::ranges::none_of(tests, [&](const Expr &known) { return sameTree(known, test); }))
      tests.push_back(std::move(test));
  }

  void unclamp(Expr &clamped) {
    Expr &index = clamped.operands[0];
    Expr shift = zero(Scalar::Long);
    bool adds = index.op == Op::Add || index.op == Op::Subtract;
    if (adds && isCounter(index.operands[0]) && isInvariant(index.operands[1]))
      shift = convert(index.operands[1], Scalar::Long);
    else if (index.op == Op::Add && isCounter(index.operands[1]) && isInvariant(index.operands[0]))
      shift = convert(index.operands[0], Scalar::Long);
    else if (!isCounter(index))
      return;
    if (index.op == Op::Subtract)
      shift = unary(Op::Negate, std::move(shift));
    Op within = counter.inclusive ? Op::Less : Op::LessEqual;
    require(Op::GreaterEqual, start, shift, zero(Scalar::Long));
    require(within, *counter.bound, shift, convert(clamped.operands[1], Scalar::Long));
    if (adds) {
      require(within, *counter.bound, shift, integer(Scalar::Long, INT32_MAX));
      index.safe = true;
    }
    clamped = convert(Expr(std::move(index)), Scalar::Index);
  }

  const Counter &counter;
  Expr start;
  std::unordered_set<const Variable *> changing;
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
  if (!counter || counter->step < 0 || !counter->update->safe ||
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
