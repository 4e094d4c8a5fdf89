#include "cxx/lookup.h"
#include "cxx/writer.h"

#include <algorithm>

namespace fuzz::cxx {

Node Writer::declaration() {
  scope = {};
  size = 0;
  switch (dice.below(14)) {
  case 0: return procedure();
  case 1: return dice.percent(50) ? selector() : constantFunction();
  case 2:
  case 3: return overloadSet();
  case 4: return enumeration();
  case 5: return traitTemplates();
  case 6: return randomNamespaces(dice, fresh("w"), constants);
  case 7:
  case 8: return record();
  case 9: return wrapper();
  case 10: return arrayFunction();
  default:
    Function made{fresh("g")};
    made.isTemplate = scope.isTemplate = dice.percent(60);
    const Node parameters = signature(made, anyType());
    const Node statements = body(made.result, 1);
    made.size = size;
    if (size <= largestCallee)
      functions.push_back(made);
    return line("$0inline $1 $2($3) {\n$4}",
                {made.isTemplate ? "template <class T, int N = 2> " : "", made.result.name,
                 made.name, parameters, statements});
  }
}

Node Writer::function(Function &made, bool isTemplate) {
  scope = {};
  size = 0;
  made = {fresh("f")};
  made.isTemplate = scope.isTemplate = isTemplate;
  const Node parameters = signature(made, dice.percent(50) ? scalar(ULong) : randomScalar(dice));
  return line(dice.pick({"$0$1 $2($3) {\n$4}", "$0auto $2($3) -> $1 {\n$4}"}),
              {isTemplate ? "template <class T, int N = 3> " : "", made.result.name, made.name,
               parameters, body(made.result, dice.between(2, 5))});
}

Node Writer::signature(Function &made, const Scalar &result) {
  made.result = result;
  if (made.isTemplate)
    scope.variables.push_back({"N", scalar(Int)});
  Node parameters = list(", ");
  const int count = dice.between(1, 3);
  made.defaults = dice.below(count);
  for (int i = 0; i < count; i++) {
    const Scalar type = made.isTemplate && i == 0 ? Scalar{Unknown, "T"}
                        : scope.isTemplate && dice.percent(30) && i < count - made.defaults
                            ? Scalar{Unknown, "T"}
                            : randomScalar(dice);
    const Variable variable{fresh("p"), type, dice.percent(70)};
    Node parameter =
        form(variable.isMutable ? "$0 $1" : "const $0 &$1", {type.name, variable.name});
    if (i >= count - made.defaults)
      parameter =
          form("$0 = $1", {parameter, fitted(literal(dice, randomScalar(dice).rank), type)});
    parameters.add(parameter);
    made.parameters.push_back(type);
    scope.variables.push_back(variable);
  }
  return parameters;
}

Node Writer::body(const Scalar &result, int statements) {
  Node lines = list("");
  // A longer body could overwrite a parameter before anything has seen it.
  if (statements > 1)
    for (const Variable &each : mutables())
      lines.add(noted(each.name));
  lines.add(block(statements, statements / 2));
  for (const Variable &each : statements > 1 ? scope.variables : mutables())
    lines.add(noted(each.name));
  const Value last = value(2);
  Value folded{"h", scalar(ULong)};
  if (result.rank == Bool)
    folded = {"(h % 3 == 0)", result};
  else if (!result.isInteger())
    folded = {"short(h % 61)", scalar(Short)};
  const Value returned = result.isInteger()
                             ? Value{form("(note(h, $0), $1)", {last, folded}), folded.type}
                             : arithmetic(dice, last, folded);
  return form("ulong h = $0;\n$1return $2;\n", {++names, lines, fitted(returned, result)});
}

/// Changes what its references name, and returns the first.
Node Writer::procedure() {
  scope.isTemplate = true;
  const Scalar type{Unknown, "T"};
  scope.variables = {{"a", type, true}, {"b", type, true}, {"c", type}};
  const Node statements = list("", {assignment(scope.variables[0]), noted("c"), block(1, 0),
                                    assignment(scope.variables[1]), noted("a"), noted("c")});
  const std::string name = fresh("change");
  if (size <= largestCallee)
    procedures.push_back({.name = name, .size = size});
  return line("template <class T, int N = 1> $0 $1(T &a, T &b, const T &c) {\nulong h = 0;\n$2"
              "if (h % 3 == 0) b = T(h % 61);\n$3;\n}",
              {dice.pick({"T &", "auto &"}), name, statements,
               dice.pick({"return a", "return h & 1 ? a : b", "if (h & 2) return b;\nreturn a"})});
}

/// Returns one of its references, or tells a const argument from another.
Node Writer::selector() {
  selectors.push_back(fresh("choose"));
  scope.variables = {{"a", {}}, {"b", {}}};
  return line(dice.pick({"template <class T> const T &$0(const T &a, const T &b) {\n"
                         "if ($1) return a;\nreturn b;\n}",
                         "template <class T> auto $0(T &a, const T &b) { return $1; }\n"
                         "template <class T> int $0(const T &, const T &) { return -1; }"}),
              {selectors.back(), value(2)});
}

/// Changes each element of an array, given a reference to one of them.
Node Writer::arrayFunction() {
  const std::string name = fresh("each");
  scope.isTemplate = true;
  scope.variables = {{"a[i]", {Unknown, "T"}, true}, {"one", {Unknown, "T"}}, {"i", scalar(Int)}};
  const Node result =
      line("template <class T, std::size_t N> void $0($1, const T &one) {\n"
           "for (int i = 0; i < int(N); i++) {\n$2}\n}\n"
           "template <class T, std::size_t N> void $0(std::array<T, N> &a, T one) {\n"
           "for (int i = N - 1; i >= 0; i--) {\n$3}\n}",
           {name, "T (&a)[N]", assignment(scope.variables[0]), assignment(scope.variables[0])});
  arrayFunctions.push_back(name);
  return result;
}

/// A namespace of nested structs with implicit conversions, whose functions their arguments find.
Node Writer::wrapper() {
  const std::string name = fresh("box");
  const Scalar held = randomScalar(dice);
  scope.variables = {{"x", held}};
  const Value opened = value(1);
  const Node scaled = fitted(value(1), held);
  wrappers.push_back(name);
  return line("namespace $0 {\nstruct Box {\nstruct Inner {\n$1 held{};\n} inner;\n"
              "Box($1 x) : inner{x} {}\nBox operator-() const { return !inner.held; }\n};\n"
              "struct Number {\nBox::Inner inner;\noperator $2() const { return tame(inner.held); }"
              "\n};\nauto open(const Box &b) { auto x = b.inner.held; return $3; }\n"
              "Box operator*(Box a, const Box &b) { auto x = a.inner.held; return x > b.inner.held "
              "? b : Box($4); }\n}",
              {name, held.name, randomScalar(dice).name, opened, scaled});
}

/// Each overload returns its own tag.
Node Writer::overloadSet() {
  Overloads set{fresh("over")};
  Node result = list("");
  const int arity = dice.between(1, 2);
  for (int tag = dice.between(2, 6); tag > 0; tag--) {
    std::vector<Rank> ranks;
    Node parameters = list(", ");
    const bool isTemplate = tag == 1 && dice.percent(35);
    for (int i = 0; i < arity; i++) {
      const Scalar type = isTemplate && i == 0 ? Scalar{Unknown, "T"} : randomScalar(dice);
      ranks.push_back(type.rank);
      parameters.add(form(dice.pick({"$0", "$0", "const $0 &"}), {type.name}));
    }
    if (std::ranges::count(set.signatures, ranks))
      continue;
    set.signatures.push_back(ranks);
    result.add(
        line("$0int $1($2$3) { return $4; }", {isTemplate ? "template <class T> " : "", set.name,
                                               parameters, dice.pick({"", "", ", int = 0"}), tag}));
  }
  overloads.push_back(set);
  return result;
}

Node Writer::enumeration() {
  const std::string name = fresh("E"),
                    base = dice.pick({"", "", " : uchar", " : short", " : long"});
  const bool isScoped = dice.percent(50);
  if (!isScoped && base.empty())
    enumerators.push_back(name + "b");
  for (const char *use : {"static_cast<int>($0::$0c)", "int(sizeof($0))"})
    constants.push_back(flatten(form(use, {name})));
  if (isScoped || !base.empty())
    constants.push_back("int(std::is_signed_v<std::underlying_type_t<" + name + ">>)");
  constants.push_back("weigh(" + name + "($1))");
  return line("enum $0$1$2 { $1a, $1b = $3, $1c };\nint weigh($1 e) {\nswitch (e) {\n"
              "case $1::$1a: return 5;\ncase $1::$1c: return 7;\n"
              "default: return e < $1::$1b ? 11 : int(e);\n}\n}",
              {isScoped ? "class " : "", name, base, dice.between(1, 5)});
}

/// Gives an array's size, from 2 to 5.
Node Writer::constantFunction() {
  Value step{"n", scalar(Int)};
  for (int count = dice.between(1, 4); count > 0; count--) {
    const Value other =
        dice.percent(30) ? Value{"s", scalar(UInt)} : literal(dice, randomScalar(dice).rank);
    step = dice.percent(50) ? arithmetic(dice, step, other) : arithmetic(dice, other, step);
  }
  sizeFunctions.push_back(fresh("count"));
  constants.push_back(sizeFunctions.back() + "($1)");
  if (dice.percent(40))
    return line("constexpr int $0(int n, unsigned s = 1) {\n"
                "return n < 0 ? 2 + s % 101 % 4 : $0(n - 1, s * 7 + unsigned($1));\n}",
                {sizeFunctions.back(), fitted(step, scalar(UInt))});
  return line("constexpr int $0(int n) {\nunsigned s = 1;\nfor (int i = 0; i <= n; i++) "
              "s = s * 7 + unsigned($1);\nreturn 2 + s % 101 % 4;\n}",
              {sizeFunctions.back(), fitted(step, scalar(UInt))});
}

/// A struct, a variable, an alias and a function, each a template with special cases.
Node Writer::traitTemplates() {
  const std::string name = fresh("Trait");
  const auto members = [&](const char *rest) {
    return form("{\nusing Type = $0;\nstatic constexpr int value = $1$2;\n};",
                {randomScalar(dice).name, dice.below(50), rest});
  };
  const Node special = randomScalar(dice).name, number = dice.below(4);
  const Node result = list(
      "",
      {line("template <class T, int N = $0> struct $1 $2",
            {dice.below(4), name, members(" + N * sizeof(T)")}),
       form("template <int N> struct $0<$1, N> $2\n", {name, special, members(" - N")}),
       form("template <class T> struct $0<T, $1> $2\n", {name, number, members(" + sizeof(T)")}),
       form("template <> struct $0<$1, $2> $3\n", {name, special, number, members("")}),
       line("template <class T> using $0Of = typename $0<T>::Type;", {name}),
       line("template <class T, int N> constexpr int of$0 = $0<T, (N + 1) % 4>::value;", {name}),
       line("template <> constexpr int of$0<$1, $2> = -3;",
            {name, randomScalar(dice).name, dice.below(4)}),
       line("template <class T, int N> int get$0($0<T, N>) { return N + 8 * sizeof(T); }", {name}),
       line("template <> int get$0($0<$1, $2>) { return -4; }",
            {name, randomScalar(dice).name, dice.below(4)}),
       line("template <class T> std::enable_if_t<$1, int> if$0(T) { return 1; }\n"
            "template <class T, std::enable_if_t<!$1, int> = 0> int if$0(T) { return 2; }",
            {name, dice.pick({"std::is_signed_v<T>", "(sizeof(T) < 4)"})})});
  aliases.push_back(name + "Of<$0>");
  constants.insert(constants.end(),
                   {name + "<$0, $1>::value", "of" + name + "<$0, $1>",
                    "get" + name + "(" + name + "<$0, $1>())", "if" + name + "($0())"});
  return result;
}

} // namespace fuzz::cxx
