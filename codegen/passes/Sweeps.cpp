#include "codegen/analysis/Inductions.h"
#include "codegen/passes/Passes.h"
#include "codegen/passes/Rewrite.h"
#include "codegen/passes/SweepOperands.h"
#include "ir/Analysis.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <span>
#include <unordered_set>

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;
using Statements = std::span<const Stmt>;

constexpr uint64_t largestKernel = 4000, mostStateBytes = 256;
constexpr size_t mostSweeps = 4, mostOperands = 8;
/// A shorter loop does better unrolled.
constexpr int64_t fewestTurns = 8;

const Variable *addParameter(Module &module, std::string name, Type type, Role role) {
  return &module.add(Variable{.name = std::move(name),
                              .type = std::move(type),
                              .role = role,
                              .writable = role == Role::Output});
}

Function partOf(const Function &kernel, const char *suffix) {
  return {.name = kernel.name + suffix, .range = kernel.range, .inlined = true};
}

std::vector<const Variable *> constantsAndGathersOf(const Function &kernel) {
  std::vector<const Variable *> found;
  std::ranges::copy_if(kernel.parameters, std::back_inserter(found), [](const Variable *each) {
    return isSameForAllElements(*each) && !each->writable;
  });
  return found;
}

template <class Test> bool anyExpr(Statements statements, Test test) {
  bool found = false;
  forEachExpr(statements, [&](const Expr &expr) { found |= test(expr); });
  return found;
}

bool holds(Statements statements, Kind kind) {
  bool found = false;
  forEachStmt(statements, [&](const Stmt &stmt) { found |= stmt.kind == kind; });
  return found;
}

bool writes(Statements statements, const Variable *variable) {
  bool found = false;
  forEachStmt(statements, [&](const Stmt &stmt) {
    forEachWritten(stmt, [&](const Variable *written) { found |= written == variable; });
  });
  return found;
}

/// How often it is mentioned, other than as what an assignment sets.
int readsOf(Statements statements, const Variable *variable) {
  int count = 0;
  forEachExpr(statements, [&](const Expr &expr) { count += expr.variable == variable; });
  forEachStmt(statements, [&](const Stmt &stmt) {
    count -= stmt.kind == Kind::Assign && rootOf(stmt.operands[0]).variable == variable;
  });
  return count;
}

bool touchesScatter(Statements statements) {
  return anyExpr(statements, [](const Expr &expr) {
    return expr.variable && expr.variable->isIndexed() && expr.variable->writable;
  });
}

/// What may run before the statement, and then `last` in its place.
std::optional<Block> upTo(const Block &block, const Stmt &target, const Block &last,
                          bool &branches) {
  for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
    if (&*stmt == &target) {
      Block start(block.begin(), stmt);
      start.insert(start.end(), last.begin(), last.end());
      return start;
    }
    for (Block Stmt::*arm : {&Stmt::body, &Stmt::other})
      if (std::optional<Block> inner = upTo((*stmt).*arm, target, last, branches)) {
        Block start(block.begin(), stmt);
        start.emplace_back(statement(stmt->kind, stmt->operands)).*arm = std::move(*inner);
        branches |= stmt->kind == Kind::If;
        return start;
      }
  }
  return {};
}

void continueAsReturn(Block &block) {
  for (Stmt &stmt : block) {
    if (stmt.kind == Kind::Continue)
      stmt.kind = Kind::Return;
    if (stmt.kind != Kind::Loop)
      for (Block *inner : {&stmt.body, &stmt.other})
        continueAsReturn(*inner);
  }
}

/// Makes a sweep of one loop of the function that becomes Sweeps::after.
class Cutter {
public:
  Cutter(Module &module, const Function &kernel, const Symbols &symbols, Function &after,
         Stmt &loop, Definitions formulas, CountedLoop counted)
      : module(module), kernel(kernel), symbols(symbols), after(after), loop(loop),
        formulas(std::move(formulas)), counted(std::move(counted)), turn(partOf(kernel, "_turn")) {}

  /// Says why it cannot, if the loop has operands.
  const char *cut() {
    sweep.range = loop.range;
    sweep.turns = formulas.of(counted.turns);
    const Induction &counter = counted.inductions[0];
    const bool mayBeRagged = isLiteral(counter.step, 1) && sizeOf(counter.step.type.scalar) == 4;
    if (sweep.turns && (symbolsIn(*sweep.turns, symbols) & 1) != 0)
      sweep.turns.reset();
    formulas.forgetWrites(loop);
    defineInductions();
    findTurn();
    if (sweep.operands.empty())
      return nullptr;
    if (!sweep.turns && (!mayBeRagged || loop.operands[0].op == Op::NotEqual))
      return "the loop's length differs between elements, and it does not count up by one";
    if (!sweep.turns)
      countFromOffset();
    if (sweep.operands.size() > mostOperands)
      return "the loop gathers too many different values";
    if (const char *reason = findState())
      return reason;
    std::optional<Block> start = upTo(after.body, loop, {}, sweep.isConditional);
    if (touchesScatter(*start) || touchesScatter({&loop, 1}))
      return "the kernel uses a scatter in or before the loop";
    sweep.isConditional |= holds(*start, Kind::Return);
    finish();
    return nullptr;
  }

  Sweep sweep;

private:
  /// In a ragged sweep the turn is the counter.
  void defineInductions() {
    const Expr now = read(*symbols[turnSymbol]);
    const Induction &counter = counted.inductions[0];
    for (const Induction &each : counted.inductions)
      if (sweep.turns && each.start)
        formulas.define(*each.variable, each.component, each.after(*each.start, now));
    if (!sweep.turns)
      formulas.define(*counter.variable, counter.component, convert(now, counter.step.type.scalar));
  }

  /// If all operands depend on the position only through one sum, as in `value[offset[i] + k]`,
  /// then that sum becomes the turn, and elements share panels as if they had counted from their
  /// offsets.
  void countFromOffset() {
    const Induction &counter = counted.inductions[0];
    const Expr now = convert(read(*symbols[turnSymbol]), counter.step.type.scalar);
    std::optional<Expr> sum, found;
    forEachNode(sweep.operands[0].value, [&](const Expr &part) {
      for (size_t side = 0; part.op == Op::Add && side < 2 && !sum; ++side)
        if (sameTree(part.operands[side], now) && symbolsIn(part.operands[1 - side], symbols) == 1)
          std::tie(sum, found) = std::pair(part, part.operands[1 - side]);
    });
    if (!sum || !kernel.find(Role::Instance))
      return;
    auto replaced = [&](Expr formula, const Expr &with) {
      forEachNode(formula, [&](Expr &part) { part = sameTree(part, *sum) ? with : part; });
      return formula;
    };
    for (const SweepOperand &each : sweep.operands)
      if (symbolsIn(replaced(each.value, zero(now.type)), symbols) != 0)
        return;
    for (SweepOperand &each : sweep.operands) {
      each.value = replaced(each.value, now);
      each.access = replaced(each.access, now);
      each.symbols = 1U << turnSymbol;
      each.along = turnSymbol;
    }
    offset = found;
    formulas.define(*counter.variable, counter.component, binary(Op::Subtract, now, *found));
  }

  bool isInduction(const Variable *variable) const {
    return std::ranges::count(counted.inductions, variable, &Induction::variable) > 0;
  }

  /// Those from outside the loop that the turn mentions, in order.
  std::vector<const Variable *> outerVariables() const {
    std::unordered_set<const Variable *> seen;
    std::vector<const Variable *> found;
    forEachStmt(turn.body, [&](const Stmt &stmt) { seen.insert(stmt.variable); });
    for (const SweepOperand &operand : sweep.operands)
      seen.insert(operand.parameter);
    forEachExpr(turn.body, [&](const Expr &expr) {
      const Variable *variable = expr.variable;
      if (variable && !isSameForAllElements(*variable) && variable->role != Role::Table &&
          std::ranges::count(symbols, variable) == 0 && seen.insert(variable).second)
        found.push_back(variable);
    });
    return found;
  }

  void declareInTurn(const Variable &outer, Expr value) {
    const Variable &own = module.add(Variable{.name = outer.name, .type = outer.type});
    rename(turn.body, {{&outer, &own}});
    turn.body.insert(turn.body.begin(), declare(own, std::move(value)));
  }

  void findTurn() {
    turn.body = loop.body;
    // A continue must not skip a step that matters.
    const bool stepsMatter = !std::ranges::all_of(loop.other, [&](const Stmt &step) {
      const Variable *stepped =
          step.kind == Kind::Assign ? rootOf(step.operands[0]).variable : nullptr;
      return isInduction(stepped) && formulas.of(read(*stepped));
    });
    if (stepsMatter && jumpsOut(loop.body, Kind::Continue))
      return;
    continueAsReturn(turn.body);
    if (stepsMatter)
      turn.body.insert(turn.body.end(), loop.other.begin(), loop.other.end());
    // Old C declares a turn's temporaries at the top of the function.
    for (const Variable *each : outerVariables())
      if (each->role == Role::Local && !each->type.isArray() && !isInduction(each) &&
          readsOf(after.body, each) == readsOf({&loop, 1}, each) &&
          !mentions(loop.operands[0], each) && !counted.mayGoOn && overwrites(turn, *each))
        declareInTurn(*each, zero(each->type));
    sweep.operands = hoistOperands(module, turn.body, formulas, symbols);
  }

  /// Returns its number.
  unsigned addState(const std::string &name, const Expr &value, bool changes) {
    const Variable &kept = *addParameter(module, name, value.type, Role::Output);
    sweep.state.push_back({&kept, changes});
    saving.push_back(assign(read(kept), value));
    inTurn.push_back(changes ? &kept : addParameter(module, name, value.type, Role::Input));
    return sweep.state.size() - 1;
  }

  const char *findState() {
    for (const Variable *each : outerVariables())
      if (std::optional<Expr> formula = formulas.of(read(*each));
          formula && (isInduction(each) || !readsGather(*formula)))
        declareInTurn(*each, *formula);
      else if (each->role == Role::Local && !each->type.isArray() && !counted.mayGoOn &&
               readsOf(turn.body, each) == 0 &&
               readsOf(after.body, each) == readsOf({&loop, 1}, each))
        declareInTurn(*each, zero(each->type));
    removeUnused(turn.body);
    uint64_t bytes = 0;
    for (const Variable *each : outerVariables()) {
      if (each->type.isArray())
        return "the loop keeps an array from one turn to the next";
      bytes += each->type.size();
      const bool changes = writes(turn.body, each);
      unsigned number = addState(each->name, read(*each), changes);
      rename(turn.body, {{each, inTurn[number]}});
      if (changes)
        results.push_back(each);
    }
    return bytes > mostStateBytes ? "the loop keeps too much from one turn to the next" : nullptr;
  }

  void finishTurn() {
    Function trial = turn;
    unrollShortLoops(trial);
    const bool mayNotEnd = module.add(std::move(trial)).effects.loops;
    if (sweep.turns && (sweep.isConditional || mayNotEnd))
      sweep.reached = addState("reached", integer(Scalar::Int, 1), false);
    if (sweep.reached && mayNotEnd)
      turn.body = {branch(convert(read(*inTurn.back()), Scalar::Bool), std::move(turn.body))};
    if (!sweep.turns) {
      Expr first = counted.inductions[0].place();
      if (offset)
        first = binary(Op::Add, first, substituted(*offset, positions()));
      first = convert(first, Scalar::Long);
      sweep.first = addState("first", first, false);
      sweep.end =
          addState("end", binary(Op::Add, first, convert(counted.turns, Scalar::Long)), false);
    }
    const Variable &position = *addParameter(module, "position", {Scalar::Int, 4}, Role::Instance);
    const Variable &number = *addParameter(module, "turn", Scalar::UInt, Role::Constant);
    Substitution values{{symbols[turnSymbol], read(number)}};
    for (unsigned axis = 0; axis < 4; ++axis)
      values[symbols[axis]] = component(read(position), axis);
    forEachStmt(turn.body, [&](Stmt &stmt) {
      for (Expr &operand : stmt.operands)
        operand = substituted(std::move(operand), values);
    });
    turn.parameters = constantsAndGathersOf(kernel);
    turn.parameters.insert(turn.parameters.end(), {&position, &number});
    turn.parameters.insert(turn.parameters.end(), inTurn.begin(), inTurn.end());
    for (const SweepOperand &operand : sweep.operands)
      turn.parameters.push_back(operand.parameter);
    sweep.turn = &module.add(std::move(turn));
  }

  /// What stands for the loop: the variables as it leaves them.
  Block outcome() {
    const Variable &turns = module.add(Variable{.name = "turns", .type = Scalar::UInt});
    Block block{declare(turns, counted.turns)};
    for (const Induction &each : counted.inductions) {
      Induction inPlace = each;
      inPlace.step = substituted(each.step, positions());
      block.push_back(assign(each.place(), inPlace.after(each.place(), read(turns))));
    }
    for (const Variable *each : results) {
      after.parameters.push_back(
          addParameter(module, each->name + "_result", each->type, Role::Input));
      block.push_back(assign(read(*each), read(*after.parameters.back())));
    }
    if (counted.mayGoOn)
      block.push_back(loop);
    return block;
  }

  /// The symbols in terms of the kernel's own position.
  Substitution positions() const {
    const Variable *position = kernel.find(Role::Instance);
    Substitution values;
    for (unsigned axis = 0; position && axis < 4; ++axis)
      values[symbols[axis]] = component(read(*position), axis);
    return values;
  }

  void finish() {
    finishTurn();
    Function before = partOf(kernel, "_before");
    before.parameters = after.parameters;
    for (const SweepState &each : sweep.state)
      before.parameters.push_back(each.parameter);
    before.body = *upTo(after.body, loop, saving, sweep.isConditional);
    removeUnused(before.body);
    sweep.before = &module.add(std::move(before));
    loop = statement(Kind::Scope, {}, outcome());
  }

  Module &module;
  const Function &kernel;
  const Symbols &symbols;
  Function &after;
  Stmt &loop;
  Definitions formulas;
  CountedLoop counted;
  Function turn;
  /// What the turn of a ragged sweep adds to the counter.
  std::optional<Expr> offset;
  /// For each variable of the state: how `before` sets it, and the parameter of `turn`.
  Block saving;
  std::vector<const Variable *> inTurn;
  /// The kernel's variables whose state changes.
  std::vector<const Variable *> results;
};

bool isShort(const CountedLoop &counted, const Definitions &formulas) {
  std::optional<Expr> turns = formulas.of(counted.turns);
  turns = turns ? constantValue(*turns) : std::nullopt;
  return turns && turns->integer < fewestTurns;
}

} // namespace

Sweeps findSweeps(Module &module, const Function &original) {
  Sweeps found;
  if (original.effects.size > largestKernel || !original.find(Role::Gather))
    return found;
  for (unsigned i = 0; i < found.symbols.size(); ++i)
    found.symbols[i] = addParameter(module, std::string(1, "xyzwt"[i]),
                                    i == turnSymbol ? Scalar::UInt : Scalar::Int, Role::Constant);
  const Function &kernel = inlineGatherCalls(module, original);
  Function after = partOf(kernel, "_after");
  after.parameters = kernel.parameters;
  after.body = kernel.body;

  Definitions formulas(kernel, found.symbols);
  auto cut = [&](Stmt &loop) -> const char * {
    if (jumpsOut(loop.body, Kind::Break) || jumpsOut(loop.other, Kind::Break) ||
        holds({&loop, 1}, Kind::Return))
      return "the loop can end early";
    std::optional<CountedLoop> counted = countedLoopOf(loop, formulas);
    if (!counted)
      return "the loop does not count by a fixed step to a fixed bound";
    // Only an int position can be had again after the loop.
    if (isShort(*counted, formulas) ||
        (!kernel.find(Role::Instance) &&
         std::ranges::any_of(counted->inductions, [&](const Induction &each) {
           return symbolsIn(each.step, found.symbols) != 0;
         })))
      return nullptr;
    Cutter cutter(module, kernel, found.symbols, after, loop, formulas, std::move(*counted));
    const char *refusal = cutter.cut();
    if (cutter.sweep.turn)
      found.each.push_back(std::move(cutter.sweep));
    return refusal;
  };
  formulas.follow(after.body, [&](Stmt &stmt) {
    if (stmt.kind != Kind::Loop)
      return stmt.kind != Kind::Switch;
    const Range range = stmt.range;
    if (found.each.size() == mostSweeps || !anyExpr(stmt.body, readsGather))
      return false;
    if (const char *refusal = cut(stmt); refusal && !found.refusal)
      std::tie(found.refused, found.refusal) = std::pair(range, refusal);
    return false;
  });

  if (found.each.empty()) {
    Sweep once{.range = kernel.range, .turns = integer(Scalar::UInt, 1)};
    once.operands =
        hoistCrossings(module, after.body, Definitions(kernel, found.symbols), found.symbols);
    if (once.operands.empty() || once.operands.size() > mostOperands)
      return found;
    for (const SweepOperand &operand : once.operands)
      after.parameters.push_back(operand.parameter);
    found.each.push_back(std::move(once));
  }
  removeUnused(after.body);
  found.after = &module.add(std::move(after));
  return found;
}

const Function &fetcherOf(Module &module, const Function &kernel, const Symbols &symbols,
                          const SweepOperand &operand, unsigned inLanes) {
  Function fetcher = partOf(kernel, "_fetch");
  fetcher.parameters = constantsAndGathersOf(kernel);
  Substitution values;
  for (unsigned i = 0; i < symbols.size(); ++i) {
    const Variable &given =
        i == inLanes ? *addParameter(module, "position", {Scalar::Int, 4}, Role::Instance)
                     : *addParameter(module, symbols[i]->name, Scalar::Int, Role::Constant);
    fetcher.parameters.push_back(&given);
    values[symbols[i]] = convert(component(read(given), 0), symbols[i]->type.scalar);
  }
  fetcher.parameters.push_back(addParameter(module, "fetched", operand.value.type, Role::Output));
  fetcher.body = {assign(read(*fetcher.parameters.back()), substituted(operand.value, values))};
  return module.add(std::move(fetcher));
}

} // namespace brcc
