#include "codegen/analysis/OperationCount.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace brcc {
namespace {

using ir::Op;

/// Too high a guess costs one build; too low a one, a slow launch of any length.
constexpr double guessedTurns = 200;
constexpr double atomicOperations = 50;
constexpr double mostOperations = 1e15;

const ir::Expr &unconverted(const ir::Expr &expr) {
  return expr.op == Op::Convert ? unconverted(expr.operands[0]) : expr;
}

const ir::Variable *variableOf(const ir::Expr &expr) {
  return unconverted(expr).op == Op::Variable ? unconverted(expr).variable : nullptr;
}

template <class Visit> void forEachStmtIn(const ir::Stmt &parent, Visit visit) {
  ir::forEachStmt(parent.body, visit);
  ir::forEachStmt(parent.other, visit);
}

} // namespace

/// Runs the kernel on terms. Both arms of a branch count.
class OperationCount::Builder {
public:
  Builder(OperationCount &count, const LoopBounds &bounds) : count(count), bounds(bounds) {}

  unsigned operationsOf(const ir::Function &kernel) {
    for (auto [number, scalar] : bounds.parameters())
      values[kernel.parameters[number]] = add({Kind::Parameter, number});
    return operationsOf(kernel.body);
  }

private:
  using Kind = Term::Kind;
  using Statement = ir::Stmt::Kind;

  unsigned add(Term term) {
    count.terms.push_back(term);
    return count.terms.size() - 1;
  }

  unsigned number(double value) {
    auto [place, isNew] = numbers.try_emplace(value);
    return isNew ? place->second = add({.kind = Kind::Number, .number = value}) : place->second;
  }

  unsigned combine(Kind kind, unsigned left, unsigned right) {
    Term a = count.terms[left], b = count.terms[right];
    if (a.kind == Kind::Number && b.kind == Kind::Number) {
      double value = apply(kind, a.number, b.number);
      return std::isnan(value) ? unknown : number(value);
    }
    if (left == unknown || right == unknown)
      return kind == Kind::Turns ? number(guessedTurns) : unknown;
    return add({kind, left, right});
  }

  unsigned valueOf(const ir::Variable *variable) const {
    auto found = values.find(variable);
    return found == values.end() ? unknown : found->second;
  }

  unsigned valueOf(const ir::Expr &expr) {
    auto both = [&](Kind kind) {
      return combine(kind, valueOf(expr.operands[0]), valueOf(expr.operands[1]));
    };
    const ir::Intrinsic *intrinsic = expr.callee ? expr.callee->implements : expr.intrinsic;
    if (!expr.type.isScalar())
      return unknown;
    if (intrinsic)
      return intrinsic->name == "min"   ? both(Kind::Min)
             : intrinsic->name == "max" ? both(Kind::Max)
                                        : unknown;
    switch (expr.op) {
    case Op::Zero: return number(0);
    case Op::Literal:
      return std::isnan(expr.real)
                 ? unknown
                 : number(ir::isReal(expr.type.scalar) ? expr.real
                                                       : static_cast<double>(expr.integer));
    case Op::Variable: return valueOf(expr.variable);
    case Op::Convert: return valueOf(expr.operands[0]);
    case Op::Negate: return combine(Kind::Subtract, number(0), valueOf(expr.operands[0]));
    case Op::Add: return both(Kind::Add);
    case Op::Subtract: return both(Kind::Subtract);
    case Op::Multiply: return both(Kind::Multiply);
    case Op::Divide: return both(Kind::Divide);
    case Op::Fma: return combine(Kind::Add, both(Kind::Multiply), valueOf(expr.operands[2]));
    case Op::Swizzle:
      return holdsPosition(expr.operands[0]) ? add({Kind::Middle, expr.component(0)}) : unknown;
    default: return unknown;
    }
  }

  /// Whether it is the position, or a vector of its first components.
  bool holdsPosition(const ir::Expr &vector) const {
    const ir::Expr &expr = unconverted(vector);
    if (expr.op == Op::Swizzle)
      return expr.component(0) == 0 && holdsPosition(expr.operands[0]);
    return expr.op == Op::Variable &&
           (ir::isPosition(expr.variable->role) || positions.contains(expr.variable));
  }

  void set(const ir::Variable *variable, const ir::Expr &value) {
    if (!bounds.dependOn(variable))
      return;
    values[variable] = valueOf(value);
    if (holdsPosition(value))
      positions.insert(variable);
  }

  void forgetWhatIsWritten(const ir::Stmt &stmt) {
    ir::forEachWritten(stmt, [&](const ir::Variable *written) { values.erase(written); });
  }

  unsigned operationsOfCall(const ir::Expr &call) {
    // Calls may nest so that following each would take too long.
    constexpr unsigned mostFollowed = 200;
    const ir::Function &callee = *call.callee;
    auto known = functions.find(&callee);
    if (known != functions.end() && (!callee.effects.loops || ++followed > mostFollowed))
      return known->second;
    for (size_t i = 0; i < call.operands.size(); ++i)
      set(callee.parameters[i], call.operands[i]);
    return functions[&callee] = operationsOf(callee.body);
  }

  /// What the loop adds to a variable in each turn.
  unsigned stepOf(const ir::Stmt &loop, const ir::Variable *counter) {
    unsigned step = unknown, writes = 0;
    forEachStmtIn(loop, [&](const ir::Stmt &stmt) {
      ir::forEachWritten(stmt, [&](const ir::Variable *written) { writes += written == counter; });
      if (stmt.kind != Statement::Assign || variableOf(stmt.operands[0]) != counter)
        return;
      const ir::Expr &update = unconverted(stmt.operands[1]);
      if ((update.op == Op::Add || update.op == Op::Subtract) &&
          variableOf(update.operands[0]) == counter)
        step = combine(update.op == Op::Add ? Kind::Add : Kind::Subtract, number(0),
                       valueOf(update.operands[1]));
    });
    return writes == 1 ? step : unknown;
  }

  /// The most turns that a test allows. Leaves its counter half way.
  std::optional<unsigned> turnsUntil(const ir::Expr &test, const ir::Stmt &loop,
                                     const std::unordered_map<const ir::Variable *, unsigned> &at) {
    if (test.op == Op::And) {
      count.guessed = true;
      std::optional<unsigned> first = turnsUntil(test.operands[0], loop, at);
      return first ? first : turnsUntil(test.operands[1], loop, at);
    }
    for (unsigned side = 0; ir::has(test.op, ir::trait::Compares) && side < 2; ++side) {
      const ir::Variable *counter = variableOf(test.operands[side]);
      auto start = at.find(counter);
      if (start == at.end())
        continue;
      unsigned step = stepOf(loop, counter), end = valueOf(test.operands[1 - side]);
      if (test.op == Op::LessEqual || test.op == Op::GreaterEqual)
        end = combine(Kind::Add, end, step);
      unsigned distance = combine(Kind::Subtract, end, start->second);
      if (step == unknown || distance == unknown)
        continue;
      values[counter] =
          combine(Kind::Add, start->second, combine(Kind::Divide, distance, number(2)));
      return combine(Kind::Turns, distance, step);
    }
    return {};
  }

  unsigned turnsOf(const ir::Stmt &loop) {
    auto before = values;
    forEachStmtIn(loop, [&](const ir::Stmt &stmt) { forgetWhatIsWritten(stmt); });
    std::optional<unsigned> turns = turnsUntil(loop.operands[0], loop, before);
    count.guessed |= !turns || ir::jumpsOut(loop.body, Statement::Break);
    return turns.value_or(number(guessedTurns));
  }

  unsigned operationsOf(const ir::Block &block) {
    // Most statements take a fixed number, which need no terms.
    double fixed = 0;
    std::optional<unsigned> varying;
    auto include = [&](unsigned term) {
      if (count.terms[term].kind == Kind::Number)
        fixed += count.terms[term].number;
      else
        varying = varying ? combine(Kind::Add, *varying, term) : term;
    };
    for (const ir::Stmt &stmt : block) {
      unsigned turns = stmt.kind == Statement::Loop ? turnsOf(stmt) : number(1);
      auto repeat = [&](unsigned term) {
        include(stmt.kind == Statement::Loop ? combine(Kind::Multiply, turns, term) : term);
      };
      double own = stmt.kind == Statement::Atomic ? atomicOperations : 0;
      for (const ir::Expr &operand : stmt.operands)
        ir::forEachNode(operand, [&](const ir::Expr &expr) {
          if (expr.callee)
            repeat(operationsOfCall(expr));
          else if (expr.intrinsic && expr.intrinsic->approximate)
            own += 20.0 * expr.type.width;
          else if (!expr.operands.empty())
            own += ir::has(expr.op, ir::trait::Divides) ? 4 : 1;
        });
      repeat(number(own));
      for (const ir::Block *inner : {&stmt.body, &stmt.other})
        if (!inner->empty())
          repeat(operationsOf(*inner));
      if (stmt.kind == Statement::Declare)
        set(stmt.variable, stmt.operands[0]);
      else if (stmt.kind == Statement::Assign && stmt.operands[0].op == Op::Variable)
        set(stmt.operands[0].variable, stmt.operands[1]);
      else
        forgetWhatIsWritten(stmt);
    }
    unsigned rest = number(std::min(fixed, mostOperations));
    return varying ? combine(Kind::Add, *varying, rest) : rest;
  }

  OperationCount &count;
  const LoopBounds &bounds;
  const unsigned unknown = add({.kind = Kind::Number, .number = NAN});
  std::map<double, unsigned> numbers;
  std::unordered_map<const ir::Variable *, unsigned> values;
  std::unordered_set<const ir::Variable *> positions;
  std::unordered_map<const ir::Function *, unsigned> functions;
  unsigned followed = 0;
};

OperationCount::OperationCount(const ir::Function &kernel, const LoopBounds &bounds) {
  total = Builder(*this, bounds).operationsOf(kernel);
}

double OperationCount::apply(Term::Kind kind, double left, double right) {
  using enum Term::Kind;
  switch (kind) {
  case Add: return left + right;
  case Subtract: return left - right;
  case Multiply: return left * right;
  case Divide: return left / right;
  case Min: return std::min(left, right);
  case Max: return std::max(left, right);
  case Turns:
    return std::isfinite(left / right) ? std::max(std::ceil(left / right), 0.0) : guessedTurns;
  case Number:
  case Parameter:
  case Middle: break;
  }
  return NAN;
}

double OperationCount::in(const geometry::Domain &domain,
                          const std::map<unsigned, int64_t> &loopBounds) const {
  if (terms[total].kind == Term::Kind::Number)
    return terms[total].number;
  std::vector<double> values;
  values.reserve(terms.size());
  for (auto [kind, left, right, number] : terms)
    if (kind == Term::Kind::Number) {
      values.push_back(number);
    } else if (kind == Term::Kind::Parameter) {
      auto found = loopBounds.find(left);
      values.push_back(found == loopBounds.end() ? NAN : static_cast<double>(found->second));
    } else if (kind == Term::Kind::Middle) {
      values.push_back(static_cast<double>(2 * domain.origin[left] + domain.extent[left]) / 2);
    } else {
      values.push_back(apply(kind, values[left], values[right]));
    }
  return std::fmin(values[total], mostOperations);
}

} // namespace brcc
