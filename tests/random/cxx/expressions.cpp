#include "cxx/writer.h"

#include <algorithm>

namespace fuzz::cxx {
namespace {

/// An exact match, a promotion or a conversion. An Unknown argument is a plain enum.
int conversionCost(Rank from, Rank to) {
  if (from == to || to == Unknown)
    return 0;
  return (to == Int && (from < Int || from == Unknown)) || (from == Float && to == Double) ? 1 : 2;
}

bool hasBest(const Overloads &set, const std::vector<Rank> &given) {
  const auto beats = [&](const std::vector<Rank> &a, const std::vector<Rank> &b) {
    bool isBetter = !std::ranges::count(a, Unknown) && std::ranges::count(b, Unknown);
    for (size_t i = 0; i < given.size(); i++) {
      const int gain = conversionCost(given[i], b[i]) - conversionCost(given[i], a[i]);
      if (gain < 0)
        return false;
      isBetter |= gain > 0;
    }
    return isBetter;
  };
  return std::ranges::any_of(set.signatures, [&](const auto &a) {
    return std::ranges::all_of(set.signatures,
                               [&](const auto &b) { return a == b || beats(a, b); });
  });
}

} // namespace

Scalar Writer::anyType() {
  if (scope.isTemplate && dice.percent(40))
    return {Unknown, "T"};
  if (!dice.percent(12))
    return randomScalar(dice);
  const std::string shape =
      !aliases.empty() && dice.percent(40)
          ? dice.pick(aliases)
          : dice.pick({"std::common_type_t<$0, $1>", "std::decay_t<const $0 &>",
                       "std::conditional_t<(sizeof($0) > sizeof($1)), $0, $1>",
                       "std::remove_cv_t<std::remove_reference_t<const $0 &>>",
                       "std::make_unsigned_t<decltype(sizeof($0) < 4 ? 1 : 'a')>",
                       "std::make_signed_t<std::size_t>", "std::decay_t<decltype($0() * $1())>"});
  return {Unknown, flatten(form(shape, {anyType().name, randomScalar(dice).name}))};
}

Value Writer::value(int depth) {
  size++;
  Value result = depth <= 0 || dice.percent(15) ? leaf() : compound(depth - 1);
  if (result.type.rank != Unknown)
    result.node.simplest = scalar(result.type.rank).name + "(1)";
  return result;
}

Value Writer::compound(int depth) {
  switch (dice.below(15)) {
  case 0:
    return {form("($0 $1 $2)",
                 {value(depth), dice.pick({"<", "<=", "==", "!=", ">", "&&", "||"}), value(depth)}),
            scalar(Bool)};
  case 1: {
    const Value test = value(depth), a = value(depth), b = value(depth);
    return {form("($0 ? $1 : $2)", {test, a, b}),
            a.type.rank == b.type.rank ? scalar(a.type.rank) : commonType(a.type, b.type)};
  }
  case 2: {
    const Value operand = value(depth);
    return cast(dice, operand, anyType());
  }
  case 3:
  case 4: return call(depth);
  case 5:
  case 6: return overloadedCall(depth);
  case 7: return libraryCall(depth);
  case 8: return objectValue(depth);
  case 9: return vectorValue(depth);
  case 10: return wrappedValue(depth);
  default: {
    const Value a = value(depth), b = value(depth);
    return arithmetic(dice, a, b);
  }
  }
}

Value Writer::leaf() {
  if (!scope.variables.empty() && dice.percent(65)) {
    const Variable variable = dice.pick(scope.variables);
    return {variable.name, variable.type};
  }
  return dice.percent(40) ? constant() : literal(dice, randomScalar(dice).rank);
}

Value Writer::constant() {
  if (!constants.empty() && dice.percent(70))
    return {form(dice.pick(constants), {anyType().name, dice.below(4)}), scalar(Int)};
  if (dice.percent(50))
    return {form("std::numeric_limits<$0>::$1",
                 {anyType().name, dice.pick({"min()", "max()", "lowest()", "epsilon()",
                                             "infinity()", "quiet_NaN()", "denorm_min()", "digits",
                                             "is_signed", "is_integer", "has_infinity"})}),
            {}};
  return {form(dice.pick({"std::is_same_v<$0, $1>", "std::is_same<$0, $1>::value",
                          "std::is_signed_v<$0>", "std::is_unsigned<$0>::value",
                          "std::is_integral_v<$0>", "std::is_arithmetic_v<$0>",
                          "std::is_enum_v<$0>", "std::is_class_v<$0>"}),
               {anyType().name, anyType().name}),
          scalar(Bool)};
}

Node Writer::arguments(const Function &callee, const Scalar &argument, int depth) {
  size += callee.size;
  Node given = list(", ");
  const size_t count = callee.parameters.size() - dice.below(callee.defaults + 1);
  for (size_t i = 0; i < count; i++)
    given.add(fitted(value(depth), substituted(callee.parameters[i], argument)));
  return given;
}

Value Writer::call(int depth) {
  if (functions.empty())
    return libraryCall(depth);
  const Function callee = dice.pick(functions);
  const Scalar argument = anyType();
  Node given = arguments(callee, argument, depth);
  Node name = callee.name;
  if (callee.isTemplate && std::ranges::count(callee.parameters, "T", &Scalar::name) == 1 &&
      dice.percent(60))
    return {form("$0($1)", {name, given}), {}};
  if (callee.isTemplate)
    name = form(dice.pick({"$0<$1>", "$0<$1, $2>"}), {name, argument.name, dice.between(1, 4)});
  return {form("$0($1)", {name, given}), scalar(substituted(callee.result, argument).rank)};
}

Value Writer::overloadedCall(int depth) {
  if (overloads.empty())
    return leaf();
  const Overloads set = dice.pick(overloads);
  for (int attempt = 0; attempt < 8; attempt++) {
    Node given = list(", ");
    std::vector<Rank> ranks;
    while (ranks.size() < set.signatures[0].size()) {
      Value each = value(depth);
      if (!enumerators.empty() && dice.percent(10))
        each = {dice.pick(enumerators), {}};
      else if (each.type.rank == Unknown)
        each = cast(dice, each, randomScalar(dice));
      else if (each.type.isReal())
        each = tamed(each);
      given.add(each);
      ranks.push_back(each.type.rank);
    }
    if (hasBest(set, ranks))
      return {form("$0($1)", {set.name, given}), scalar(Int)};
  }
  return leaf();
}

Value Writer::libraryCall(int depth) {
  const Value a = value(depth), b = value(depth);
  const Scalar type = anyType();
  switch (dice.below(5)) {
  case 0:
    return {form(dice.pick({"std::min<$0>($1, $2)", "std::max<$0>($1, $2)",
                            "std::clamp<$0>($1, 0, tame($2))"}),
                 {type.name, fitted(a, type), fitted(b, type)}),
            type};
  case 1:
    return {form(dice.pick({"std::min($0, $1)", "std::max($0, $1)"}),
                 {cast(dice, a, type), cast(dice, b, type)}),
            type};
  case 2:
    return {
        form(dice.pick({"std::fma($0, $1, $0)", "std::fmin($0, $1)", "std::fmax($0, $1)",
                        "min($0, $1)", "max($0, $1)", "std::atan2($0, $1)", "cosf(tame($0))",
                        "std::pow(std::fabs($0), 0.3f)", "exp(std::sin(tame($0)))", "::tanh($0)",
                        "std::log1p(std::fabs($0))", "std::fmod($0, tame($1) + 1)", "step($0, $1)",
                        "std::isnan($0)", "lerp($0, $1, 0.25f)", "sign($0)"}),
             {a, b}),
        {}};
  case 3:
    if (a.type.isReal() || a.type.rank < Int)
      return {form("std::abs($0)", {a}), commonType(a.type, a.type)};
    return {form("(!$0)", {a}), scalar(Bool)};
  default:
    return {form(dice.pick({"std::floor($0)", "std::ceil($0)", "std::trunc($0)", "std::round($0)",
                            "std::fabs($0)", "std::sqrt(std::fabs($0))", "floor($0)", "round($0)"}),
                 {a}),
            a.type.rank == Unknown ? Scalar() : scalar(a.type.rank == Float ? Float : Double)};
  }
}

Value Writer::vectorValue(int depth) {
  const int width = dice.between(2, 4);
  return {form(dice.pick({"dot($0, $1)", "length($0)", "distance($0, $1)", "$0.y", "$0[1]"}),
               {vector(width, depth), vector(width, depth)}),
          {}};
}

Node Writer::vector(int width, int depth) {
  size += 2;
  if (depth > 0 && dice.percent(25))
    return form(dice.pick({"($0 * $1)", "($1 - $0)", "($0 / (tame($1) + 1))"}),
                {vector(width, depth - 1), value(depth - 1)});
  if (depth > 0 && dice.percent(70))
    return form(dice.pick({"($0 + $1)", "($0 * $1 - $0)", "(-$0)",
                           width == 3 ? "cross($0, $1)" : "($0 - $1)", "normalize($0)",
                           "reflect($0, $1)", "lerp($0, $1, 0.3f)", "(min($0, $1) + 0)", "abs($0)",
                           "floor($0)", "select($0, $1, $0 < $1)"}),
                {vector(width, depth - 1), vector(width, depth - 1)});
  if (scope.vectors.contains(width) && dice.percent(60))
    return scope.vectors.lower_bound(width)->second;
  Node components = list(", ");
  for (int i = 0; i < width; i++)
    components.add(leaf());
  return form("$0$1($2)", {dice.pick({"float", "float", "double"}), width, components});
}

/// A value that goes into a struct and out again by implicit conversions.
Value Writer::wrappedValue(int depth) {
  if (wrappers.empty())
    return leaf();
  size += 4;
  return {form(dice.pick({"$0::open($1)", "open($0::Box($1))", "(-$0::Box($1)).inner.held",
                          "($0::Box($1) * $2).inner.held", "($2 * $0::Box{$0::Box($1)}).inner.held",
                          "($0::Number{$0::Box($1).inner} + 1)", "($0::Number{} < $1)"}),
               {dice.pick(wrappers), tamed(value(depth)), tamed(value(depth))}),
          {}};
}

Node Writer::index(const Node &count, int depth) {
  const Value given = value(depth);
  return form("$0 % $1", {cast(dice, given, scalar(UInt)), count});
}

} // namespace fuzz::cxx
