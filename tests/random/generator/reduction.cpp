// Random reductions whose operators are exactly associative, so that no grouping changes a bit.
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

} // namespace

Node randomReduction(Dice &dice, int number, Sketch &sketch) {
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

  const Node result = form("reduce $0 r<>", {type.name()});
  if (dice.percent(35)) {
    launch.variable({"total", type});
    launch.pass("r", result, "total");
    launch.show(Field{"total", type});
  } else {
    const Shape smaller = reducedShape(dice, shape);
    const Stream output = launch.stream(type, smaller, dice.percent(15));
    launch.pass("r", result, launch.view(output, smaller));
    launch.show(output);
  }
  return launch.finish(declaration, "reduce", number, body);
}

} // namespace fuzz
