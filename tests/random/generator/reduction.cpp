// Random reductions whose operators are exactly associative, so that no grouping changes a bit.
#include "generator/expressions.h"
#include "generator/generator.h"
#include "generator/launch.h"

namespace fuzz {
namespace {

struct Operator {
  Type type;
  std::string text; ///< folds $1 into $0
};

Operator orderedOperator(Dice &dice) {
  const Scalar integer = randomInteger(dice);
  switch (dice.below(6)) {
  case 0: // composes affine maps
    return {{integer, 2}, "$0.y = $0.y * ($1.x | 1) + $1.y; $0.x = ($0.x | 1) * ($1.x | 1);"};
  case 1: // multiplies triangular matrices
    return {{integer, 3}, "$0.z += $1.z + $0.x * $1.y; $0.xy += $1.xy;"};
  case 2: return {{randomScalar(dice), dice.between(2, 4)}, "if ($1.x > $0.x) $0 = $1;"};
  case 3: return {{randomScalar(dice), dice.between(2, 4)}, "$0 = $0.y < $1.y ? $0 : $1;"};
  case 4: return {{integer}, "if (($0 & 63) != 5) $0 = $1;"};
  default: return {randomNumeric(dice), "$0 = $1;"};
  }
}

Operator commutativeOperator(Dice &dice) {
  const Type type = randomNumeric(dice);
  if (type.isReal() || dice.percent(45))
    return {type, dice.pick({"$0 += $1;", "$0 = $1 + $0;", "$0 = min($0, $1);", "$0 = max($1, $0);",
                             "$0 = $1 > $0 ? $1 : $0;"})};
  return {type, dice.pick({"$0 *= $1;", "$0 = ($0 | 1) * ($1 | 1);", "$0 &= $1;", "$0 |= $1;",
                           "$0 ^= $1;", "$0 = $0 + $1 + 1;"})};
}

Operator randomOperator(Dice &dice, bool ordered) {
  return ordered ? orderedOperator(dice) : commutativeOperator(dice);
}

/// For each dimension: all of it, none of it, or a divisor.
Shape reducedShape(Dice &dice, Shape shape) {
  for (int &extent : shape) {
    std::vector<int> divisors;
    for (int divisor = 1; divisor <= extent; divisor++)
      if (extent % divisor == 0)
        divisors.push_back(divisor);
    extent = dice.pick({1, 1, extent, dice.pick(divisors)});
  }
  return shape;
}

/// Passes a host variable or a smaller stream.
void passResult(Dice &dice, Launch &launch, const Field &result, const Shape &shape) {
  const Node parameter = form("reduce $0<>", {declare(result)});
  if (dice.percent(35)) {
    launch.variable(result);
    launch.pass(result.name, parameter, result.name);
    return launch.show(result);
  }
  const Shape smaller = reducedShape(dice, shape);
  const Stream output = launch.stream(result.type, smaller, dice.percent(15));
  launch.pass(result.name, parameter, launch.view(output, smaller));
  launch.show(output);
}

/// The spellings of one way to update $0 by the term $1.
std::vector<const char *> updatesFor(Dice &dice, const Type &type) {
  switch (dice.below(type.isReal() ? 4 : 8)) {
  case 0: return {"$0 = min($0, $1);", "$0 = min($1, $0);", "$0 = $1 < $0 ? $1 : $0;"};
  case 1:
    return {"$0 = max($0, $1);",
            type.width == 1 ? "if ($1 > $0) $0 = $1;" : "$0 = $0 < $1 ? $1 : $0;"};
  case 4: return {"$0 *= $1 | 1;"};
  case 5: return {"$0 &= $1;", "$0 = $1 & $0;"};
  case 6: return {"$0 |= $1;"};
  case 7: return {"$0 ^= $1;"};
  default: return {"$0 += $1;", "$0 = $1 + $0;", "$0 -= $1;", "$0 = $0 + $1 + 1;", "$0++;"};
  }
}

/// Terms of floats are small whole numbers, whose sums are exact.
Node randomUpdate(Dice &dice, const Scope &scope, const Field &result, const char *spelling) {
  Expressions expressions(dice, scope);
  const Type &type = result.type;
  const Node term = form(
      "(($0)($1))",
      {type.name(), expressions.of(type.isReal() ? type.with(Scalar::Char) : type, dice.below(3))});
  return line(
      dice.pick({"$0", "$0", "if ($1) { $0 }", "if ($1) return;\n$0",
                 "for (int i = $2; i > 0; i--) { $0 }"}),
      {form(spelling, {result.name, term}), expressions.condition(1), expressions.small(3)});
}

/// Each element contributes terms, from several inputs to several results.
Node reductionWithTerms(Dice &dice, int number, Sketch &sketch) {
  Launch launch(dice, sketch);
  const Shape shape = sketch.shape =
      randomShape(dice, dice.pick({1, 1, 2, 2, 3}), dice.pick({300, 5000}));
  Scope scope;
  if (dice.percent(35))
    scope.positions = {"instance().x", "instance().y", "extent(a0).x"};
  for (int i = 0, count = dice.between(1, 3); i < count; i++) {
    const Field input{"a" + std::to_string(i), randomNumeric(dice)};
    Shape extents = shape;
    for (int &extent : extents)
      if (i > 0 && dice.percent(20))
        extent = dice.pick({1, 1, (extent + 1) / 2});
    const Stream stream = launch.stream(input.type, extents, dice.percent(15));
    launch.pass(input.name, form("$0<>", {declare(input)}), launch.view(stream, extents));
    scope.variables.push_back({input});
  }
  const Field constant{anchor, {}};
  launch.variable(constant);
  launch.pass(anchor, declare(constant), anchor);
  scope.variables.push_back({constant, false, true});

  std::vector<Node> updates;
  for (int count = dice.pick({1, 1, 2, 3}); count > 0; count--) {
    const Field result{"r" + std::to_string(count), randomNumeric(dice)};
    passResult(dice, launch, result, shape);
    const std::vector<const char *> spellings = updatesFor(dice, result.type);
    for (int left = dice.pick({1, 1, 2}); left > 0; left--)
      updates.push_back(randomUpdate(dice, scope, result, dice.pick(spellings)));
  }
  dice.shuffle(updates);
  return launch.finish({}, "reduce", number, list("", updates));
}

} // namespace

Node randomReduction(Dice &dice, int number, Sketch &sketch) {
  if (dice.percent(35))
    return reductionWithTerms(dice, number, sketch);
  const bool ordered = dice.percent(50);
  Node declaration, body = list("");
  Type type;
  if (dice.percent(35)) {
    Struct record{"S" + std::to_string(number)};
    for (int count = dice.between(1, 3); count > 0; count--) {
      const Operator part = randomOperator(dice, ordered && dice.percent(60));
      const Field field{"m" + std::to_string(count), part.type, dice.percent(20) ? 2 : 0};
      const std::string member = field.name + (field.length ? "[i]" : "");
      record.fields.push_back(field);
      body.add(form(field.length ? "for (int i = 0; i < 2; i++) { $0 }\n" : "$0\n",
                    {form(part.text, {"r." + member, "x." + member})}));
    }
    declaration = define(record);
    type.record = std::make_shared<Struct>(record);
  } else {
    const Operator whole = randomOperator(dice, ordered);
    body.add(form(whole.text + "\n", {"r", "x"}));
    type = whole.type;
  }

  Launch launch(dice, sketch);
  launch.floats = "WholeFloats";
  Shape shape = randomShape(dice, dice.pick({1, 1, 2, 2, 2, 3, 4}), dice.pick({300, 5000, 200000}));
  if (dice.percent(15))
    shape = {dice.between(1, 300000)};
  sketch.shape = shape;
  const Stream input = launch.stream(type, shape, dice.percent(20));
  launch.pass("x", form("$0 x<>", {type.name()}), launch.view(input, shape));

  passResult(dice, launch, {"r", type}, shape);
  return launch.finish(declaration, "reduce", number, body);
}

} // namespace fuzz
