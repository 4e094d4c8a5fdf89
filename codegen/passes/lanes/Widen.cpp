// Control flow in lanes. Lanes that are not live compute on, so their assignments and scatters are
// masked. What a pass proved of an element does not hold for them: they keep every guard, and load
// from the start of an array.
#include "codegen/passes/lanes/Widener.h"
#include "ir/Analysis.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <algorithm>
#include <utility>

namespace brcc::lanes {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

Type maskType() { return {Scalar::Bool, count}; }

constexpr uint64_t largestGuess = 4000;
constexpr uint32_t secondLabels = 1000000;

bool isLoad(const Stmt &stmt) {
  return stmt.kind == Kind::Declare && stmt.operands[0].op == Op::Load;
}

bool loadsSameElement(const Stmt &a, const Stmt &b) {
  if (!isLoad(b) || a.operands[0].variable != b.operands[0].variable)
    return false;
  const std::vector<Expr> &left = a.operands[0].operands, &right = b.operands[0].operands;
  return (left.back().op == Op::Literal) == (right.back().op == Op::Literal) &&
         std::equal(left.begin(), left.end() - 1, right.begin(), sameTree);
}

bool setsParameter(const Stmt &stmt) {
  return stmt.kind == Kind::Assign && rootOf(stmt.operands[0]).variable->role != Role::Local;
}

bool holdsLoop(const Block &block) {
  bool found = false;
  forEachStmt(block, [&](const Stmt &stmt) { found |= stmt.kind == Kind::Loop; });
  return found;
}

/// Whether it is short, leaves no trace but its results, and ends whatever it loads.
bool mayRunTwice(const Function &flat) {
  bool safe = true;
  forEachStmt(flat.body,
              [&](const Stmt &stmt) { safe &= stmt.kind != Kind::Store && !stmt.isOpenLoop(); });
  return safe && expandedSize(flat.body) <= largestGuess;
}

/// Whether running it for no lane costs less than a test and a branch.
bool isCheap(const Block &block) {
  unsigned cost = 0;
  forEachStmt(block, [&](const Stmt &stmt) {
    cost += stmt.kind == Kind::Loop || stmt.kind == Kind::Store ? 100 : 0;
  });
  forEachExpr(block, [&](const Expr &expr) {
    bool isSlow = expr.op == Op::LoadLanes || expr.op == Op::Remainder ||
                  (expr.intrinsic && expr.intrinsic->approximate);
    cost += isSlow                  ? 100
            : expr.op == Op::Divide ? 10
                                    : !expr.operands.empty() && expr.op != Op::Splat;
  });
  return cost < 24;
}

} // namespace

Function widen(Module &module, const Function &flat, const Variances &variances) {
  return Widener(module, variances).run(flat);
}

Function Widener::run(const Function &flat) {
  Function result{
      .name = flat.name, .range = flat.range, .inlined = true, .branchlessClamps = true};
  for (const Variable *parameter : flat.parameters)
    result.parameters.push_back(&widened(*parameter));
  out = &result.body;
  if (mayRunTwice(flat))
    tryInteriorFirst(flat.body);
  live = saved("live", number(maskType(), 1));
  block(flat.body, result.body);
  return result;
}

// A branch at each of a stencil's loads would keep them all in memory until the last. So a first
// copy of the body takes them to lie inside their rows, and returns if they did.
void Widener::tryInteriorFirst(const Block &body) {
  auto results = body.end();
  while (results != body.begin() && setsParameter(results[-1]))
    --results;
  Block attempt, delivery, *outer = std::exchange(out, &attempt);
  guess = {saved("missed", zero(Scalar::Index))};
  live = saved("live", number(maskType(), 1));
  block({body.begin(), results}, attempt);
  block({results, body.end()}, delivery);
  delivery.push_back(ir::statement(Kind::Return));
  attempt.push_back(
      ir::branch(binary(Op::Equal, guess->missed, zero(Scalar::Index)), std::move(delivery)));
  out = outer;
  std::vector<const Variable *> gathers = std::exchange(guess, {})->gathers;
  if (gathers.empty() || (gathers.size() < 3 && !holdsLoop(body)))
    return;
  // Labels belong to the whole function.
  forEachStmt(attempt, [](Stmt &stmt) {
    if (stmt.label() != 0)
      stmt.payload = Label{stmt.label() + secondLabels};
  });
  Expr wideEnough;
  std::unordered_set<const Variable *> tested;
  for (const Variable *gather : gathers)
    if (tested.insert(gather).second) {
      Expr test = binary(Op::GreaterEqual, extent(*gather, 0), integer(Scalar::Index, count));
      wideEnough = tested.size() == 1 ? test : binary(Op::And, std::move(wideEnough), test);
    }
  out->push_back(ir::branch(std::move(wideEnough), std::move(attempt)));
}

Stmt Widener::ifAnyLive(Block body) const {
  return ir::branch(node(Op::AnyLane, Scalar::Bool, {live}), std::move(body));
}

bool Widener::block(std::span<const Stmt> statements, Block &into, bool isLoopBody) {
  Block *outer = std::exchange(out, &into);
  bool leaves = false;
  for (auto next = statements.begin(); next != statements.end();) {
    if (auto first = next; isLoad(*first)) {
      next = std::find_if_not(first, statements.end(),
                              [&](const Stmt &other) { return loadsSameElement(*first, other); });
      loads({first, next});
    } else if (statement(*next++)) {
      leaves = true;
      if (isLoopBody)
        out->push_back(ir::branch(unary(Op::Not, node(Op::AnyLane, Scalar::Bool, {live})),
                                  {ir::statement(Kind::Break)}));
    }
  }
  out = outer;
  return leaves;
}

bool Widener::statement(const Stmt &stmt) {
  switch (stmt.kind) {
  case Kind::Declare: {
    const Variable &variable = widened(*stmt.variable);
    out->push_back(declare(variable, variable.type.isArray()
                                         ? zero(variable.type)
                                         : splat(value(stmt.operands[0]), variable.type.width)));
    return false;
  }
  case Kind::If: return branch(stmt);
  case Kind::Scope: return scope(stmt);
  case Kind::Loop: {
    Stmt loop = ir::statement(Kind::Loop, stmt.operands);
    loop.payload = stmt.payload;
    bool leaves = block(stmt.body, loop.body, true);
    // With no lane live, nothing need hold of the uniform values that end the loop.
    out->push_back(level > 0 ? ifAnyLive(listOf(std::move(loop))) : std::move(loop));
    return leaves;
  }
  case Kind::Leave:
    if (!variances.diverges(stmt.label())) {
      out->push_back(stmt);
      return false;
    }
    out->push_back(assign(parked.at(stmt.label()), binary(Op::Or, parked.at(stmt.label()), live)));
    out->push_back(assign(live, zero(maskType())));
    left.insert(stmt.label());
    return true;
  default: assignment(stmt); return false;
  }
}

void Widener::assignment(const Stmt &stmt) {
  Expr place = value(stmt.operands[0]);
  bool isMasked = stmt.kind == Kind::Store ? level > 0 : variances.needsMask(stmt);
  if (place.op == Op::LoadLanes) {
    place.type.width = count;
    place.operands[0] = splat(std::move(place.operands[0]), count);
    out->push_back(ir::statement(Kind::Store, listOf(std::move(place), wide(stmt.operands[1]),
                                                     isMasked ? live : number(maskType(), 1))));
    return;
  }
  Expr given = splat(value(stmt.operands[1]), place.type.width);
  out->push_back(
      assign(place, isMasked ? select(live, std::move(given), place) : std::move(given)));
}

bool Widener::branch(const Stmt &stmt) {
  Expr test = value(stmt.operands[0]);
  Block arms[2];
  if (test.type.width == 1) {
    bool leaves = block(stmt.body, arms[0]);
    leaves |= block(stmt.other, arms[1]);
    out->push_back(ir::branch(std::move(test), std::move(arms[0]), std::move(arms[1])));
    return leaves;
  }
  // The test of a loop, or an early exit.
  if (stmt.other.empty() && stmt.body.size() == 1 && stmt.body[0].kind == Kind::Leave) {
    Expr leaving = saved("leaving", std::move(test)), waiting = parked.at(stmt.body[0].label());
    out->push_back(assign(waiting, binary(Op::Or, waiting, binary(Op::And, live, leaving))));
    out->push_back(assign(live, binary(Op::And, live, unary(Op::Not, leaving))));
    left.insert(stmt.body[0].label());
    return true;
  }
  Expr entered = saved("entered", live), taken = saved("taken", std::move(test));
  ++level;
  bool leaves = block(stmt.body, arms[0]);
  leaves |= block(stmt.other, arms[1]);
  --level;
  for (int arm = 0; arm < 2; ++arm) {
    if (arm == 1 && arms[1].empty() && !leaves)
      break;
    out->push_back(
        assign(live, binary(Op::And, entered, arm == 0 ? taken : unary(Op::Not, taken))));
    if (isCheap(arms[arm]))
      std::ranges::move(arms[arm], std::back_inserter(*out));
    else
      out->push_back(ifAnyLive(std::move(arms[arm])));
    // The lanes that come out of the first arm wait while the second runs.
    if (leaves && arm == 0)
      out->push_back(
          assign(entered, binary(Op::And, entered, binary(Op::Or, live, unary(Op::Not, taken)))));
  }
  out->push_back(
      assign(live, leaves ? binary(Op::Or, live, binary(Op::And, entered, taken)) : entered));
  return leaves;
}

bool Widener::scope(const Stmt &stmt) {
  bool diverges = variances.diverges(stmt.label());
  Expr entered;
  if (diverges) {
    entered = saved("entered", live);
    parked[stmt.label()] = saved("parked", zero(maskType()));
  }
  std::set<uint32_t> earlier = std::exchange(left, {});
  Stmt inner = ir::statement(Kind::Scope);
  if (!diverges)
    inner.payload = stmt.payload;
  level += diverges;
  block(stmt.body, inner.body);
  level -= diverges;
  out->push_back(std::move(inner));
  left.erase(stmt.label());
  bool leaves = !left.empty();
  if (diverges)
    out->push_back(assign(live, leaves ? binary(Op::Or, live, parked[stmt.label()]) : entered));
  left.merge(earlier);
  return leaves;
}

} // namespace brcc::lanes
