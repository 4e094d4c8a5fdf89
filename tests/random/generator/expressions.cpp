#include "generator/expressions.h"

#include <algorithm>
#include <utility>

namespace fuzz {
namespace {

const Type intType{Scalar::Int};

Node cast(const Type &type, const Node &value) { return form("(($0)$1)", {type.name(), value}); }

Node castUnless(bool needless, const Type &type, const Node &value) {
  return needless ? value : cast(type, value);
}

} // namespace

std::string mathCall(Dice &dice) {
  if (dice.percent(15))
    return dice.pick({"pow($0, $1)", "pow(abs($0), $1)", "atan2($0, $1)", "hypot($0, $1)"});
  const std::string name =
      dice.percent(40) ? dice.pick({"sin", "cos", "exp", "log", "rsqrt"})
                       : dice.pick({"acos",  "acosh", "asin", "asinh", "atan", "atanh", "cbrt",
                                    "cosh",  "erf",   "erfc", "exp10", "exp2", "expm1", "lgamma",
                                    "log10", "log1p", "log2", "sinh",  "tan",  "tanh",  "tgamma"});
  return name + "($0)";
}

Node withoutNan(const Node &value, const Type &type) {
  return form("(isnan($0) ? ($1)0 : $0)", {value, type.name()});
}

Node Expressions::of(const Type &type, int depth) {
  if (type.record)
    return structValue(type, depth);
  Node node = depth <= 0 || dice.percent(15) ? leaf(type, depth) : compound(type, depth - 1);
  node.kind = type.name();
  node.simplest = type == intType ? "1" : flatten(cast(type, 1));
  return node;
}

Node Expressions::convertibleTo(const Type &type, int depth) {
  if (type.record || dice.percent(75))
    return of(type, depth);
  return of({randomScalar(dice), dice.pick({1, type.width})}, depth);
}

Node Expressions::condition(int depth) {
  const bool before = std::exchange(uniformOnly, uniformOnly || dice.percent(15));
  Node node = dice.percent(70) ? comparison(1, depth) : form("($0 & 1)", {of(intType, depth)});
  uniformOnly = before;
  return node;
}

Node Expressions::small(int mask) {
  if (dice.percent(25))
    return dice.between(0, mask);
  const bool before = std::exchange(uniformOnly, uniformOnly || dice.percent(35));
  Node node = form("($0 & $1)", {of(intType, 1), mask});
  uniformOnly = before;
  return node;
}

Place Expressions::partOf(const Variable &variable, int depth, bool stopAtStructs) {
  Place place{variable.name, variable.type};
  if (variable.rank)
    place.text = form("$0$1", {place.text, gatherIndices(variable.rank, depth)});
  for (int length = variable.length;;) {
    if (length)
      place.text = form("$0[$1]", {place.text, arrayIndex(length, depth)});
    if (!place.type.record || (stopAtStructs && dice.percent(30)))
      return place;
    const Field field = dice.pick(place.type.record->fields);
    place = {form("$0.$1", {place.text, field.name}), field.type};
    length = field.length;
  }
}

Place Expressions::swizzle(const Place &whole, int width, bool distinct) {
  std::string unused = std::string("xyzw").substr(0, whole.type.width), letters;
  for (int i = 0; i < width; i++) {
    const int chosen = dice.below(unused.size());
    letters += unused[chosen];
    if (distinct)
      unused.erase(chosen, 1);
  }
  return {form("$0.$1", {whole.text, letters}), {whole.type.scalar, width}};
}

Node Expressions::call(const Helper &helper, const std::vector<std::string> &outputs, int depth) {
  Node arguments = list(", ");
  auto output = outputs.begin();
  for (const Variable &parameter : helper.parameters)
    arguments.add(parameter.writable ? *output++
                  : parameter.rank   ? parameter.name
                                     : convertibleTo(parameter.type, depth));
  return form("$0($1)", {helper.name, arguments});
}

Node Expressions::leaf(const Type &type, int depth) {
  if (!uniformOnly && !scope.positions.empty() && dice.percent(8))
    return castUnless(type == intType, type, dice.pick(scope.positions));
  std::vector<Variable> usable, matching;
  for (const Variable &variable : scope.variables)
    if ((variable.uniform || !uniformOnly) && (depth >= 0 || !variable.rank)) {
      usable.push_back(variable);
      if (variable.type.scalar == type.scalar && !variable.type.record)
        matching.push_back(variable);
    }
  if (usable.empty() || dice.percent(18))
    return castUnless(type.width == 1, type, literal(dice, type.scalar));

  Place place =
      partOf(dice.pick(!matching.empty() && dice.percent(55) ? matching : usable), depth - 1);
  if (place.type.width > 1 && (place.type.width != type.width || dice.percent(30)))
    place = swizzle(place, type.width, false);
  return castUnless(place.type == type, type, place.text);
}

Node Expressions::structValue(const Type &type, int depth) {
  std::vector<Node> values;
  for (const Variable &variable : scope.variables)
    if (variable.type == type && !variable.length)
      values.push_back(
          form("$0$1", {variable.name, variable.rank ? gatherIndices(variable.rank, 0) : ""}));
  if (depth > 0 && dice.percent(25))
    return form("($0 ? $1 : $2)", {condition(1), dice.pick(values), dice.pick(values)});
  return dice.pick(values);
}

Node Expressions::compound(const Type &type, int depth) {
  switch (dice.below(16)) {
  case 0: return cast(type, of({randomScalar(dice), dice.pick({1, type.width})}, depth));
  case 1: return castUnless(type == intType, type, comparison(type.width, depth));
  case 2:
    return castUnless(!type.isNarrow(), type,
                      form("($0 ? $1 : $2)", {comparison(dice.pick({1, type.width}), depth - 1),
                                              of(type, depth), of(type, depth)}));
  case 3: {
    const Type whole{type.scalar, dice.between(2, 4)};
    return swizzle({of(whole, depth), whole}, type.width, false).text;
  }
  case 4: return type.width > 1 ? construction(type, depth) : operation(type, depth);
  case 5:
  case 6:
  case 7: return cast(type, intrinsic(type, depth));
  case 8: return cast(type, reinterpretation(type, depth));
  case 9:
    for (const Helper &helper : scope.helpers)
      if (helper.result && !helper.result->record && dice.percent(60) &&
          (helper.result->width == 1 || helper.result->width == type.width) &&
          std::ranges::none_of(helper.parameters, &Variable::writable))
        return cast(type, call(helper, {}, depth - 1));
    [[fallthrough]];
  default: return operation(type, depth);
  }
}

Node Expressions::operation(const Type &type, int depth) {
  const bool real = type.isReal();
  if (dice.percent(10))
    return castUnless(!type.isNarrow(), type,
                      form("($0 $1)", {real ? "-" : dice.pick({"-", "~", "+"}), of(type, depth)}));
  if (real && dice.percent(25))
    return form(
        dice.pick({"($0 * $1 + $2)", "($0 * $1 - $2)", "($2 - $0 * $1)", "($0 * $1 + $2 * $0)"}),
        {of(type, depth), of(type, depth - 1), of(type, depth - 1)});

  const char *symbol =
      real ? dice.pick({"+", "-", "*", "*", "/"})
           : dice.pick({"+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "^", "<<", ">>"});
  Type left = type, right = dice.percent(25) ? type.component() : type;
  if (dice.percent(20))
    right.scalar = real ? randomScalar(dice) : randomInteger(dice);
  const bool exact = !type.isNarrow() && right.scalar == type.scalar;
  if (dice.percent(50))
    std::swap(left, right);
  return castUnless(exact, type, form("($0 $1 $2)", {of(left, depth), symbol, of(right, depth)}));
}

Node Expressions::comparison(int width, int depth) {
  const Type left{randomScalar(dice), width};
  if (depth > 0 && dice.percent(20))
    return form("($0 $1 $2)", {comparison(width, depth - 1), dice.pick({"&&", "||"}),
                               comparison(width, depth - 1)});
  if (dice.percent(6))
    return form("(!$0)", {of(left, depth)});
  if (width == 1 && dice.percent(8))
    return form("$0($1)", {dice.pick({"any", "all"}), comparison(dice.between(2, 4), depth - 1)});
  if (left.isReal() && dice.percent(10))
    return form("$0($1)", {dice.pick({"isnan", "isinf", "isfinite", "isnormal"}), of(left, depth)});
  return form("($0 $1 $2)",
              {of(left, depth), dice.pick({"<", "<", "<=", ">", ">", ">=", "==", "!="}),
               convertibleTo(left, depth - 1)});
}

Node Expressions::construction(const Type &type, int depth) {
  Node parts = list(", ");
  for (int left = type.width; left > 0;) {
    const int width = dice.percent(80) ? 1 : dice.between(1, std::min(left, type.width - 1));
    parts.add(width > 1 ? of({type.scalar, width}, depth - 1)
                        : convertibleTo(type.component(), depth - 1));
    left -= width;
  }
  return form("$0($1)", {type.name(), parts});
}

Node Expressions::intrinsic(const Type &type, int depth) {
  static const std::vector<std::string> forIntegers{
      "abs($0)",      "min($0, $1)", "max($0, $1)",    "clamp($0, $1, $2)",
      "sign($0)",     "dot($0, $1)", "rotate($0, $1)", "bitselect($0, $1, $2)",
      "popcount($0)", "clz($0)",     "mul_hi($0, $1)", "select($0, $1, $2)"};
  static const std::vector<std::string> forReals{"abs($0)",
                                                 "fabs($0)",
                                                 "sqrt(abs($0))",
                                                 "sqrt($0)",
                                                 "floor($0)",
                                                 "ceil($0)",
                                                 "trunc($0)",
                                                 "rint($0)",
                                                 "round($0)",
                                                 "roundf($0)",
                                                 "frac($0)",
                                                 "sign($0)",
                                                 "step($0, $1)",
                                                 "fma($0, $1, $2)",
                                                 "fmod($0, $1)",
                                                 "remainder($0, $1)",
                                                 "fdim($0, $1)",
                                                 "nextafter($0, $1)",
                                                 "logb($0)",
                                                 "ilogb($0)",
                                                 "lrint($0)",
                                                 "ldexp($0, (int)3)",
                                                 "lerp($0, $1, $2)",
                                                 "dot($0, $1)",
                                                 "length($0)",
                                                 "distance($0, $1)",
                                                 "normalize($0)",
                                                 "select($0, $1, $2)",
                                                 "min($0, $1)",
                                                 "max($0, $1)",
                                                 "fmin($0, $1)",
                                                 "fmax($0, $1)",
                                                 "clamp($0, $1, $2)",
                                                 "saturate($0)",
                                                 "smoothstep($0, $1, $2)"};

  if (type.isReal() && type.width == 3 && dice.percent(15))
    return form("cross($0, $1)", {of(type, depth), of(type, depth)});
  if (type.isReal() && dice.percent(5))
    return form(dice.pick({"copysign($0, $1)", "($0 + signbit($1))"}),
                {of(type, depth), withoutNan(of(type, depth - 1), type)});
  const std::string text = !type.isReal()     ? dice.pick(forIntegers)
                           : dice.percent(30) ? mathCall(dice)
                                              : dice.pick(forReals);
  std::vector<Node> arguments;
  for (const char *slot : {"$0", "$1", "$2"})
    arguments.push_back(text.find(slot) == std::string::npos ? ""
                                                             : of(type, depth - (slot[1] != '0')));
  return form(text, arguments);
}

Node Expressions::reinterpretation(const Type &type, int depth) {
  const bool wide = type.component().size() == 8;
  const Type real = type.with(wide ? Scalar::Double : Scalar::Float);
  const Type word = type.with(wide ? Scalar::ULong : Scalar::UInt);
  if (!type.isReal())
    return form("as_$0($1)", {wide ? dice.pick({"long", "ulong"}) : dice.pick({"int", "uint"}),
                              withoutNan(of(real, depth - 1), real)});
  // With a bit of the exponent clear, it is not a signalling NaN.
  return form(wide ? "as_double($0 & 0xbfffffffffffffffUL)" : "as_float($0 & 0xbfffffffu)",
              {of(word, depth)});
}

/// Mostly the forms from which a compiler may prove a range or a stride.
Node Expressions::index(int depth) {
  std::vector<std::string> bases = scope.counters;
  if (!uniformOnly)
    bases.insert(bases.end(), scope.positions.begin(), scope.positions.end());
  if (!scope.links.empty() && depth >= -1 && dice.percent(25))
    return form("$0[$1]", {scope.links, index(depth - 1)});
  if (!bases.empty() && dice.percent(55))
    return form(
        dice.pick({"$0", "$0 + $1", "$0 - $1", "$1 - $0", "2 * $0 + $1", "$0 / 2", "$0 ^ $1",
                   "$0 + $2", "$0 + $3", "$0 * $1 + $3"}),
        {dice.pick(bases), dice.between(1, 3), depth >= 0 ? small(3) : Node(17), dice.pick(bases)});
  if (depth < -1)
    return dice.between(0, 4);
  return form(dice.pick({"$0", "$0", "$0 % $1", "$0 & $1", "min($0, $1)", "abs($0)", "$0 >> $1",
                         "clamp($0, 0, $1)"}),
              {of({randomInteger(dice)}, depth), dice.between(1, 8)});
}

Node Expressions::arrayIndex(int length, int depth) {
  if (depth < -1 || dice.percent(35))
    return dice.below(length);
  if (!scope.counters.empty() && dice.percent(40))
    return form(dice.pick({"$0", "$0 + 1", "$0 - 1", "$1 - $0"}),
                {dice.pick(scope.counters), length});
  return form(dice.pick({"$0 + ($1)", "($0 + ($1)) % $2", "($0 ^ ($1)) & $2"}),
              {anchor, index(depth), std::max(length - dice.below(2), 1)});
}

Node Expressions::gatherIndices(int rank, int depth) {
  if (depth >= -1 && dice.percent(20))
    return form("[$0]", {of({dice.pick({Scalar::Float, Scalar::Int}), rank}, depth)});
  Node indices = list("");
  const bool aligned = !uniformOnly && !scope.positions.empty() && dice.percent(35);
  for (int axis = rank - 1; axis >= 0; axis--)
    indices.add(
        aligned ? form("[instance().$0 + $1]", {std::string(1, "xyzw"[axis]), dice.between(-2, 2)})
                : form("[$0]", {index(depth)}));
  return indices;
}

} // namespace fuzz
