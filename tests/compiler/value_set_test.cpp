// A set of values must hold whatever the constant folder makes of its operands' members.
#include "codegen/analysis/ValueSet.h"
#include "ir/Analysis.h"
#include "ir/Build.h"
#include "tests/random/generator/dice.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

namespace {

using namespace brcc;
using namespace brcc::ir;

ValueSet::Number numberIn(const Expr &literal) {
  const Scalar scalar = literal.type.scalar;
  return isReal(scalar)     ? ValueSet::Number(literal.real)
         : isSigned(scalar) ? ValueSet::Number(literal.integer)
                            : ValueSet::Number(static_cast<uint64_t>(literal.integer));
}

/// Some literals that lie close together, and a set that holds them.
struct Drawn {
  Drawn(fuzz::Dice &dice, Scalar scalar) {
    std::vector<ValueSet::Part> parts;
    for (int part = dice.pick({1, 1, 2}); part > 0; --part) {
      const uint64_t centre = dice.pick<uint64_t>({0, 0, 0, 31, 127, 1000, 1 << 24, 1U << 31,
                                                   uint64_t{1} << 63, dice.bits()}),
                     first = centre + dice.between(-9, 9);
      const int spread = dice.pick({0, 0, 3, 40}), start = std::ssize(members);
      const double unit = dice.pick({1.0, 1.0, 0.1, -0.25});
      for (int i = 0; i < 4; ++i) {
        const auto value = static_cast<int64_t>(first + dice.between(0, spread));
        members.push_back(isReal(scalar)
                              ? real(scalar, static_cast<float>(static_cast<double>(value) * unit))
                              : integer(scalar, value));
      }
      const auto [low, high] = std::ranges::minmax(std::span(members).subspan(start), {}, numberIn);
      parts.push_back({numberIn(low), numberIn(high)});
    }
    set = ValueSet::of(scalar, parts);
  }

  std::vector<Expr> members;
  ValueSet set;
};

bool holds(const ValueSet &set, ValueSet::Number value) {
  return std::isnan(value) ? set.mayBeNaN
                           : std::ranges::any_of(set.parts, [&](ValueSet::Part part) {
                               return part.low <= value && value <= part.high;
                             });
}

TEST_CASE("a set of values holds every result of its operation") {
  const std::vector<Scalar> scalars{Scalar::Int,   Scalar::UInt,  Scalar::Long,
                                    Scalar::ULong, Scalar::Float, Scalar::Double};
  std::vector<Op> operations{Op::Convert, Op::Fma};
  std::ranges::copy_if(allOperations(), std::back_inserter(operations),
                       [](Op op) { return has(op, trait::Operator) && !has(op, trait::Logical); });
  unsigned compared = 0, bounded = 0;
  for (unsigned seed = 0; seed < 40'000; ++seed) {
    fuzz::Dice dice(seed);
    const Scalar scalar = dice.pick(scalars);
    const Op op = dice.pick(operations);
    if (isReal(scalar) ? has(op, trait::Bitwise | trait::Shifts) || op == Op::Remainder
                       : op == Op::Fma)
      continue;
    const Scalar result = op == Op::Convert
                              ? dice.pick({dice.pick(scalars), Scalar::UChar, Scalar::Short})
                          : isComparison(op) ? Scalar::Bool
                                             : scalar;
    std::vector<Drawn> operands;
    std::vector<ValueSet> sets(traitsOf(op).operands);
    for (ValueSet &set : sets)
      set = operands.emplace_back(dice, scalar).set;
    for (int sample = 0; sample < 8; ++sample) {
      Expr expr = node(op, result);
      for (const Drawn &each : operands)
        expr.operands.push_back(dice.pick(each.members));
      const ValueSet found = valuesOf(expr, sets, false);
      const std::optional<Expr> value = foldScalar(expr);
      if (value && !holds(found, numberIn(*value)))
        FAIL("seed ", seed, ": ", print(expr), " gives ", print(*value));
      compared += value.has_value();
      bounded += found.high() - found.low() < 10'000;
    }
  }
  CHECK(compared > 200'000);
  // A set of everything would hold them too.
  CHECK(bounded > compared / 2);
}

} // namespace
