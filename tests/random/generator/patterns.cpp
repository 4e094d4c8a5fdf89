// Kernels whose elements could share their work, and some that only look so.
#include "generator/generator.h"
#include "generator/pattern.h"

#include <algorithm>
#include <array>
#include <utility>

namespace fuzz {
namespace {

using Loads = Pattern::Loads;

/// The turns of all elements together, which keeps the interpreter quick.
constexpr int mostTurns = 12000;

/// A few whole tiles, or those and a ragged one.
int sideNearTiles(Dice &dice, int most) {
  const int tiles = dice.pick({8, 16, 16, 32}) * dice.pick({1, 1, 2, 2, 3});
  const int side =
      dice.percent(85) ? tiles + dice.pick({0, 0, 0, 1, -1, 3, 5}) : dice.between(1, 40);
  return side <= most ? side : dice.between(most / 2 + 1, most);
}

/// Two axes are long, and mostly the fastest two.
Shape shapeFor(Dice &dice, int rank, int turns) {
  const int most = std::clamp(mostTurns / std::max(turns, 1), 150, 1400);
  if (rank == 1)
    return {std::min(sideNearTiles(dice, 100) * dice.pick({1, 2, 4}) + dice.pick({0, 0, 1}), most)};
  Shape shape;
  while (std::ssize(shape) < rank - 2)
    shape.push_back(rank == 3 && most > 700 ? dice.between(1, 9) : dice.between(1, 3));
  shape.push_back(sideNearTiles(dice, std::max(most / elementsIn(shape) / 12, 9)));
  shape.push_back(sideNearTiles(dice, std::max(most / elementsIn(shape), 9)));
  if (dice.percent(30))
    dice.shuffle(shape);
  return shape;
}

/// Outermost first.
std::vector<Index> positionsOf(const Pattern &kernel) {
  std::vector<Index> indices;
  for (int axis = kernel.rank() - 1; axis >= 0; axis--)
    indices.push_back(kernel.position(axis));
  return indices;
}

Span spanOf(Pattern &kernel, int turns) {
  Dice &dice = kernel.dice;
  const int first = dice.percent(88) ? 0 : dice.between(-2, 3);
  const bool includesEnd = dice.percent(8);
  Span span{kernel.number(first, first == 0 ? 95 : 50),
            kernel.number(first + turns - includesEnd, 20, true), turns, includesEnd,
            first < 0 || turns == 0};
  // A triangle.
  if (dice.percent(5))
    span.end = spell("min((int)$0, (int)$1)", {span.end, kernel.position(kernel.rank() - 1).text});
  return span;
}

/// Each operand leaves out an axis, so that the elements along it share the loads.
Loads operandsOf(Pattern &kernel, const std::vector<Index> &counters) {
  Dice &dice = kernel.dice;
  const bool isProduct = dice.percent(75);
  Loads loads;
  for (int operand = 0, count = dice.pick({1, 2, 2, 2, 2, 2, 3}); operand < count; operand++) {
    std::vector<Index> indices;
    for (int axis = kernel.rank() - 1; axis >= 0; axis--)
      if (!isProduct || axis > 1 ? dice.percent(65)
                                 : axis == std::min(kernel.rank() - 1, 1) - operand)
        indices.push_back(kernel.position(axis));
    for (const Index &counter : counters)
      if (indices.empty() || dice.percent(95))
        indices.push_back(counter);
    if (dice.percent(15))
      dice.shuffle(indices);
    else if (indices.size() > 1 && dice.percent(50))
      std::swap(indices.back(), indices.end()[-2]);
    for (Index &index : indices)
      index = kernel.varied(index, 8);
    loads.push_back(dice.percent(15) ? kernel.loadAgain(indices) : kernel.load(indices));
  }
  if (dice.percent(12))
    loads.push_back(kernel.input(kernel.elementType()));
  return loads;
}

Node sharedLoops(Dice &dice, int number, Sketch &sketch) {
  const int turns = dice.percent(3)    ? 0
                    : dice.percent(70) ? sideNearTiles(dice, 40)
                                       : dice.between(1, 9);
  const int loops = dice.pick({1, 1, 1, 1, 1, 2}),
            inner = dice.percent(15) ? dice.between(2, 3) : 1;
  const int rank = dice.pick({1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4});
  Pattern kernel(dice, number, sketch, shapeFor(dice, rank, turns * loops * inner));
  Node statements = list("");
  for (int i = 0; i < loops; i++) {
    const bool shortIsOuter = dice.percent(50);
    const Span outer = spanOf(kernel, inner > 1 && shortIsOuter ? inner : turns);
    statements.add(kernel.loop(outer, [&](const Index &first) {
      if (inner == 1)
        return kernel.accumulate(operandsOf(kernel, {first}));
      return kernel.loop(spanOf(kernel, shortIsOuter ? turns : inner), [&](const Index &second) {
        return kernel.accumulate(operandsOf(kernel, {first, second}));
      });
    }));
  }
  return kernel.finish(statements);
}

Node permutedAxes(Dice &dice, int number, Sketch &sketch) {
  Pattern kernel(dice, number, sketch, shapeFor(dice, dice.pick({2, 2, 2, 3, 3, 4}), 1));
  const auto permuted = [&] {
    std::vector<Index> indices = positionsOf(kernel);
    if (indices.size() > 2)
      dice.shuffle(indices);
    if (indices.back().text == kernel.position(0).text && dice.percent(90))
      std::swap(indices.front(), indices.back());
    return indices;
  };
  const auto load = [&](bool again) {
    std::vector<Index> indices = permuted();
    for (Index &index : indices)
      index = kernel.varied(index, 15);
    if (dice.percent(10))
      indices.insert(indices.begin() + dice.below(indices.size()), {kernel.number(1, 50), 3});
    return again ? kernel.loadAgain(indices) : kernel.load(indices);
  };

  if (dice.percent(10)) {
    const Variable value = kernel.input(kernel.elementType().inKernel());
    Node place = list("");
    Shape extents;
    for (const Index &index : permuted()) {
      place.add(form("[$0]", {index.text}));
      extents.push_back(std::max(index.extent - dice.pick({0, 0, 1}), 1));
    }
    return kernel.finish(
        line("$0$1 = $2;", {kernel.scatter(value.type, extents), place, value.name}));
  }
  Loads loads{load(false)};
  if (dice.percent(45)) {
    kernel.output(loads[0].type, loads[0].name);
    return kernel.finish("");
  }
  for (int count = dice.below(3); count > 0; count--)
    loads.push_back(dice.percent(40)   ? kernel.input(kernel.elementType())
                    : dice.percent(30) ? kernel.loadAgain(positionsOf(kernel))
                                       : load(dice.percent(40)));
  return kernel.finish(kernel.accumulate(loads));
}

class Neighbourhoods {
public:
  Neighbourhoods(Dice &dice, int number, Sketch &sketch)
      : dice(dice), radii(chooseRadii(dice)),
        kernel(dice, number, sketch, shapeFor(dice, static_cast<int>(radii.size()), taps())),
        edge(dice.percent(75) ? Edge::Clamped
                              : dice.pick({Edge::ClampedByHand, Edge::Wrapped, Edge::Skipped})),
        stride(dice.percent(8) ? 2 : 1) {}

  Node build() {
    Node statements = list("");
    for (int count = dice.pick({1, 1, 1, 1, 2}); count > 0; count--)
      statements.add(dice.percent(35) ? spelledOut() : loopsFrom(0, {}, {}));
    return kernel.finish(statements);
  }

private:
  enum class Edge { Clamped, ClampedByHand, Wrapped, Skipped };

  /// Outermost first, and 0 along a batch.
  static std::vector<int> chooseRadii(Dice &dice) {
    std::vector<int> radii(dice.pick({1, 1, 2, 2, 2, 2, 3, 3, 4}));
    const int most = radii.size() == 1 ? 9 : radii.size() == 2 ? dice.pick({1, 2, 2, 3}) : 1;
    const int usual = dice.between(1, most);
    for (int &radius : radii)
      radius = dice.percent(radii.size() > 3 ? 40 : 75) ? usual : dice.between(0, most);
    if (std::ranges::count(radii, 0) == std::ssize(radii))
      radii.back() = usual;
    return radii;
  }

  int taps() const {
    int count = 1;
    for (const int radius : radii)
      count *= 2 * radius + 1;
    return count;
  }

  /// Each offset is empty, or starts with its sign.
  std::vector<Index> neighbour(const std::vector<Index> &offsets, Node &inside) {
    std::vector<Index> indices = positionsOf(kernel);
    for (size_t i = 0; i < indices.size(); i++) {
      Index &index = indices[i];
      if (stride > 1 && radii[i] > 0)
        index = {"2 * " + index.text, 2 * index.extent, index.isReal};
      if (offsets[i].text.empty())
        continue;
      index.text += offsets[i].text;
      index.isReal |= offsets[i].isReal;
      if (edge == Edge::Clamped)
        continue;
      const std::string extent = kernel.number(index.extent, 40);
      if (edge == Edge::Skipped)
        inside.add(form("$0 >= 0 && $0 < $1", {index.text, extent}));
      else
        index = {spell(edge == Edge::Wrapped ? "(int)($0 + $1) % $1"
                                             : "clamp((int)($0), 0, (int)$1 - 1)",
                       {index.text, extent}),
                 index.extent};
    }
    return indices;
  }

  static Node guarded(const Node &inside, const Node &statements) {
    return inside.children.empty() ? statements : line("if ($0) {\n$1}", {inside, statements});
  }

  Node spelledOut() {
    Node statements = list("");
    Loads loads;
    for (int count = dice.between(3, 9), tap = 0; tap < count; tap++) {
      std::vector<Index> offsets;
      for (const int radius : radii) {
        const int offset = dice.percent(35) ? 0 : dice.between(-radius, radius);
        offsets.push_back(
            {offset == 0 ? "" : spell(offset < 0 ? " - $0" : " + $0", {std::abs(offset)})});
      }
      Node inside = list(" && ");
      const std::vector<Index> indices = neighbour(offsets, inside);
      loads.push_back(tap == 0 || dice.percent(8) ? kernel.load(indices)
                                                  : kernel.loadAgain(indices));
      if (tap + 1 == count || edge == Edge::Skipped || dice.percent(60))
        statements.add(guarded(inside, kernel.accumulate(std::exchange(loads, {}))));
    }
    return statements;
  }

  Node loopsFrom(size_t axis, std::vector<Index> offsets, std::vector<Index> weights) {
    if (axis == radii.size())
      return tap(offsets, weights);
    if (radii[axis] == 0) {
      offsets.emplace_back();
      return loopsFrom(axis + 1, offsets, weights);
    }
    const int width = 2 * radii[axis] + 1;
    std::string &radius = spelledRadii[radii[axis]];
    if (radius.empty())
      radius = kernel.number(radii[axis], 50, true);
    const bool isCentred = dice.percent(55);
    const Span span = isCentred ? Span{"-" + radius, radius, width, true, true}
                      : dice.percent(50)
                          ? Span{"0", spell("2 * $0 + 1", {radius}), width}
                          : Span{"0", kernel.number(width - dice.pick({0, 0, 1}), 50, true), width};
    return kernel.loop(span, [&](const Index &counter) {
      const char *offset = isCentred ? dice.pick({" + $0", " + $0", " - $0"})
                                     : dice.pick({" + $0 - $1", " - $1 + $0", " + $0"});
      offsets.push_back({spell(offset, {counter.text, radius}), width, counter.isReal});
      weights.push_back(
          {spell(isCentred ? "$0 + $1" : "$0", {counter.text, radius}), width, counter.isReal});
      return loopsFrom(axis + 1, offsets, weights);
    });
  }

  Node tap(const std::vector<Index> &offsets, const std::vector<Index> &weights) {
    Node inside = list(" && ");
    Loads loads{kernel.load(neighbour(offsets, inside))};
    if (dice.percent(15))
      loads.push_back(
          kernel.loadAgain(dice.percent(70) ? positionsOf(kernel) : neighbour(offsets, inside)));
    if (dice.percent(70))
      loads.push_back(dice.percent(75) ? kernel.load(weights) : kernel.lookUp(weights.back()));
    return guarded(inside, kernel.accumulate(loads));
  }

  Dice &dice;
  const std::vector<int> radii;
  Pattern kernel;
  const Edge edge;
  const int stride;
  std::map<int, std::string> spelledRadii;
};

Node neighbourhoods(Dice &dice, int number, Sketch &sketch) {
  return Neighbourhoods(dice, number, sketch).build();
}

/// Sorted offsets give rows that touch. The others also overlap, run backwards and lie outside.
Span raggedSpan(Pattern &kernel, const Index &row) {
  Dice &dice = kernel.dice;
  const int few = dice.pick({12, 60});
  if (dice.percent(60)) {
    const bool isSorted = dice.percent(80);
    const int count = isSorted ? row.extent * dice.pick({1, 4, 12, 30}) : few;
    const Type type{isSorted ? dice.pick({Scalar::Int, Scalar::Int, Scalar::UInt}) : Scalar::Int};
    const std::string starts =
        kernel.places(type, row.extent + 1, isSorted ? "fillOffsets" : "fillIndices", count);
    return {spell("$0[$1]", {starts, row.text}), spell("$0[$1 + 1]", {starts, row.text}), count,
            false, !isSorted};
  }
  if (dice.percent(40)) {
    const int count = dice.pick({16, 200});
    const std::string range = kernel.places({Scalar::Int, 2}, 0, "fillRanges", count);
    return {range + ".x", range + ".y", count};
  }
  const std::string first = dice.percent(35) ? "0" : kernel.places({}, 0, "fillIndices", few);
  const bool isLength = dice.percent(50);
  const std::string second = kernel.places({}, 0, "fillIndices", isLength ? 12 : few);
  return {first, isLength ? spell("$0 + $1", {first, second}) : second, few, false, true};
}

Node raggedLoops(Dice &dice, int number, Sketch &sketch) {
  const int rank = dice.pick({1, 1, 1, 1, 2});
  Pattern kernel(dice, number, sketch, shapeFor(dice, rank, 30));
  const int rowAxis = dice.pick({rank - 1, rank - 1, 0});
  const Index row = kernel.position(rowAxis);
  Node statements = list("");
  for (int count = dice.pick({1, 1, 1, 1, 2}); count > 0; count--)
    statements.add(kernel.loop(raggedSpan(kernel, row), [&](const Index &counter) {
      Loads loads;
      if (dice.percent(85))
        loads.push_back(counter.extent <= 60 && dice.percent(30)
                            ? kernel.load({row, counter})
                            : kernel.load({kernel.varied(counter, 10)}));
      if (loads.empty() || dice.percent(80)) {
        const int columns = dice.pick({9, 70, 300});
        const std::string links = kernel.places({}, counter.extent, "fillIndices", columns);
        std::vector<Index> indices{{spell("$0[$1]", {links, counter.text}), columns}};
        if (rank > 1)
          indices.push_back(kernel.position(1 - rowAxis));
        loads.push_back(kernel.load(indices));
      }
      if (dice.percent(15))
        loads.push_back(kernel.input(kernel.elementType()));
      return kernel.accumulate(loads);
    }));
  return kernel.finish(statements);
}

/// What the kernel leaves never depends on the order of its elements.
class Tallies {
public:
  Tallies(Dice &dice, int number, Sketch &sketch)
      : dice(dice), kernel(dice, number, sketch, tallyShape(dice)) {}

  Node build() {
    Node statements = list("");
    for (int count = dice.pick({1, 1, 1, 2, 3}); count > 0; count--)
      statements.add(dice.percent(70) ? unseen() : seen());
    if (dice.percent(25))
      statements.add(kernel.accumulate({kernel.input(kernel.elementType())}));
    return kernel.finish(statements);
  }

private:
  static Shape tallyShape(Dice &dice) {
    return dice.percent(55) ? Shape{dice.pick({64, 256, 1024}) + dice.pick({0, 0, -1, 5, 200})}
                            : shapeFor(dice, dice.pick({2, 2, 3, 4}), 1);
  }

  Type counterType() {
    return {dice.pick(
        {Scalar::Int, Scalar::Int, Scalar::UInt, Scalar::UInt, Scalar::Long, Scalar::ULong})};
  }
  const char *operation() {
    return dice.pick({"Add", "Add", "Add", "Add", "Min", "Max", "And", "Or", "Xor"});
  }

  /// Some lie outside the bins.
  std::string key(int bins) {
    if (dice.percent(35))
      return kernel.places({}, 0, "fillIndices", dice.pick({bins, bins, 2}));
    const Variable value = dice.percent(50)   ? kernel.input({Scalar::UChar})
                           : dice.percent(70) ? kernel.input(kernel.elementType())
                                              : kernel.load(positionsOf(kernel));
    return spell(
        dice.pick({"$0", "$0 % $1", "($0 & 1023) % $1", "min($0, $1)"}),
        {value.type == Type{Scalar::UChar} ? value.name : kernel.combine({value}, {}), bins});
  }

  Node amount(const Type &type) {
    return dice.percent(50)
               ? Node(dice.pick({1, 1, 1, 3}))
               : form("($0)($1)",
                      {type.name(), kernel.combine({kernel.input(kernel.elementType())}, type)});
  }

  /// No element can tell what the others have done.
  Node unseen() {
    const Type type = counterType();
    const Shape extents = dice.percent(85) ? Shape{dice.pick({1, 2, 7, 64, 256, 300, 20000})}
                                           : Shape{dice.between(1, 9), dice.between(1, 20)};
    const std::string bins = kernel.scatter(type, extents);
    const char *name = operation();
    const auto update = [&](const std::string &shift) {
      Node place = list("");
      for (const int extent : extents)
        place.add(form("[$0$1]", {key(extent), shift}));
      return line("$0atomic$1($2$3, $4);",
                  {dice.percent(20) ? form("if ($0) ", {kernel.condition({})}) : "", name, bins,
                   place, amount(type)});
    };
    if (dice.percent(15))
      return kernel.loop(spanOf(kernel, dice.between(1, 4)),
                         [&](const Index &counter) { return update(" + " + counter.text); });
    return list("", {update(""), dice.percent(20) ? update("") : ""});
  }

  /// The kernel uses a result, or does something else to the scatter too.
  Node seen() {
    const Type type = counterType();
    const int count = dice.pick({7, 64});
    const int style = dice.below(6);
    Node own = "0";
    for (const Index &index : positionsOf(kernel))
      own = form("($0) * $1 + (int)$2", {own, index.extent, index.text});
    if (style == 0)
      return line("atomicMax($0[$1], (short)$2 + 0.5f);",
                  {kernel.scatter({Scalar::Float}, {count}), key(count), amount({})});
    if (style == 1) {
      const std::string place =
          spell("$0[$1]", {kernel.scatter(type, {elementsIn(kernel.shape)}), own});
      return list("", {line(dice.pick({"atomic$0($1, $2);", "atomic$0($1, $2);",
                                       "atomicExch($1, $2);", "atomicCAS($1, $1 & ~4, $2);"}),
                            {operation(), place, amount(type)}),
                       kernel.accumulate({{{place, type}}})});
    }
    const std::string bins = kernel.scatter(type, {count}), where = key(count);
    if (style == 2)
      return line("atomicAdd($0[atomicAdd($1[($2) & 3], 1) & 7], 1);",
                  {kernel.scatter(counterType(), {8}), bins, where});
    const Node odd = line("atomic$0($1[($2) | 1], $3);", {operation(), bins, where, amount(type)});
    if (style == 3)
      return list("", {odd, line("atomic$0($1[($2) & ~1], $3);",
                                 {operation(), bins, where, amount(type)})});
    if (style == 4)
      return list("", {odd, line("$0[2 * ($1)] = $2;", {bins, own, amount(type)})});
    return list("", {odd, kernel.accumulate({{{spell("$0[($1) & 6]", {bins, where}), type}}})});
  }

  Dice &dice;
  Pattern kernel;
};

Node tallies(Dice &dice, int number, Sketch &sketch) {
  return Tallies(dice, number, sketch).build();
}

} // namespace

Node randomPattern(Dice &dice, int number, Sketch &sketch) {
  constexpr std::array kinds{sharedLoops, permutedAxes, neighbourhoods, raggedLoops, tallies};
  const int asked = number / seedsOfOnePattern;
  const int kind = asked > 0 ? asked - 1 : dice.pick({0, 0, 0, 1, 2, 2, 3, 4});
  return kinds[kind % kinds.size()](dice, number, sketch);
}

} // namespace fuzz
