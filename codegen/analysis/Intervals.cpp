// The first walk finds how far each sum can grow; the second starts from that.
#include "codegen/analysis/Intervals.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <bit>
#include <unordered_set>
#include <utility>

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;
using Wide = Interval::Wide;

constexpr Interval unknown{INT64_MIN, Wide{UINT64_MAX} + 1};
constexpr Wide countless = Wide{1} << 33;

bool isSmall(Interval interval) { return interval.within({INT32_MIN, UINT32_MAX}); }

bool isCountable(const Type &type) {
  return type.isNumeric() && isInteger(type.scalar) && type.scalar != Scalar::Bool;
}

Interval arithmetic(const Expr &expr, Interval a, Interval b) {
  bool exactCount = b.low == b.high && b.within({0, 31});
  switch (expr.op) {
  case Op::Negate: return {-a.high, -a.low};
  case Op::Add: return {a.low + b.low, a.high + b.high};
  case Op::Subtract: return {a.low - b.high, a.high - b.low};
  case Op::Multiply:
    if (!isSmall(a) || !isSmall(b))
      return unknown;
    return {std::min({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high}),
            std::max({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high})};
  case Op::Divide:
    return b.low > 0 ? Interval{std::min<Wide>(a.low / b.low, 0), std::max<Wide>(a.high / b.low, 0)}
                     : unknown;
  case Op::Remainder: return b.low > 0 ? Interval{a.low < 0 ? 1 - b.high : 0, b.high - 1} : unknown;
  case Op::ShiftLeft:
    return exactCount && a.low >= 0 ? Interval{a.low << b.low, a.high << b.low} : unknown;
  case Op::ShiftRight:
    return exactCount ? Interval{a.low >> b.low, a.high >> b.low} : a.join({0, 0});
  case Op::BitAnd:
    if (a.low < 0 && b.low < 0)
      return unknown;
    return {0, std::min(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high)};
  case Op::BitOr:
  case Op::BitXor:
    if (a.low < 0 || b.low < 0)
      return unknown;
    return {0, (Wide{1} << std::bit_width(static_cast<uint64_t>(a.high | b.high))) - 1};
  default: return unknown;
  }
}

class Analysis {
public:
  VariableIntervals run(Function &function, const IntervalObserver &given) {
    forEachStmt(function.body, [&](const Stmt &stmt) {
      forEachWritten(stmt, [&](const Variable *variable) { reassigned.insert(variable); });
    });
    walk(function.body);
    for (const auto &[variable, sum] : sums) {
      Interval reach{sum.start.low + sum.growth.low, sum.start.high + sum.growth.high};
      if (reach.within(Interval::of(variable->type.scalar)))
        ranges[variable] = reach;
    }
    observer = given;
    walk(function.body);
    return std::move(ranges);
  }

private:
  /// A variable that is only ever set whole, or added to.
  struct Sum {
    /// The loops around its declaration.
    size_t depth;
    Interval start, growth{0, 0};
  };

  Interval exact(const Expr &expr, const std::vector<Interval> &operands) const {
    if (expr.op == Op::Literal)
      return isSigned(expr.type.scalar) ? Interval{expr.integer, expr.integer}
                                        : Interval{static_cast<uint64_t>(expr.integer),
                                                   static_cast<uint64_t>(expr.integer)};
    if (expr.op == Op::Variable) {
      auto known = ranges.find(expr.variable);
      return known != ranges.end()                          ? known->second
             : expr.variable->role == Role::InstanceInGroup ? Interval{0, 1023}
                                                            : unknown;
    }
    if (expr.op == Op::Convert || expr.op == Op::Splat || expr.op == Op::Swizzle)
      return operands[0];
    if (expr.op == Op::Select)
      return operands[1].join(operands[2]);
    if (expr.intrinsic && expr.intrinsic->name == "$min")
      return {std::min(operands[0].low, operands[1].low),
              std::min(operands[0].high, operands[1].high)};
    if (expr.intrinsic && expr.intrinsic->name == "$max")
      return {std::max(operands[0].low, operands[1].low),
              std::max(operands[0].high, operands[1].high)};
    return isUnary(expr.op) || isBinary(expr.op) ? arithmetic(expr, operands[0], operands.back())
                                                 : unknown;
  }

  Interval visit(Expr &expr) {
    std::vector<Interval> operands;
    operands.reserve(expr.operands.size());
    for (Expr &operand : expr.operands)
      operands.push_back(visit(operand));
    if (!isCountable(expr.type))
      return expr.type == Type(Scalar::Bool) ? Interval{0, 1} : unknown;
    Interval whole = Interval::of(expr.type.scalar), result = exact(expr, operands);
    if (observer.expression)
      observer.expression(expr, operands, result);
    return result.within(whole) ? result : whole;
  }

  /// What the value adds to the variable, if it has that form.
  std::optional<Interval> addend(Expr &value, const Variable *variable) {
    if (value.op == Op::Variable && value.variable == variable)
      return Interval{0, 0};
    for (int side = 0; side < (value.op == Op::Add ? 2 : value.op == Op::Subtract); ++side)
      if (std::optional<Interval> inner = addend(value.operands[side], variable))
        return arithmetic(value, *inner, visit(value.operands[1 - side]));
    return {};
  }

  void noteWrites(Stmt &stmt, const Variable *whole, Interval value) {
    forEachWritten(stmt, [&](const Variable *written) {
      if (written != whole || stmt.operands.back().callee)
        sums.erase(written);
    });
    if (stmt.kind == Kind::Declare && reassigned.contains(whole) && isCountable(whole->type))
      sums[whole] = {turns.size(), value};
    auto found = sums.find(whole);
    if (stmt.kind != Kind::Assign || found == sums.end() || observer.expression)
      return;
    Sum &sum = found->second;
    std::optional<Interval> added = addend(stmt.operands[1], whole);
    if (!added) {
      sum.start = sum.start.join(value);
      return;
    }
    Wide times = 1;
    for (size_t loop = sum.depth; loop < turns.size(); ++loop)
      times = std::min(times * turns[loop], countless);
    if (times == countless || !isSmall(*added)) {
      sums.erase(found);
      return;
    }
    sum.growth.low += times * std::min<Wide>(added->low, 0);
    sum.growth.high += times * std::max<Wide>(added->high, 0);
  }

  /// The counter's values in the loop's body, unless its step could wrap it round to any value.
  std::optional<Interval> valuesOf(const Counter &counter, Interval start, Interval bound) const {
    Interval inside = start;
    if (counter.step > 0)
      inside.high = bound.high - !counter.inclusive;
    else
      inside.low = bound.low + !counter.inclusive;
    Wide farthest = (counter.step > 0 ? inside.high : inside.low) + counter.step;
    if (!Interval::of(counter.variable->type.scalar).holds(farthest) || inside.low > inside.high)
      return {};
    return inside;
  }

  void walkLoop(Stmt &loop, const Variable *justSet, Interval start) {
    visit(loop.operands[0]);
    std::optional<Counter> counter = counterOf(loop);
    std::optional<Interval> inside;
    if (counter)
      inside = valuesOf(*counter,
                        justSet == counter->variable ? start
                                                     : Interval::of(counter->variable->type.scalar),
                        visit(loop.operands[0].operands[1]));
    turns.push_back(
        inside ? std::min((inside->high - inside->low) / std::abs(counter->step) + 1, countless)
               : countless);
    if (inside) {
      if (observer.counterStep)
        observer.counterStep(loop.other[counter->update].operands[1]);
      auto outside = ranges.extract(counter->variable);
      ranges[counter->variable] = *inside;
      walk(loop.body);
      ranges.erase(counter->variable);
      ranges.insert(std::move(outside));
    } else {
      walk(loop.body);
    }
    walk(loop.other);
    turns.pop_back();
  }

  void walk(Block &block) {
    const Variable *justSet = nullptr;
    Interval value = unknown;
    for (Stmt &stmt : block) {
      if (stmt.kind == Kind::Loop) {
        walkLoop(stmt, std::exchange(justSet, nullptr), value);
        continue;
      }
      for (Expr &operand : stmt.operands)
        value = visit(operand);
      bool assignsWhole = stmt.kind == Kind::Assign && stmt.operands[0].op == Op::Variable;
      justSet = stmt.kind == Kind::Declare ? stmt.variable
                : assignsWhole             ? stmt.operands[0].variable
                                           : nullptr;
      if (stmt.kind == Kind::Declare && !reassigned.contains(justSet))
        ranges[justSet] = value;
      noteWrites(stmt, justSet, value);
      walk(stmt.body);
      walk(stmt.other);
    }
  }

  IntervalObserver observer;
  std::unordered_set<const Variable *> reassigned;
  VariableIntervals ranges;
  std::unordered_map<const Variable *, Sum> sums;
  /// The most turns of each loop around this point.
  std::vector<Wide> turns;
};

} // namespace

VariableIntervals findIntervals(Function &function, const IntervalObserver &observer) {
  return Analysis().run(function, observer);
}

} // namespace brcc
