#include "cxx/functions.h"

#include "cxx/writer.h"

namespace fuzz::cxx {
namespace {

constexpr int declarationsPerTest = 16, functionsPerTest = 12;

/// A field of Inputs (in shared.h) that converts safely to the type.
std::string input(Dice &dice, const Scalar &type) {
  const int rank = dice.percent(70) ? type.rank : dice.below(Float);
  return "x." + scalar(static_cast<Rank>(rank)).name + "s[" + std::to_string(dice.below(2)) + "]";
}

/// T is `argument`, or the kernel's own T.
Node callOf(Dice &dice, const Function &callee, const Scalar &argument) {
  Node given = list(", ");
  for (const Scalar &parameter : callee.parameters) {
    const Scalar type = substituted(parameter, argument);
    given.add(type.rank == Unknown ? "t" : input(dice, type));
  }
  return form(callee.isTemplate && argument.rank != Unknown ? "$0<$1>($2)" : "$0($2)",
              {callee.name, argument.name, given});
}

} // namespace

Node generateFunctions(int number) {
  Dice dice(number);
  Writer writer(dice);
  Node definitions = list(""), fields = list(""), stores = list(""), checks = list("");
  for (int count = 0; count < declarationsPerTest; count++)
    definitions.add(writer.declaration());
  for (int count = 0; count < functionsPerTest; count++) {
    Function made;
    definitions.add(writer.function(made, dice.percent(25)));
    const Node call = callOf(dice, made, randomScalar(dice));
    fields.add(form("$0 $1;\n", {made.result.name, made.name}));
    stores.add(removable(form("r.$0 = $1;\n", {made.name, call}), made.name));
    checks.add(removable(form("expectSame(\"$0\", r.$0, $1);\n", {made.name, call}), made.name));
  }
  Node launches = list("", {line("compareSides<Results>(k$0, [](const Inputs &x, const Results &r) "
                                 "{\n$1});",
                                 {number, checks})});
  definitions.add(
      form("struct Results {\n$0};\nkernel void k$1(Inputs x<>, out Results r<>) {\n$2}\n",
           {fields, number, stores}));
  if (number % 3 == 0) {
    Function made;
    definitions.add(writer.function(made, true));
    const Node call = callOf(dice, made, {Unknown, "T"});
    definitions.add(line("template <class T> kernel void k$0each(Inputs x<>, T t<>, out $1 r<>) {\n"
                         "r = $2;\n}",
                         {number, made.result.name, call}));
    for (const char *type : {"float", "double", "int"})
      launches.add(
          line("compareInstance<$0, $1>([](auto &x, auto &t, auto &r) { k$2each(x, t, r); },"
               " [](const Inputs &x, $0 t) { return $3; });",
               {type, made.result.name, number, call}));
  }
  return form("#include \"shared.h\"\nnamespace t$0 {\n$1}\nvoid test$0() {\n"
              "using namespace t$0;\n$2}\n\n",
              {number, definitions, launches});
}

} // namespace fuzz::cxx
