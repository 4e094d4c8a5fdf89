// Runs the kernel on symbols. Each assignment makes a new variable, except to an array.
#include "codegen/passes/Straighten.h"
#include "codegen/analysis/Counter.h"
#include "codegen/passes/Passes.h"
#include "codegen/passes/Rewrite.h"
#include "ir/Analysis.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

/// Of all statements that are run here, those of trials included.
constexpr unsigned mostSteps = 20'000;
constexpr unsigned mostUncountedTurns = 256, deepestNesting = 64;

Expr word(int64_t value) { return integer(Scalar::Int, value); }

bool isNamed(const Expr &expr, std::string_view intrinsic) {
  return expr.intrinsic && expr.intrinsic->name == intrinsic;
}

bool isConstant(const Expr &expr) {
  return expr.op == Op::Literal ||
         ((expr.op == Op::Splat || expr.op == Op::Construct) && expr.type.isNumeric() &&
          std::ranges::all_of(expr.operands, isConstant));
}

/// Whether every device would compute this very constant.
bool isPortable(const Expr &constant) {
  if (constant.op != Op::Literal)
    return std::ranges::all_of(constant.operands, isPortable);
  if (isReal(constant.type.scalar))
    return constant.real == 0 || std::isnormal(static_cast<float>(constant.real));
  return !isFixed(constant.type.scalar) &&
         (constant.type.scalar != Scalar::Index || constant.integer == int32_t(constant.integer));
}

/// Its operands are folded already.
Expr folded(Expr expr) {
  std::vector<Expr> &operands = expr.operands;
  if (operands.empty() || expr.op == Op::Call)
    return expr;
  const Expr &first = operands[0], &last = operands.back();
  if (expr.op == Op::Swizzle && expr.type.isScalar())
    if (first.op == Op::Construct || first.op == Op::Splat)
      return component(first, expr.component(0));
  if (first.op == Op::Literal && expr.op == Op::Select)
    return operands[first.integer != 0 ? 1 : 2];
  if (first.op == Op::Literal && (expr.op == Op::And || expr.op == Op::Or))
    return operands[(first.integer != 0) == (expr.op == Op::And)];
  if (first.op == Op::Literal && isNamed(expr, "floor") && isPortable(first))
    return real(expr.type.scalar, std::floor(first.real));
  bool onSignedLiterals =
      first.op == Op::Literal && last.op == Op::Literal && first.type != Scalar::ULong;
  if (onSignedLiterals && expr.op == Op::Clamp)
    return integer(Scalar::Index, std::clamp<int64_t>(first.integer, 0, last.integer - 1));
  if (onSignedLiterals && (isNamed(expr, "$min") || isNamed(expr, "$max")))
    return (first.integer < last.integer) == isNamed(expr, "$min") ? first : last;
  const Variable *root = isPartOfOperand(expr) ? rootOf(expr).variable : nullptr;
  bool readsTable = root && root->role == Role::Table;
  if (!expr.type.isNumeric() ||
      !(readsTable || std::ranges::all_of(operands, [](const Expr &operand) {
          return isConstant(operand) && isPortable(operand);
        })))
    return expr;
  std::optional<Expr> value = constantValue(expr);
  return value && isConstant(*value) && isPortable(*value) ? *value : expr;
}

bool leavesBy(const Block &block, Kind jump) {
  bool returns = false;
  forEachStmt(block, [&](const Stmt &stmt) { returns |= stmt.kind == Kind::Return; });
  return jump == Kind::Return ? returns : jumpsOut(block, jump);
}

class Straightener {
public:
  Straightener(Module &module, unsigned unrolled) : module(module), unrolled(unrolled) {}

  Straight run(const Function &kernel) {
    where = kernel.range;
    Expr position = node(Op::Construct, Type(Scalar::Int, 4));
    for (unsigned axis = 0; axis < 4; ++axis) {
      formulas.position[axis] =
          &module.add(Variable{.name = {"xyzw"[axis]}, .type = Scalar::Int, .writable = false});
      position.operands.push_back(read(*formulas.position[axis]));
    }
    for (const Variable *each : kernel.parameters) {
      if (isPosition(each->role))
        state.values.emplace_back(each, named(each->name, convert(position, each->type.scalar)));
      else
        result.parameters.push_back(each);
      if (each->isOutput())
        state.values.emplace_back(each, declared(each->name, read(*each)));
    }
    block(withoutJumps(kernel.body, Kind::Return));
    for (const Variable *each : kernel.parameters)
      if (each->isOutput())
        out->push_back(assign(read(*each), *valueOf(each)));
    return std::move(result);
  }

private:
  struct State {
    /// Of the kernel's variables that are in scope: a constant, or a variable of the new code.
    std::vector<std::pair<const Variable *, Expr>> values;
    /// The size of the code so far.
    uint64_t operations = 0;
  };

  [[noreturn]] void refuse(const char *reason) const { throw Crooked{where, reason}; }

  void step(unsigned depth) {
    if (++steps > mostSteps || depth > deepestNesting)
      refuse("the kernel is too long to unroll");
  }

  Expr *valueOf(const Variable *variable) {
    for (auto each = state.values.rbegin(); each != state.values.rend(); ++each)
      if (each->first == variable)
        return &each->second;
    return nullptr;
  }

  void emit(Stmt stmt) {
    state.operations += operationsOf(stmt.operands.back());
    out->push_back(std::move(stmt));
  }

  /// A variable that may be assigned, so that no formula follows it.
  Expr declared(const std::string &name, Expr value) {
    const Variable &variable = module.add(Variable{.name = name, .type = value.type});
    emit(declare(variable, std::move(value)));
    return read(variable);
  }

  Expr named(const std::string &name, Expr value) {
    if (isConstant(value) || value.op == Op::Variable)
      return value;
    // Such as a counter that started from the position, less the position.
    if (std::optional<Expr> formula = isScalarWord(value.type) ? formulas.of(value) : std::nullopt;
        formula && formula->depth <= 4 && !formulas.followsPosition(*formula))
      if (value = std::move(*formula); value.op == Op::Literal)
        return value;
    Expr variable = declared(name, value);
    formulas.define(*variable.variable, value);
    return variable;
  }

  Expr gathered(Expr access) {
    GatherRead noted{
        &module.add(Variable{.name = access.variable->name + "_at", .type = access.type}),
        access.variable,
        {},
        repeats};
    for (const Expr &index : access.operands)
      if (std::optional<Expr> formula = formulas.of(index))
        noted.indexFormulas.push_back(std::move(*formula));
    if (noted.indexFormulas.size() == access.operands.size())
      reads.push_back(noted);
    ++state.operations;
    out->push_back(declare(*noted.value, std::move(access)));
    return read(*noted.value);
  }

  /// Gives the call copies of the variables that it changes.
  void prepareCall(const Expr &call) {
    if (call.callee->effects.loops)
      refuse("a function that it calls has a long loop");
    for (size_t i = 0; i < call.operands.size(); ++i) {
      if (!call.callee->parameters[i]->writable)
        continue;
      const Variable *changed = rootOf(call.operands[i]).variable;
      if (!changed->type.isArray())
        *valueOf(changed) = declared(changed->name, *valueOf(changed));
      else if (!isLiteral(active, 1))
        refuse("a call in a branch changes an array");
    }
  }

  Expr value(const Expr &expr) {
    if (expr.op == Op::Variable) {
      const Expr *known = valueOf(expr.variable);
      return known ? *known : expr;
    }
    if (expr.callee)
      prepareCall(expr);
    std::vector<Expr> operands;
    operands.reserve(expr.operands.size());
    for (const Expr &operand : expr.operands)
      operands.push_back(value(operand));
    Expr made = node(expr.op, expr.type, std::move(operands));
    std::tie(made.payload, made.variable, made.callee, made.intrinsic, made.integer, made.real) =
        std::tie(expr.payload, expr.variable, expr.callee, expr.intrinsic, expr.integer, expr.real);
    if (expr.op == Op::Access)
      return gathered(std::move(made));
    if (expr.callee && expr.callee->effects.writes && !expr.type.isVoid())
      return declared("t", std::move(made));
    return folded(std::move(made));
  }

  void assignment(const Expr &place, Expr given) {
    const Variable *root = rootOf(place).variable;
    if (root->type.isArray()) {
      Expr target = value(place);
      return emit(assign(target, folded(select(active, std::move(given), target))));
    }
    given = named(root->name, std::move(given));
    if (place.op == Op::Swizzle && place.operands[0].op == Op::Variable) {
      std::vector<Expr> components = scalarsIn(*valueOf(root));
      for (unsigned i = 0; i < place.type.width; ++i)
        components[place.component(i)] = component(given, i);
      given = named(root->name, node(Op::Construct, root->type, std::move(components)));
    } else if (place.op != Op::Variable) {
      Expr copy = *valueOf(root) = declared(root->name, *valueOf(root));
      emit(assign(value(place), std::exchange(given, copy)));
    }
    *valueOf(root) = std::move(given);
  }

  void branch(const Stmt &stmt) {
    Expr test = named("taken", value(stmt.operands[0]));
    if (test.op == Op::Literal)
      return block(test.integer != 0 ? stmt.body : stmt.other);
    auto arm = [&](const Block &statements, Expr condition) {
      auto before = state.values;
      Expr outer = std::exchange(active, folded(binary(Op::And, active, std::move(condition))));
      block(statements);
      active = std::move(outer);
      return std::exchange(state.values, std::move(before));
    };
    auto whenTrue = arm(stmt.body, test), whenFalse = arm(stmt.other, unary(Op::Not, test));
    for (size_t i = 0; i < state.values.size(); ++i) {
      const Expr &a = whenTrue[i].second, &b = whenFalse[i].second;
      state.values[i].second =
          sameTree(a, b) ? a : named(state.values[i].first->name, select(test, a, b));
    }
  }

  /// Moves what follows a jump to the block's end into the arms that do not jump.
  Block withoutJumps(Block statements, Kind jump, unsigned depth = 0) {
    step(depth);
    auto first =
        std::ranges::find_if(statements, [&](const Stmt &stmt) { return leavesBy({stmt}, jump); });
    if (first == statements.end())
      return statements;
    Block rest(first + 1, statements.end());
    statements.erase(first + 1, statements.end());
    Stmt &last = statements.back();
    if (last.kind == jump) {
      statements.pop_back();
      return statements;
    }
    if (last.kind != Kind::If && last.kind != Kind::Scope) {
      where = last.range;
      refuse(last.kind == Kind::Loop ? "the loop can end early" : "it has a switch");
    }
    for (Block *arm : {&last.body, &last.other})
      if (last.kind == Kind::If || arm == &last.body) {
        steps += expandedSize(rest) / 8;
        if (completes(*arm))
          arm->insert(arm->end(), rest.begin(), rest.end());
        *arm = withoutJumps(std::move(*arm), jump, depth + 1);
      }
    return statements;
  }

  static std::set<const Variable *> writtenIn(const Stmt &loop) {
    std::set<const Variable *> written;
    for (const Block *part : {&loop.body, &loop.other})
      forEachStmt(*part, [&](const Stmt &stmt) {
        forEachWritten(stmt, [&](const Variable *variable) { written.insert(variable); });
      });
    return written;
  }

  /// The formula of a loop's bound, if the loop cannot change it.
  std::optional<Expr> fixedBoundOf(const Stmt &loop, const Counter &counter) {
    for (const Variable *written : writtenIn(loop))
      if (mentions(*counter.bound, written))
        return {};
    return formulas.of(value(*counter.bound));
  }

  std::optional<int64_t> turnsBetween(const Expr &start, const Expr &bound,
                                      const Counter &counter) const {
    Sum distance(bound);
    distance.add(Sum(start), -1);
    auto from = formulas.rangeOf(Sum(start)), to = formulas.rangeOf(Sum(bound));
    if (!from || !to || !distance.terms.empty())
      return {};
    // The counter must not wrap round.
    int64_t lowest = start.type.scalar == Scalar::Int ? INT32_MIN : 0;
    if (std::min(from->first, to->first + std::min<int64_t>(counter.step, 0)) < lowest ||
        to->second + counter.step > INT32_MAX)
      return {};
    int64_t stride = std::abs(counter.step);
    int64_t length = (to->first - from->first) * (counter.step / stride) + counter.inclusive;
    return std::max<int64_t>(length + stride - 1, 0) / stride;
  }

  /// Of a minimum or maximum, the operand that follows the position.
  Expr loosened(const Expr &limit, std::string_view intrinsic) const {
    return isNamed(limit, intrinsic) ? limit.operands[!formulas.followsPosition(limit.operands[0])]
                                     : limit;
  }

  /// A loop from max(x - r, 0) to min(x + r, last) takes all turns from x - r to x + r, and skips
  /// some.
  bool loosenedLoop(Stmt loop, const Counter &counter, const Expr &start, const Expr &bound) {
    Expr first = loosened(start, "$max");
    std::optional<int64_t> turns = turnsBetween(first, loosened(bound, "$min"), counter);
    if (!turns || counter.step != 1 || loop.other.size() != 1)
      return false;
    const Variable *variable = counter.variable;
    Expr from = named("first", start), &test = loop.operands[0];
    Expr past = binary(Op::Add, bound, number(bound.type, counter.inclusive));
    Expr after = named(variable->name, select(value(test), std::move(past), from));
    loop.body = {ir::branch(binary(Op::And, binary(Op::GreaterEqual, read(*variable), from), test),
                            std::move(loop.body))};
    *valueOf(variable) = named(variable->name, std::move(first));
    countedLoop(loop, counter, *turns);
    *valueOf(variable) = std::move(after);
    return true;
  }

  void loop(Stmt stmt) {
    if (jumpsOut(stmt.body, Kind::Break) || jumpsOut(stmt.other, Kind::Break))
      refuse("the loop can end early");
    stmt.body = withoutJumps(std::move(stmt.body), Kind::Continue);
    std::optional<Counter> counter = counterOf(stmt);
    if (counter && isScalarWord(counter->variable->type) && valueOf(counter->variable)) {
      std::optional<Expr> start = formulas.of(*valueOf(counter->variable)),
                          bound = fixedBoundOf(stmt, *counter);
      if (auto turns = start && bound ? turnsBetween(*start, *bound, *counter) : std::nullopt)
        return countedLoop(stmt, *counter, *turns);
      if (start && bound && loosenedLoop(stmt, *counter, *start, *bound))
        return;
    }
    for (unsigned turns = 0;; ++turns) {
      Expr test = value(stmt.operands[0]);
      if (isLiteral(test, 0))
        return;
      if (test.op != Op::Literal || turns == mostUncountedTurns) {
        where = stmt.range;
        refuse("the loop's turns are not the same for all elements, or not known at the launch");
      }
      turn(stmt);
    }
  }

  void turn(const Stmt &loop) {
    block(loop.body);
    block(loop.other);
  }

  void countedLoop(const Stmt &loop, const Counter &counter, int64_t turns) {
    State before = state;
    size_t statements = out->size(), gathers = reads.size();
    for (int64_t done = 1; done <= turns; ++done) {
      turn(loop);
      uint64_t each = (state.operations - before.operations + done - 1) / done;
      if (turns > 1 && std::max<uint64_t>(each, 1) * turns > unrolled) {
        state = std::move(before);
        out->resize(statements);
        reads.resize(gathers);
        uint64_t run = std::bit_floor(std::max<uint64_t>(unrolled / (2 * each + 1), 1));
        return rolledLoop(loop, counter, turns, static_cast<int64_t>(run));
      }
    }
  }

  /// Each turn of the new loop is `run` turns of the old.
  void rolledLoop(const Stmt &loop, const Counter &counter, int64_t turns, int64_t run) {
    std::set<const Variable *> written = writtenIn(loop);
    std::vector<std::pair<const Variable *, Expr>> carried;
    for (const auto &[variable, known] : state.values)
      if (written.contains(variable) && variable != counter.variable && !variable->type.isArray())
        carried.emplace_back(variable, declared(variable->name, known));
    const Variable &count = module.add(Variable{.name = "turn", .type = Scalar::Int});
    int64_t rounds = formulas.turns[&count] = turns / run;
    Expr start = *valueOf(counter.variable);
    auto enter = [&](Expr round) {
      for (const auto &[variable, cell] : carried)
        *valueOf(variable) = declared(variable->name, cell);
      Expr advance = binary(Op::Multiply, std::move(round), word(run * counter.step));
      *valueOf(counter.variable) = named(
          counter.variable->name, binary(Op::Add, start, convert(advance, start.type.scalar)));
    };

    Block body, *outer = std::exchange(out, &body);
    double outerRepeats = std::exchange(repeats, repeats * static_cast<double>(rounds));
    enter(read(count));
    for (int64_t i = 0; i < run; ++i)
      turn(loop);
    for (const auto &[variable, cell] : carried)
      emit(assign(cell, *valueOf(variable)));
    repeats = outerRepeats;
    out = outer;
    Stmt rolled =
        statement(Kind::Loop, {binary(Op::Less, read(count), word(rounds))}, std::move(body),
                  {assign(read(count), binary(Op::Add, read(count), word(1)))});
    rolled.payload = Unrolling{0};
    out->push_back(statement(Kind::Scope, {}, listOf(declare(count, word(0)), std::move(rolled))));
    enter(word(rounds));
    for (int64_t i = 0; i < turns % run; ++i)
      turn(loop);
  }

  void block(const Block &statements) {
    size_t outside = state.values.size();
    step(++nesting);
    for (const Stmt &stmt : statements) {
      step(nesting);
      where = stmt.range.first != 0 ? stmt.range : where;
      switch (stmt.kind) {
      case Kind::Declare: {
        const Variable &variable = *stmt.variable;
        Expr first = value(stmt.operands[0]);
        first = variable.type.isArray() ? declared(variable.name, std::move(first))
                                        : named(variable.name, std::move(first));
        state.values.emplace_back(&variable, std::move(first));
        break;
      }
      case Kind::Assign: assignment(stmt.operands[0], value(stmt.operands[1])); break;
      case Kind::Evaluate:
        if (Expr call = value(stmt.operands[0]); call.op == Op::Call)
          emit(statement(Kind::Evaluate, listOf(std::move(call))));
        break;
      case Kind::If: branch(stmt); break;
      case Kind::Loop: loop(stmt); break;
      case Kind::Scope: block(stmt.body); break;
      default: refuse("it has a switch");
      }
    }
    state.values.resize(outside);
    --nesting;
  }

  Module &module;
  const unsigned unrolled;
  Straight result;
  Formulas &formulas = result.formulas;
  Block *out = &result.body;
  State state;
  std::vector<GatherRead> &reads = result.reads;
  /// Whether the element would have come here.
  Expr active = integer(Scalar::Bool, 1);
  double repeats = 1;
  uint64_t steps = 0;
  unsigned nesting = 0;
  Range where;
};

void countOperations(Straight &result, const Block &statements, double times) {
  for (const Stmt &stmt : statements) {
    if (stmt.kind == Kind::Scope) {
      countOperations(result, stmt.body[1].body,
                      times * static_cast<double>(result.formulas.turns.at(stmt.body[0].variable)));
      continue;
    }
    result.operations += times * static_cast<double>(operationsOf(stmt.operands.back()));
    result.otherReads += stmt.operands.back().op == Op::Access ? times : 0;
  }
}

} // namespace

uint64_t operationsOf(const Expr &expr) {
  constexpr uint64_t approximation = 16, division = 12;
  uint64_t count = 0;
  forEachNode(expr, [&](const Expr &each) {
    if (each.callee)
      count += each.callee->effects.size / 2 + (each.callee->effects.approximate * approximation);
    else if (!each.operands.empty() && !isPartOfOperand(each) && each.op != Op::Splat &&
             each.op != Op::Construct)
      count += each.type.width * (each.intrinsic && each.intrinsic->approximate ? approximation
                                  : has(each.op, trait::Divides)                ? division
                                                                                : 1);
  });
  return count;
}

Straight straighten(Module &module, const Function &kernel,
                    const std::map<unsigned, int64_t> &bounds, unsigned unrolled) {
  Straight result = straightenWithReads(module, kernel, bounds, unrolled);
  result.patches = findPatches(result.reads, result.formulas);
  forEachStmt(result.body, [&](Stmt &stmt) {
    if (result.patches.samples.contains(stmt.variable))
      stmt.operands[0] = zero(stmt.variable->type);
  });
  removeUnused(result.body);
  countOperations(result, result.body, 1);
  return result;
}

Straight straightenWithReads(Module &module, const Function &kernel,
                             const std::map<unsigned, int64_t> &bounds, unsigned unrolled) {
  Function known = Pass(module, unrollShortLoops)(inlineGatherCalls(module, kernel));
  forEachExpr(known.body, [&](Expr &expr) {
    if (expr.op == Op::Variable && expr.variable->role == Role::Constant)
      if (auto bound = bounds.find(kernel.numberOf(expr.variable)); bound != bounds.end())
        expr = convert(integer(Scalar::Long, bound->second), expr.type.scalar);
  });
  packByteSums(module, known);
  return Straightener(module, unrolled).run(known);
}

} // namespace brcc
