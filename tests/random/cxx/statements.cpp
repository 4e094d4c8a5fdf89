#include "cxx/writer.h"

namespace fuzz::cxx {

std::vector<Variable> Writer::mutables() const {
  std::vector<Variable> found = scope.variables;
  std::erase_if(found, [](const Variable &each) { return !each.isMutable; });
  return found;
}

Node Writer::block(int statements, int depth) {
  Node result = list("");
  while (statements-- > 0)
    result.add(statement(depth));
  return result;
}

Node Writer::statement(int depth) {
  const std::vector<Variable> targets = mutables();
  const int choice = dice.below(14);
  if (choice < 2 && !targets.empty())
    return assignment(dice.pick(targets));
  if (choice < 5 && !targets.empty())
    return referenceCall(dice.pick(targets));
  if (choice < 7)
    return local();
  if (choice < 9 && depth > 0)
    return control(depth - 1);
  if (choice == 9 && depth > 0)
    return array();
  if (choice < 12 && !records.empty())
    return objectStatement();
  if (choice == 12 && depth > 0) {
    const std::string name = fresh("u");
    const int width = dice.between(2, 4);
    Node result = line("auto $0 = $1;\n$0 $2 $3;\nnote(h, $0.y);",
                       {name, vector(width, 2), dice.pick({"+=", "-=", "*="}), vector(width, 1)});
    scope.vectors.emplace(width, name);
    return result;
  }
  return noted(value(depth + 1));
}

Node Writer::local() {
  Variable made{fresh("v"), anyType(), true};
  const Value given = value(2);
  Node result;
  if (const int choice = dice.below(6); choice == 0 && !mutables().empty()) {
    const Variable target = dice.pick(mutables());
    made.type = target.type;
    result = line(dice.pick({"auto &$0 = $1;", "auto &&$0 = $1;"}), {made.name, target.name});
  } else if (choice < 3) {
    made.type = given.type;
    result =
        line(dice.pick({"auto $0 = $1;", "auto $0{$1};", "std::decay_t<decltype($1)> $0 = $1;"}),
             {made.name, given});
  } else if (choice == 3) {
    // An alias if the types match, and a copy if they do not.
    const Value source = scope.variables.empty() ? literal(dice, Int) : leaf();
    made.isMutable = false;
    result = line("const $0 &$1 = $2;", {made.type.name, made.name, fitted(source, made.type)});
  } else {
    result = line(dice.pick({"$0 $1 = $2;", "$0 $1(+$2);", "$0 $1{static_cast<$0>($2)};"}),
                  {made.type.name, made.name, fitted(given, made.type)});
  }
  scope.variables.push_back(made);
  return result;
}

Node Writer::assignment(const Variable &target) {
  const Value given = value(2);
  const Rank rank = target.type.rank;
  if (dice.percent(35))
    return line("$0 = $1;", {target.name, fitted(given, target.type)});
  if (target.type.isReal() || ((rank == UInt || rank == ULong) && given.type.isInteger()))
    return line("$0 $1 $2;", {target.name, dice.pick({"+=", "-=", "*="}), given});
  if (target.type.isInteger() && given.type.isInteger())
    return line(dice.pick({"$0 ^= $1;", "$0 |= $1;", "$0 /= ($1 & 7) + 1;", "$0 >>= $1 & 7;"}),
                {target.name, given});
  return line("$0 = tame($0), $0 += $1;", {target.name, tamed(given)});
}

/// The references often name the same variable.
Node Writer::referenceCall(const Variable &target) {
  std::vector<Variable> alike = mutables();
  std::erase_if(alike, [&](const Variable &each) {
    return each.name != target.name &&
           (each.type.rank == Unknown || each.type.rank != target.type.rank);
  });
  const auto place = [&]() -> Node {
    const std::string first = dice.pick(alike).name, second = dice.pick(alike).name;
    return dice.percent(30) ? form("($0 ? $1 : $2)", {leaf(), first, second}) : Node(first);
  };
  const Node other = place(), third = place();
  if (!procedures.empty() && dice.percent(65)) {
    const Function callee = dice.pick(procedures);
    size += callee.size;
    return line(dice.pick({"note(h, $0($1, $2, $3));", "$0($1, $2, $3) = $4;"}),
                {callee.name, target.name, other, third, tamed(literal(dice, Int))});
  }
  if (!selectors.empty() && dice.percent(60))
    return noted(form("$0($1, $2)", {dice.pick(selectors), target.name, other}));
  return line(dice.pick({"std::swap($0, $1);", "$0 = std::move($1);", "$1 = 1;"}),
              {target.name, other});
}

Node Writer::array() {
  const std::string name = fresh("a"), item = fresh("e");
  const Scalar type = anyType();
  Node count = dice.between(2, 4);
  if (!sizeFunctions.empty() && dice.percent(60))
    count = form("$0($1)", {dice.pick(sizeFunctions), dice.below(9)});
  const Value first = value(1), second = value(1);
  Node result =
      list("", {line(dice.pick({"$0 $1[$2] = {$3, $4};", "std::array<$0, $2> $1{$3, $4};",
                                "std::array<$0, $2> $1 = {{$3}};"}),
                     {type.name, name, count, cast(dice, first, type), cast(dice, second, type)})});
  const Node place = index(form("std::size($0)", {name}), 1);
  result.add(line("$0[$1] = $2;", {name, place, fitted(value(1), type)}));
  const Scope outer = scope;
  scope.variables.push_back({item, type, true});
  result.add(line("for (auto $0$1 : $2) {\n$3}",
                  {dice.pick({"&", "&", ""}), item, name, assignment(scope.variables.back())}));
  scope = outer;
  if (!arrayFunctions.empty())
    result.add(line("$0($1, $1[$2]);", {dice.pick(arrayFunctions), name, dice.below(2)}));
  result.add(line("for (const auto &$0 : $1) note(h, $0);", {item, name}));
  scope.variables.push_back({name + "[1]", type, true});
  return result;
}

Node Writer::control(int depth) {
  const Scope outer = scope;
  const auto branch = [&] {
    const Scope around = scope;
    Node result = block(dice.between(1, 2), depth);
    scope = around;
    return result;
  };
  const std::string name = fresh("c");
  const Value test = value(1);
  Node result;
  if (scope.isTemplate && dice.percent(60)) {
    result = line("if constexpr ($0) {\n$1} else {\n$2}",
                  {dice.pick({"std::is_integral_v<T>", "sizeof(T) > N", "N % 2 == 0",
                              "std::is_same_v<T, float>"}),
                   branch(), branch()});
  } else if (dice.percent(60)) {
    scope.variables.push_back({name, test.type, true});
    result = line("if (auto $0 = $1; $0 > $2) {\n$3} else {\n$4}",
                  {name, test, leaf(), branch(), branch()});
  } else {
    scope.variables.push_back({name, scalar(Int)});
    result = line("for (int $0 = 0; $0 < 3; ++$0) {\n$1if ($2) $3;\n}",
                  {name, branch(), test, dice.pick({"break", "h++"})});
  }
  scope = outer;
  return result;
}

} // namespace fuzz::cxx
