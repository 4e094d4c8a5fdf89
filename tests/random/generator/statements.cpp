#include "generator/statements.h"
#include "generator/expressions.h"

#include <algorithm>
#include <utility>

namespace fuzz {
namespace {

class Statements {
public:
  Statements(Dice &dice, Scope start, int budget)
      : dice(dice), scope(std::move(start)), values(dice, scope), budget(budget) {}

  Node body() {
    const std::vector<Variable> parameters = scope.variables;
    Node lines = list("", {line("int $0 = $1;", {anchor, dice.below(3)})});
    scope.variables.push_back({{anchor, {}}, true, true});
    // Every struct type needs a value to start from.
    for (const Type &type : scope.structs)
      lines.add(declareBlank({freshName("v"), type}));
    if (!scope.digest.empty() && dice.percent(60))
      lines.add(line("$0 = 1u;", {scope.digest}));
    while (budget > 0)
      lines.add(statement(3));
    if (!scope.range.empty())
      lines.add(raggedLoop(0));
    for (const Effect &each : std::vector(scope.effects))
      if (dice.percent(85))
        lines.add(effect(each));
    for (const Variable &parameter : parameters)
      if (parameter.writable && dice.percent(80))
        lines.add(assignTo({parameter.name, parameter.type}));
    lines.add(observeFrom(parameters.size()));
    if (scope.result)
      lines.add(leave());
    return lines;
  }

private:
  std::string freshName(const char *prefix) { return prefix + std::to_string(names++); }
  int depth() { return dice.between(1, 3); }

  Node statement(int nesting) {
    budget--;
    const int roll = dice.below(nesting > 0 ? 100 : 66);
    if (roll < 2)
      return boundedSum();
    if (roll < 12 && !scope.effects.empty() && dice.percent(60))
      return effect(dice.pick(scope.effects));
    if (roll < 18)
      return declaration();
    if (roll < 44)
      return assignment();
    if (roll < 48)
      return sideEffect();
    if (roll < 54)
      return scope.helpers.empty() ? assignment() : call();
    if (roll < 60)
      return scope.scatters.empty() ? assignment() : scatter();
    if (roll < 66)
      return nesting < 3 || dice.percent(40) ? jump() : declaration();
    if (roll < 80)
      return branch(nesting - 1);
    if (roll < 84 && !inRaggedLoop)
      return raggedLoop(nesting - 1);
    return roll < 94 ? loop(nesting - 1) : choice(nesting - 1);
  }

  Node block(int nesting) {
    const size_t outer = scope.variables.size();
    Node lines = list("");
    for (int count = dice.between(1, 4); count > 0; count--)
      lines.add(statement(budget > 0 ? nesting : 0));
    lines.add(observeFrom(outer));
    scope.variables.resize(outer);
    if (dice.percent(scope.canBreak ? 20 : 5))
      lines.add(jump());
    return lines;
  }

  /// Mixes variables that are about to die into the digest, so that their values matter.
  Node observeFrom(size_t first) {
    Node lines = list("");
    for (size_t i = first; i < scope.variables.size() && !scope.digest.empty(); i++) {
      Place part = values.partOf(scope.variables[i], 0);
      if (part.type.width > 1)
        part = values.swizzle(part, 1, false);
      const char *bits = part.type.scalar == Scalar::Float ? "as_uint($0)" : "as_ulong($0)";
      const Node word =
          part.type.isReal() ? form(bits, {withoutNan(part.text, part.type)}) : part.text;
      lines.add(line(part.type.size() == 8 ? "$0 = $0 * 31u + (uint)($1 ^ $1 >> 32);"
                                           : "$0 = $0 * 31u + (uint)$1;",
                     {scope.digest, word}));
    }
    return lines;
  }

  Node declareBlank(const Field &field) {
    scope.variables.push_back({field, true});
    return line("$0;", {declare(field)});
  }

  Node declaration() {
    const Field field{freshName("v"), scope.randomType(dice),
                      dice.percent(20) ? dice.between(1, 6) : 0};
    if (dice.percent(12))
      return declareBlank(field);
    Node items = list(", ");
    for (int count = dice.between(1, std::max(field.length, 1)); count > 0; count--)
      items.add(values.convertibleTo(field.type, field.length ? 1 : depth()));
    scope.variables.push_back({field, true});
    return line(field.length ? "$0 = {$1};" : "$0 = $1;", {declare(field), items});
  }

  /// A sum whose range the compiler can work out, near where it stops fitting 16 bits.
  Node boundedSum() {
    const Field sum{freshName("v"), {Scalar::Int, 4}}, quotient{freshName("v"), sum.type};
    const Node lines =
        line("$0 = $1;\nfor (int i = 0; i < $2; i++) $3 $4= (int4)$5 * $6;\n$7 = $3 / $8;",
             {declare(sum), dice.pick({0, 0, 300, 60000}), dice.between(1, 9), sum.name,
              dice.pick({"+", "+", "-"}), form("($0)", {values.of({Scalar::UChar, 4}, 2)}),
              dice.pick({"1", "(i + 1)", "28", "29"}), declare(quotient), dice.between(2, 40)});
    scope.variables.push_back({sum});
    scope.variables.push_back({quotient});
    return lines;
  }

  Place target() {
    std::vector<Variable> writable;
    std::ranges::copy_if(scope.variables, std::back_inserter(writable), &Variable::writable);
    Place place = values.partOf(dice.pick(writable), 1, true);
    if (place.type.record || place.type.width == 1 || dice.percent(60))
      return place;
    return values.swizzle(place, dice.between(1, place.type.width), true);
  }

  Node assignment() { return assignTo(target()); }

  Node assignTo(const Place &place) {
    if (place.type.record || dice.percent(50))
      return line("$0 = $1;", {place.text, values.convertibleTo(place.type, depth())});
    if (dice.percent(10))
      return line(dice.pick({"$0++;", "--$0;"}), {place.text});
    if (dice.percent(60) || place.type.isReal())
      return line("$0 $1= $2;", {place.text, dice.pick({"+", "+", "-", "*", "/"}),
                                 values.convertibleTo(place.type, depth())});
    return line("$0 $1= $2;", {place.text, dice.pick({"%", "&", "|", "^", "^", "<<", ">>"}),
                               values.of(place.type, depth())});
  }

  /// Effects within an expression, each behind a sequence point.
  Node sideEffect() {
    const std::string name = freshName("v");
    Node node = line(dice.pick({"int $0 = $1 && $3++ > $2;", "int $0 = $1 || ($3 += $2) > 2;",
                                "int $0 = $1 ? $3-- : ($3 ^= $2);", "int $0 = ($3 = $2, $1);"}),
                     {name, values.condition(1), values.small(3), anchor});
    scope.variables.push_back({{name, {}}, true});
    return node;
  }

  Node call() {
    const Helper helper = dice.pick(scope.helpers);
    Node lines = list("");
    std::vector<std::string> outputs;
    for (const Variable &parameter : helper.parameters) {
      if (!parameter.writable)
        continue;
      auto found = std::ranges::find_if(scope.variables, [&](const Variable &each) {
        return each.writable && !each.length && each.type == parameter.type &&
               !std::ranges::count(outputs, each.name);
      });
      const bool reuse = found != scope.variables.end() && dice.percent(70);
      outputs.push_back(reuse ? found->name : freshName("v"));
      if (!reuse)
        lines.add(declareBlank({outputs.back(), parameter.type}));
    }
    const Node invocation = values.call(helper, outputs, 1);
    if (helper.result) {
      const Field field{freshName("v"), *helper.result};
      scope.variables.push_back({field, true});
      lines.add(line("$0 = $1;", {declare(field), invocation}));
    } else {
      lines.add(line("$0;", {invocation}));
    }
    return lines;
  }

  Node scatter() {
    const Scatter chosen = dice.pick(scope.scatters);
    const bool updates = !chosen.type.record && dice.percent(25);
    return line(updates ? "$0 += $1;" : "$0 = $1;", {form(chosen.place, {values.of({}, 1)}),
                                                     values.convertibleTo(chosen.type, depth())});
  }

  Node effect(const Effect &chosen) {
    return line(chosen.text,
                {values.of(chosen.type, 1), values.of(chosen.type, 1), values.index(0)});
  }

  Node leave() {
    return scope.result ? line("return $0;", {values.convertibleTo(*scope.result, depth())})
                        : line("return;");
  }

  Node jump() {
    const Node taken = scope.canContinue && dice.percent(40) ? line("continue;")
                       : scope.canBreak && dice.percent(70)  ? line("break;")
                                                             : leave();
    return line("if ($0) {\n$1}", {values.condition(1), taken});
  }

  Node branch(int nesting) {
    return line("if ($0) {\n$1}$2",
                {values.condition(2), block(nesting),
                 dice.percent(50) ? removable(form(" else {\n$0}", {block(nesting)})) : ""});
  }

  /// The body cannot write the counter, and the bound is at most 7 however often it is evaluated.
  Node loop(int nesting) {
    const std::string counter = freshName("i");
    const Node bound = values.small(dice.pick({3, 3, 7}));
    const Node extra = dice.percent(20) ? removable(form(" && $0", {values.condition(1)})) : "";
    const Scope outer = scope;
    scope.variables.push_back({{counter, {}}, false, true});
    scope.counters.push_back(counter);
    scope.canBreak = scope.canContinue = true;
    const Node lines = block(nesting);
    scope = outer;
    return line(dice.pick({"for (int $0 = 0; $0 < $1$2; $0++) {\n$3}",
                           "for (int $0 = 0; $0 < $1$2; $0++) {\n$3}",
                           "for (int $0 = -1; $0 <= $1$2; $0 += 2) {\n$3}",
                           "for (int $0 = $1; $0 >= 0$2; --$0) {\n$3}",
                           "int $0 = $1;\nwhile ($0-- > 0$2) {\n$3}",
                           "int $0 = 0;\ndo {\n$3} while (++$0 < $1$2);",
                           "for (int $0 = 0;; $0++) {\nif (!($0 < $1$2)) break;\n$3}"}),
                {counter, bound, extra, lines});
  }

  /// What a compiler may prove safe from a counter's range: an index, or else a divisor.
  Node useOfCounter(const std::string &counter, int &length) {
    std::vector<Variable> arrays;
    std::ranges::copy_if(scope.variables, std::back_inserter(arrays), [](const Variable &each) {
      return !each.type.record && (each.length || each.rank);
    });
    Node value = form("1000 $0 $1", {dice.pick({"/", "%"}), counter});
    if (!arrays.empty() && dice.percent(80)) {
      const Variable array = dice.pick(arrays);
      std::string element = array.name;
      for (int axis = 0; axis < std::max(array.rank, 1); axis++)
        element += "[" + (axis + 1 < array.rank && dice.percent(60) ? "1" : counter) + "]";
      value = element + (array.type.width > 1 ? ".x" : "");
      length = array.length ? array.length : length;
    }
    return line("$0 += (uint)($1);", {scope.digest.empty() ? anchor : scope.digest, value});
  }

  /// Elements take very different numbers of turns, and those that take none may start far away.
  Node raggedLoop(int nesting) {
    const std::string counter = freshName("i");
    int length = dice.between(1, 6);
    const Node start = values.of({}, 1), use = useOfCounter(counter, length);
    std::vector<std::string> heads{"for (uint $0 = $1; $0 < $2; $0++)",
                                   "for (int $0 = max($1, 0); $0 < $2; $0++)",
                                   "for (int $0 = min($1, $2); $0 > 0; $0--)"};
    // Only the kernel's outermost loops may be long, so that a test ends soon.
    const bool mayBeLong =
        scope.counters.empty() && (!scope.effects.empty() || !scope.range.empty());
    if (mayBeLong)
      heads.emplace_back("for (int $0 = ($1 & 15) == 3 ? 150 : $1 & 1; $0 > 0; $0--)");
    if (mayBeLong && !scope.range.empty())
      heads.insert(heads.end(), 4, "for (int $0 = $3.x; $0 < $3.y; $0++)");

    const Scope outer = scope;
    scope.counters.push_back("(int)" + counter);
    scope.canBreak = scope.canContinue = inRaggedLoop = true;
    const Node lines = dice.percent(50) ? block(mayBeLong ? 0 : nesting) : "";
    scope = outer;
    inRaggedLoop = false;
    return line(dice.pick(heads) + " {\n$4$5}", {counter, start, length, scope.range, use, lines});
  }

  Node choice(int nesting) {
    const Node selector = values.small(3);
    std::vector<std::string> labels{"case 0", "case 1", "case 2", "case 3", "case -1", "default"};
    dice.shuffle(labels);
    labels.resize(dice.between(1, 4));
    const bool couldBreak = std::exchange(scope.canBreak, true);
    Node cases = list("");
    for (const std::string &label : labels)
      cases.add(removable(form("$0: {\n$1$2}\n", {label, dice.percent(85) ? block(nesting) : "",
                                                  dice.percent(65) ? line("break;") : ""})));
    scope.canBreak = couldBreak;
    return line("switch ($0) {\n$1}", {selector, cases});
  }

  Dice &dice;
  Scope scope;
  Expressions values;
  int budget;
  int names = 0;
  bool inRaggedLoop = false;
};

} // namespace

Node functionBody(Dice &dice, Scope scope, int budget) {
  return Statements(dice, std::move(scope), budget).body();
}

} // namespace fuzz
