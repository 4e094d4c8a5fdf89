#include "codegen/analysis/Inductions.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

/// Adding 1 to a float is exact up to here, and changes it no more.
constexpr int64_t largestWholeFloat = 1 << 24;
constexpr int64_t largestStart = 1 << 20;

std::optional<int64_t> smallWholeValue(const std::optional<Expr> &formula) {
  std::optional<Expr> value = formula ? constantValue(*formula) : std::nullopt;
  if (!value || value->op != Op::Literal)
    return {};
  double number = isReal(value->type.scalar) ? value->real : static_cast<double>(value->integer);
  bool isMinusZero = number == 0 && std::signbit(number);
  if (number != std::floor(number) || std::abs(number) > largestStart || isMinusZero)
    return {};
  return static_cast<int64_t>(number);
}

bool isWord(Scalar scalar) { return scalar >= Scalar::Int && scalar <= Scalar::ULong; }

/// `inside` has forgotten what the loop writes.
std::optional<Induction> inductionOf(const Expr &place, const Expr &value,
                                     const Definitions &before, const Definitions &inside) {
  if (value.op != Op::Add && value.op != Op::Subtract)
    return {};
  const size_t self = value.op == Op::Add && sameTree(value.operands[1], place) ? 1 : 0;
  std::optional<Expr> step = inside.of(value.operands[1 - self]);
  if (!sameTree(value.operands[self], place) || !step)
    return {};
  Induction found{rootOf(place).variable, place.op == Op::Swizzle ? place.component(0) : 0, *step,
                  before.of(place)};
  if (isWord(place.type.scalar)) {
    if (value.op == Op::Subtract)
      found.step = unary(Op::Negate, *step);
    return found;
  }
  std::optional<int64_t> whole = smallWholeValue(step), start = smallWholeValue(found.start);
  if (place.type.scalar != Scalar::Float || value.op != Op::Add ||
      !(whole == 0 || (whole == 1 && start)))
    return {};
  found.step = real(Scalar::Float, static_cast<double>(*whole));
  if (whole == 1)
    found.start = real(Scalar::Float, static_cast<double>(*start));
  return found;
}

std::vector<Induction> inductionsOf(const Stmt &loop, const Definitions &before,
                                    const Definitions &inside) {
  std::map<const Variable *, unsigned> otherWrites;
  std::vector<Induction> found;
  for (const Block *block : {&loop.body, &loop.other})
    forEachStmt(*block, [&](const Stmt &stmt) {
      forEachWritten(stmt, [&](const Variable *written) { ++otherWrites[written]; });
      otherWrites[stmt.variable] += stmt.kind == Kind::Declare;
    });
  for (const Block *block : {&loop.body, &loop.other})
    for (const Stmt &stmt : *block) {
      if (stmt.kind != Kind::Assign || (block == &loop.body && jumpsOut(loop.body, Kind::Continue)))
        continue;
      const Expr &place = stmt.operands[0];
      const Expr &whole = place.op == Op::Swizzle ? place.operands[0] : place;
      if (whole.op != Op::Variable || !whole.type.isNumeric())
        continue;
      bool advances = true;
      for (unsigned i = 0; advances && i < place.type.width; ++i) {
        std::optional<Induction> each =
            inductionOf(componentOf(place, i), componentOf(stmt.operands[1], i), before, inside);
        advances =
            each && std::ranges::none_of(found, [&](const Induction &earlier) {
              return earlier.variable == each->variable && earlier.component == each->component;
            });
        if (advances)
          found.push_back(std::move(*each));
      }
      otherWrites[whole.variable] -= advances;
    }
  std::erase_if(found, [&](const Induction &each) { return otherWrites[each.variable] != 0; });
  return found;
}

bool isInvariant(const Expr &expr, const Stmt &loop) {
  bool invariant = true;
  forEachNode(expr,
              [&](const Expr &part) { invariant &= !part.callee || !part.callee->effects.writes; });
  for (const Block *block : {&loop.body, &loop.other})
    forEachStmt(*block, [&](const Stmt &stmt) {
      forEachWritten(stmt, [&](const Variable *written) { invariant &= !mentions(expr, written); });
    });
  return invariant;
}

Op mirrored(Op comparison) {
  switch (comparison) {
  case Op::Less: return Op::Greater;
  case Op::LessEqual: return Op::GreaterEqual;
  case Op::Greater: return Op::Less;
  case Op::GreaterEqual: return Op::LessEqual;
  default: return comparison;
  }
}

/// The number of the last turn, as a uint, if `first op bound` holds.
Expr lastTurn(Op op, const Expr &first, const Expr &bound, int64_t step,
              std::optional<int64_t> highest) {
  const bool inclusive = op == Op::LessEqual || op == Op::GreaterEqual;
  if (isReal(bound.type.scalar)) {
    Expr end = apply("fmin", {apply(inclusive ? "floor" : "ceil", {bound}),
                              number(bound.type, largestWholeFloat)});
    Expr distance = binary(Op::Subtract, convert(end, Scalar::Int), convert(first, Scalar::Int));
    return convert(binary(Op::Subtract, distance, integer(Scalar::Int, inclusive ? 0 : 1)),
                   Scalar::UInt);
  }
  const Scalar bits = integerOfSize(sizeOf(bound.type.scalar), false);
  Expr last = binary(Op::Subtract, convert(step > 0 ? bound : first, bits),
                     convert(step > 0 ? first : bound, bits));
  if (!inclusive)
    last = binary(Op::Subtract, last, integer(bits, 1));
  if (std::abs(step) > 1)
    last = binary(Op::Divide, last, integer(bits, std::abs(step)));
  if (highest) {
    const Expr most = integer(bits, *highest);
    last = select(binary(Op::Less, last, most), last, most);
  }
  return convert(last, Scalar::UInt);
}

/// Counts the turns of `tested op bound`, where `tested` is the counter or a conversion of it.
bool count(CountedLoop &counted, Op op, const Expr &tested, const Expr &bound) {
  const bool converts = tested.op == Op::Convert;
  const Expr &place = converts ? tested.operands[0] : tested;
  auto counter = std::ranges::find_if(
      counted.inductions, [&](const Induction &each) { return sameTree(each.place(), place); });
  if (counter == counted.inductions.end())
    return false;
  std::optional<Expr> fixed = constantValue(counter->step);
  if (fixed && !isReal(fixed->type.scalar))
    fixed = convert(*fixed, integerOfSize(sizeOf(fixed->type.scalar), true));
  const int64_t step = smallWholeValue(fixed).value_or(0);
  const Scalar compared = bound.type.scalar;
  const bool rises = op == Op::Less || op == Op::LessEqual;
  if (step == 0 ||
      (op == Op::NotEqual ? std::abs(step) > 1 || isReal(compared) : rises != (step > 0)))
    return false;
  // A conversion keeps the values of a count that starts low and does not go far.
  if (converts && (step != 1 || smallWholeValue(counter->start).value_or(-1) < 0 ||
                   isReal(place.type.scalar) || !(isWord(compared) || isReal(compared))))
    return false;
  const bool isCut = converts || sizeOf(compared) > 4;
  Expr last = lastTurn(op, tested, bound, step, isCut ? std::optional(1 << 30) : std::nullopt);
  counted.turns = select(binary(op, tested, bound), binary(Op::Add, last, integer(Scalar::UInt, 1)),
                         integer(Scalar::UInt, 0));
  counted.mayGoOn = isCut || std::abs(step) > 1;
  std::iter_swap(counted.inductions.begin(), counter);
  return true;
}

} // namespace

Expr Induction::place() const { return componentOf(read(*variable), component); }

Expr Induction::after(const Expr &from, const Expr &turns) const {
  const Scalar scalar = from.type.scalar;
  if (isReal(scalar) && step.real == 0) {
    // Adding 0 changes only -0, which no converted integer is.
    if (from.op == Op::Convert && isInteger(from.operands[0].type.scalar))
      return from;
    return select(binary(Op::Equal, turns, zero(turns.type)), from, binary(Op::Add, from, step));
  }
  if (isReal(scalar)) {
    const int64_t first = smallWholeValue(start).value_or(0);
    Expr moved = apply("$min", {turns, integer(Scalar::UInt, largestWholeFloat - first)});
    return convert(binary(Op::Add, convert(moved, Scalar::Int), integer(Scalar::Int, first)),
                   scalar);
  }
  if (isLiteral(step, 0))
    return from;
  Expr moved = convert(turns, scalar);
  if (!isLiteral(step, 1))
    moved = binary(Op::Multiply, moved, step);
  return isLiteral(from, 0) ? moved : binary(Op::Add, from, moved);
}

std::optional<CountedLoop> countedLoopOf(const Stmt &loop, const Definitions &formulas) {
  const Expr &test = loop.operands[0];
  if (!has(test.op, trait::Orders) && test.op != Op::NotEqual)
    return {};
  Definitions inside = formulas;
  inside.forgetWrites(loop);
  CountedLoop counted{inductionsOf(loop, formulas, inside)};
  for (size_t side : {0, 1})
    if (const Expr &bound = test.operands[1 - side];
        isInvariant(bound, loop) &&
        count(counted, side == 0 ? test.op : mirrored(test.op), test.operands[side], bound))
      return counted;
  return {};
}

} // namespace brcc
