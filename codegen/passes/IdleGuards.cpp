// Interval analysis. It knows the ranges of types, of variables that are set once, and of counters.
#include "codegen/passes/Counter.h"
#include "codegen/passes/Passes.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"

#include <algorithm>
#include <bit>
#include <unordered_set>
#include <utility>

namespace brcc {
namespace {

using namespace ir;
using Wide = __int128;

/// Holds for every component of a vector.
struct Interval {
  Wide low, high;

  static Interval of(Scalar scalar) { return {lowestOf(scalar), highestOf(scalar)}; }
  bool within(Interval other) const { return low >= other.low && high <= other.high; }
  bool holds(Wide value) const { return low <= value && value <= high; }
  Interval join(Interval other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  bool isSmall() const { return within({INT32_MIN, UINT32_MAX}); }
};

constexpr Interval unknown{INT64_MIN, Wide{UINT64_MAX} + 1};

Interval arithmetic(const Expr &expr, Interval a, Interval b) {
  bool exactCount = b.low == b.high && b.within({0, 31});
  switch (expr.op) {
  case Op::Negate: return {-a.high, -a.low};
  case Op::Add: return {a.low + b.low, a.high + b.high};
  case Op::Subtract: return {a.low - b.high, a.high - b.low};
  case Op::Multiply:
    if (!a.isSmall() || !b.isSmall())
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
  bool run(Function &function) {
    forEachStmt(function.body, [&](const Stmt &stmt) {
      forEachWritten(stmt, [&](const Variable *variable) { reassigned.insert(variable); });
    });
    walk(function.body);
    return changed;
  }

private:
  Interval exact(Expr &expr, const std::vector<Interval> &operands) {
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

  void markSafe(Expr &expr) {
    expr.safe = true;
    changed = true;
  }

  Interval visit(Expr &expr) {
    std::vector<Interval> operands;
    operands.reserve(expr.operands.size());
    for (Expr &operand : expr.operands)
      operands.push_back(visit(operand));
    if (!expr.type.isNumeric() || !isInteger(expr.type.scalar) || expr.type.scalar == Scalar::Bool)
      return expr.type == Type(Scalar::Bool) ? Interval{0, 1} : unknown;
    if (expr.op == Op::Clamp) {
      // A gather is never empty.
      Wide extent = expr.operands[1].op == Op::Literal ? expr.operands[1].integer : 1;
      if (operands[0].within({0, extent - 1})) {
        expr = convert(Expr(std::move(expr.operands[0])), Scalar::Index);
        changed = true;
      }
      return Interval::of(Scalar::Index);
    }
    Interval whole = Interval::of(expr.type.scalar), result = exact(expr, operands);
    bool divides = expr.op == Op::Divide || expr.op == Op::Remainder;
    bool wraps = expr.op == Op::Negate || (expr.op >= Op::Add && expr.op <= Op::Multiply);
    if (divides ? !operands[1].holds(0) && !operands[1].holds(-1)
                : wraps && isSigned(expr.type.scalar) && result.within(whole))
      markSafe(expr);
    return result.within(whole) ? result : whole;
  }

  void walkLoop(Stmt &loop, const Variable *justSet, Interval start) {
    std::optional<Counter> counter = counterOf(loop);
    visit(loop.operands[0]);
    if (counter) {
      Interval whole = Interval::of(counter->variable->type.scalar),
               bound = visit(loop.operands[0].operands[1]);
      Interval inside = justSet == counter->variable ? start : whole;
      if (counter->step > 0)
        inside.high = bound.high - !counter->inclusive;
      else
        inside.low = bound.low + !counter->inclusive;
      // If the step could wrap, the counter could come round to any value.
      if (whole.holds((counter->step > 0 ? inside.high : inside.low) + counter->step) &&
          inside.low <= inside.high) {
        markSafe(*counter->update);
        ranges[counter->variable] = inside;
      }
    }
    walk(loop.body);
    if (counter)
      ranges.erase(counter->variable);
    walk(loop.other);
  }

  void walk(Block &block) {
    const Variable *justSet = nullptr;
    Interval value = unknown;
    for (Stmt &stmt : block) {
      if (stmt.kind == Stmt::Kind::Loop) {
        walkLoop(stmt, std::exchange(justSet, nullptr), value);
        continue;
      }
      for (Expr &operand : stmt.operands)
        value = visit(operand);
      bool assignsWhole = stmt.kind == Stmt::Kind::Assign && stmt.operands[0].op == Op::Variable;
      justSet = stmt.kind == Stmt::Kind::Declare ? stmt.variable
                : assignsWhole                   ? stmt.operands[0].variable
                                                 : nullptr;
      if (stmt.kind == Stmt::Kind::Declare && !reassigned.contains(justSet))
        ranges[justSet] = value;
      walk(stmt.body);
      walk(stmt.other);
    }
  }

  std::unordered_set<const Variable *> reassigned;
  std::unordered_map<const Variable *, Interval> ranges;
  bool changed = false;
};

} // namespace

bool removeIdleGuards(Function &function) { return Analysis().run(function); }

} // namespace brcc
