#include "generator/pattern.h"
#include "generator/statements.h"

#include <algorithm>

namespace fuzz {
namespace {

std::string brackets(size_t rank) { return std::string("[][][][]").substr(0, 2 * rank); }

std::string letterOf(int axis) { return {"xyzw"[axis]}; }

Type commonType(Dice &dice) { return dice.percent(40) ? Type{Scalar::Float} : randomNumeric(dice); }

} // namespace

Pattern::Pattern(Dice &dice, int number, Sketch &sketch, Shape extents)
    : dice(dice), shape(std::move(extents)), testNumber(number), sketch(sketch),
      launch(dice, sketch), usesHelper(dice.percent(12)), common(commonType(dice)) {
  sketch.shape = shape;
  sketch.isExact = true;
  // One NaN would hide every other term of a total.
  sketch.hasFiniteFloats = dice.percent(90);
  launch.floats = sketch.hasFiniteFloats ? "FiniteFloats" : "AnyFloats";
  if (dice.percent(15)) {
    Struct record{globalName("S")};
    for (int count = dice.between(1, 3); count > 0; count--)
      record.fields.push_back({localName("m"), randomNumeric(dice), dice.percent(10) ? 2 : 0});
    declarations.add(define(record));
    scope.structs.push_back({.record = std::make_shared<Struct>(record)});
  }
  choosePositions();
}

std::string Pattern::globalName(const char *prefix) {
  return localName(prefix) + "_" + std::to_string(testNumber);
}

void Pattern::choosePositions() {
  const int style = dice.below(100);
  const bool isReal = style < 15, inLocals = usesHelper || (style >= 10 && style < 70);
  const char *type = isReal ? "float" : style < 62 ? "int" : dice.pick({"uint", "long"});
  std::string whole = isReal ? "indexof(origin)" : "instance()";
  if (isReal)
    end.add(line("$0 = 1;", {passOutput("origin", {Scalar::UChar})}));
  if (isReal || style >= 85) {
    const int width = dice.pick({4, std::max(rank(), 2)});
    start.add(form("$0$1 at = $2.$3;\n",
                   {isReal ? "float" : "int", width, whole, std::string("xyzw").substr(0, width)}));
    whole = "at";
  }
  for (int axis = 0; axis < rank(); axis++) {
    const std::string name = letterOf(axis), part = spell("$0.$1", {whole, name});
    positions.push_back({inLocals ? name : part, shape[rank() - 1 - axis], isReal});
    scope.positions.push_back("((int)" + positions.back().text + ")");
    if (inLocals)
      start.add(form("$0 $1 = $2;\n", {type, name, part}));
    helperParameters.add(form("$0 $1", {type, name}));
    helperArguments.add(name);
  }
}

Index Pattern::varied(const Index &index, int chance) {
  if (!dice.percent(chance))
    return index;
  const Index other = dice.pick(positions);
  const int step = dice.between(1, 3);
  switch (dice.below(9)) {
  case 0:
  case 1: return {spell("$0 + $1", {index.text, step}), index.extent, index.isReal};
  case 2:
  case 3: return {spell("$0 - $1", {index.text, step}), index.extent, index.isReal};
  case 4:
    return {spell("$1 - ($0)", {index.text, number(index.extent - 1, 50)}), index.extent,
            index.isReal};
  case 5: return {spell("2 * ($0) + $1", {index.text, step - 1}), 2 * index.extent, index.isReal};
  case 6:
    return {spell("$0 + $1", {index.text, other.text}), index.extent + other.extent / 2,
            index.isReal || other.isReal};
  case 7: return {spell("$0 + $1", {index.text, number(step - 2, 0)}), index.extent, index.isReal};
  default:
    return {spell(dice.pick({"(int)($0) / 2", "(int)($0) % 5"}), {index.text}), index.extent};
  }
}

void Pattern::pass(const std::string &name, const std::string &declaration, const Node &argument) {
  launch.pass(name, declaration, argument);
  helperParameters.add(removable(declaration, name));
  helperArguments.add(removable(name, name));
}

std::string Pattern::number(int value, int chanceOfLiteral, bool mayBeReal) {
  if (dice.percent(chanceOfLiteral))
    return spell(value < 0 ? "($0)" : "$0", {value});
  const std::string name = localName("c");
  const char *type = mayBeReal && positions[0].isReal ? "float"
                     : dice.percent(92)               ? "int"
                                                      : dice.pick({"long", "short"});
  const int more = dice.percent(10) ? 1 : 0;
  sketch.numbers[name] = value + more;
  pass(name, spell("$0 $1", {type, name}), value + more);
  return more ? "(" + name + " - 1)" : name;
}

Type Pattern::elementType() {
  if (!scope.structs.empty() && dice.percent(50))
    return scope.structs[0];
  if (!usesHelper && dice.percent(2))
    return {dice.pick({Scalar::Fixed, Scalar::ShortFixed}), dice.between(1, 4)};
  return dice.percent(70) ? common : randomNumeric(dice);
}

Variable Pattern::input(const Type &type) {
  const std::string name = localName("a");
  pass(name, spell("$0 $1<>", {type.name(), name}), launch.stream(type, shape, false).name);
  hasStream = true;
  return {{name, type.inKernel()}};
}

void Pattern::passGather(const Gather &gather, const Shape &extents) {
  const Stream stream = launch.stream(gather.type, extents, dice.percent(15));
  sketch.extents[gather.name] = extents;
  pass(gather.name, spell("$0 $1$2", {gather.type.name(), gather.name, brackets(extents.size())}),
       launch.view(stream, extents));
}

Variable Pattern::load(const std::vector<Index> &indices, const Type &type) {
  Gather gather{localName("g"), type, indices.size()};
  Shape extents;
  for (const Index &index : indices)
    extents.push_back(std::max(index.extent + (dice.percent(12) ? dice.between(-3, 3) : 0), 1));
  if (extents.size() > 4 || (extents.size() > 1 && dice.percent(15))) {
    for (const int extent : extents)
      gather.widths.push_back(gather.widths.empty() ? "" : number(extent, 30));
    extents = {std::max(elementsIn(extents) - dice.pick({0, 0, 0, 5}), 1)};
  } else if (type == type.inKernel() && dice.percent(7)) {
    gather.reader = globalName("read");
    Node parameters = list(", "), place = list("");
    for (size_t i = 0; i < extents.size(); i++) {
      parameters.add(spell("int i$0", {static_cast<int>(i)}));
      place.add(spell("[i$0]", {static_cast<int>(i)}));
    }
    declarations.add(
        line("kernel $0 $1($0 g$2, $3) { return g$4; }",
             {type.name(), gather.reader, brackets(extents.size()), parameters, place}));
  }
  passGather(gather, extents);
  return access(gathers.emplace_back(gather), indices);
}

Variable Pattern::loadAgain(const std::vector<Index> &indices) {
  const auto last =
      std::ranges::find(gathers.rbegin(), gathers.rend(), indices.size(), &Gather::indices);
  return last == gathers.rend() ? load(indices) : access(*last, indices);
}

Variable Pattern::access(const Gather &gather, const std::vector<Index> &indices) {
  const int count = static_cast<int>(indices.size());
  const bool isReal = std::ranges::any_of(indices, &Index::isReal);
  Node parts = list(", ");
  for (const Index &index : indices)
    parts.add(index.text);
  Node text;
  if (!gather.widths.empty()) {
    text = indices[0].text;
    for (int i = 1; i < count; i++)
      text = form(dice.pick({"($0) * $1 + ($2)", "($2) + $1 * ($0)"}),
                  {text, gather.widths[i], indices[i].text});
    text = form("$0[$1]", {gather.name, text});
  } else if (!gather.reader.empty()) {
    text = form("$0($1, $2)", {gather.reader, gather.name, parts});
  } else if (count > 1 && dice.percent(isReal ? 70 : 8)) {
    std::ranges::reverse(parts.children);
    text = form("$0[$1$2($3)]", {gather.name, isReal ? "float" : "int", count, parts});
  } else {
    parts.text = "][";
    text = form("$0[$1]", {gather.name, parts});
  }
  return {{flatten(text), gather.type.inKernel()}};
}

Variable Pattern::lookUp(const Index &index) {
  const Field table{globalName("table"), common.component(), std::max(index.extent, 1)};
  Node items = list(", ");
  for (int i = 0; i < table.length; i++)
    items.add(dice.between(-9, 9));
  declarations.add(line("const $0 = {$1};", {declare(table), items}));
  return {{spell(index.isReal ? "$0[(int)($1)]" : "$0[$1]", {table.name, index.text}), table.type}};
}

std::string Pattern::places(const Type &type, int extent, const char *filler, int count) {
  const std::string name = localName("p");
  if (extent > 0)
    sketch.extents[name] = {extent};
  hasStream |= extent == 0;
  pass(name, spell(extent > 0 ? "$0 $1[]" : "$0 $1<>", {type.name(), name}),
       launch.places(type, extent > 0 ? Shape{extent} : shape, filler, count).name);
  return name;
}

std::string Pattern::scatter(const Type &type, const Shape &extents) {
  const std::string name = localName("s");
  const Stream stream = launch.stream(type, extents, dice.percent(15));
  sketch.extents[name] = extents;
  pass(name, spell("out $0 $1$2", {type.name(), name, brackets(extents.size())}),
       launch.view(stream, extents));
  launch.show(stream);
  return name;
}

Node Pattern::disturbance(const std::string &counter, bool mayContinue, bool maySkip) {
  const Node test = dice.percent(50)
                        ? form("((int)$0 + $1) % 7 == 3", {counter, dice.pick(scope.positions)})
                    : dice.percent(50) ? form("$0 == $1", {counter, dice.between(0, 9)})
                                       : condition(totals);
  std::vector<std::string> actions{"break", "return"};
  if (mayContinue)
    actions.insert(actions.end(), 2, "continue");
  if (maySkip)
    actions.push_back(counter + "++");
  return line("if ($0) $1;", {test, dice.pick(actions)});
}

Node Pattern::loop(const Span &span, const std::function<Node(const Index &)> &body) {
  struct Head {
    /// $0 is the counter and $1 its type, $2 and $3 are the limits, $4 compares, $5 is the body.
    const char *text;
    bool mayContinue = true, maySkip = true;
  };
  const Head head =
      dice.percent(72)
          ? Head{dice.pick({"for ($1 $0 = $2; $0 $4 $3; $0++) {\n$5}",
                            "for ($1 $0 = $2; $0 $4 $3; $0 += 1) {\n$5}",
                            "$1 $0;\nfor ($0 = $2; $0 $4 $3; ++$0) {\n$5}"})}
          : dice.pick<Head>(
                {{"for ($1 $0 = $2; $0 $4 $3; $0 += 2) {\n$5}"},
                 {"for ($1 $0 = $2; $0 $4 $3; $0 = $0 + 3) {\n$5}"},
                 {"for (int $0 = (int)($3) - 1; $0 >= (int)($2); $0--) {\n$5}", true, false},
                 {"for ($1 $0 = $3; $0 > $2; --$0) {\n$5}", true, false},
                 {"$1 $0 = $2;\nwhile ($0 $4 $3) {\n$5$0++;\n}", false},
                 {"$1 $0 = $2;\ndo {\n$5} while (++$0 $4 $3);"},
                 {"for ($1 $0 = $2; $0 $4 $3 && $0 != 13; $0++) {\n$5}"},
                 {"$1 $0end = $3;\nfor ($1 $0 = $2; $0 $4 $0end; $0++) {\n$5}"},
                 {"for ($1 $0 = $2;; $0++) {\nif (!($0 $4 $3)) break;\n$5}"}});
  const std::string type = dice.percent(positions[0].isReal ? 80 : 3) ? "float"
                           : dice.percent(85)                         ? "int"
                           : span.mayBeNegative                       ? dice.pick({"long", "short"})
                                                : dice.pick({"uint", "uint", "long", "short"});
  const Index counter{localName("k"), span.extent, type == "float"};
  scope.counters.push_back("((int)" + counter.text + ")");
  Node lines = list("", {body(counter)});
  if (dice.percent(10))
    lines.children.insert(dice.percent(50) ? lines.children.begin() : lines.children.end(),
                          disturbance(counter.text, head.mayContinue, head.maySkip));
  scope.counters.pop_back();
  return line(head.text,
              {counter.text, type, span.first, span.end, span.includesEnd ? "<=" : "<", lines});
}

Scope Pattern::scopeWith(const Loads &loads) const {
  Scope inner = scope;
  inner.variables = loads;
  return inner;
}

Node Pattern::condition(const Loads &loads) {
  const Scope inner = scopeWith(loads);
  return Expressions(dice, inner).condition(1);
}

Node Pattern::asNumber(const Variable &value, const Type &type) {
  Expressions values(dice, scope);
  Place part = values.partOf(value, -2);
  if (part.type.width > 1 && part.type.width != type.width)
    part = values.swizzle(part, type.width, false);
  return part.type == type ? part.text : form("(($0)$1)", {type.name(), part.text});
}

Node Pattern::combine(const Loads &loads, const Type &type) {
  Node value = asNumber(loads[0], type);
  for (size_t i = 1; i < loads.size(); i++)
    value = form(dice.percent(55) ? "$0 * $1"
                                  : dice.pick({"($0 + $1)", "($0 - $1) * ($0 - $1)", "abs($0 - $1)",
                                               "($0 < $1 ? $0 : $1)", "($0 - $1 * 3)",
                                               type.isReal() ? "$0 / $1" : "($0 ^ $1)"}),
                 {value, asNumber(loads[i], type)});
  if (dice.percent(80))
    return value;
  const Scope inner = scopeWith(loads);
  return form("($0 + $1)", {value, Expressions(dice, inner).of(type, 2)});
}

/// Mostly the newest one. An output may serve, and may start with what it held.
Variable Pattern::total() {
  if (!totals.empty() && dice.percent(totals.size() < 3 ? 75 : 100))
    return totals.back();
  Variable made{{localName("t"), dice.percent(75) ? common : randomNumeric(dice)}};
  if (made.type.isNarrow() && dice.percent(70))
    made.type.scalar = Scalar::Int;
  const Node first = dice.percent(75)   ? Node(dice.pick({0, 0, 1}))
                     : dice.percent(50) ? asNumber(input(elementType()), made.type)
                                        : Node(dice.pick(scope.positions));
  if (dice.percent(15)) {
    passOutput(made.name, made.type);
    if (dice.percent(70))
      startOfTotals.add(line("$0 = $1;", {made.name, first}));
  } else {
    startOfTotals.add(form("$0 = $1;\n", {declare(made), first}));
    Loads results{made};
    if (dice.percent(25))
      results.push_back(dice.percent(50) ? input(elementType()) : load({position(0)}));
    output(made.type, combine(results, made.type));
  }
  helperParameters.add(form("out $0<>", {declare(made)}));
  helperArguments.add(made.name);
  return totals.emplace_back(made);
}

Node Pattern::update(const Variable &total, const Loads &loads) {
  const Node term = combine(loads, total.type);
  if (dice.percent(55))
    return line(dice.pick({"$0 += $1;", "$0 += $1;", "$0 = $1 + $0;"}), {total.name, term});
  if (dice.percent(20))
    return line("if ($0) $1 += $2;",
                {condition(dice.percent(50) ? loads : Loads()), total.name, term});
  if (total.type.width == 1 && !scope.counters.empty() && !usesHelper && dice.percent(20)) {
    const std::string best = localName("best");
    startOfTotals.add(form("int $0 = -1;\n", {best}));
    output({}, best);
    return line("if ($0 > $1) {\n$1 = $0;\n$2 = $3;\n}",
                {term, total.name, best, scope.counters.back()});
  }
  return line(dice.pick({"$0 -= $1;", "$0 = $1 - $0;", "$0 = $1 < $0 ? $1 : $0;",
                         "$0 = max($0, ($2)($1)) + ($2)0;",
                         total.type.isReal() ? "$0 = $0 * 0.5f + $1;" : "$0 = $0 * 31 + $1;",
                         total.type.isReal() ? "$0 += sqrt(abs($1));" : "$0 ^= $1;"}),
              {total.name, term, total.type.name()});
}

Node Pattern::accumulate(Loads loads) {
  Node lines = list("");
  for (Variable &each : loads)
    if (dice.percent(30)) {
      const Variable local{{localName("e"), each.type}};
      lines.add(form("$0 = $1;\n", {declare(local), each.name}));
      each = local;
    }
  for (int count = dice.pick({1, 1, 1, 1, 2}); count > 0; count--) {
    const Variable target = total();
    lines.add(update(target, loads));
  }
  if (dice.percent(8)) {
    Scope inner = scopeWith(loads);
    inner.digest = localName("digest");
    lines.add(line("{\nuint $0 = 0;\n$1$2 += $0 & 255;\n}",
                   {inner.digest, functionBody(dice, inner, 2), totals.back().name}));
  }
  return lines;
}

Node Pattern::passOutput(const std::string &name, const Type &type) {
  const Stream stream = launch.stream(type, shape, dice.percent(15));
  launch.pass(name, form("out $0 $1<>", {type.name(), name}), launch.view(stream, shape));
  launch.show(stream);
  hasStream = true;
  return name;
}

void Pattern::output(const Type &type, const Node &value) {
  const Node name = passOutput(localName("r"), type);
  end.add(dice.percent(92) ? line("$0 = $1;", {name, value})
                           : line("if ($0) $1 = $2;", {condition({}), name, value}));
}

Node Pattern::inHelper(const Node &statements) {
  const std::string name = globalName("f");
  declarations.add(form("kernel void $0($1) {\nint $2 = 0;\n$3}\n\n",
                        {name, helperParameters, anchor, statements}));
  return line("$0($1);", {name, helperArguments});
}

Node Pattern::finish(const Node &statements) {
  if (!hasStream)
    input({});
  if (dice.percent(6))
    start.add(line("if ($0 >= $1) return;",
                   {position(0).text, number(position(0).extent - dice.below(4), 30)}));
  const Node body =
      list("", {line("int $0 = 0;", {anchor}), start, startOfTotals,
                usesHelper && !totals.empty() ? inHelper(statements) : statements, end});
  return launch.finish(declarations, "kernel", testNumber, body);
}

} // namespace fuzz
