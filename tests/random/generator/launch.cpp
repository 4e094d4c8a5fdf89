#include "generator/launch.h"

#include <algorithm>
#include <numeric>

namespace fuzz {
namespace {

Node commaList(const Shape &numbers) { return list(", ", {numbers.begin(), numbers.end()}); }

/// A position as `domain` takes it, x first.
Node point(Shape position) {
  std::ranges::reverse(position);
  const int rank = static_cast<int>(position.size());
  return form(rank == 1 ? "$1" : "int$0($1)", {rank, commaList(position)});
}

} // namespace

int elementsIn(const Shape &shape) {
  return std::accumulate(shape.begin(), shape.end(), 1, std::multiplies());
}

Shape randomShape(Dice &dice, int rank, int limit) {
  Shape shape(rank, 1);
  for (int axis = rank - 1; axis >= 0; axis--) {
    const int room = limit / elementsIn(shape);
    // The widths of vectors, groups and chunks, and their small multiples.
    const int width = 1 << dice.between(2, axis == rank - 1 ? 12 : 5);
    const int nearPower = width * dice.pick({1, 1, 1, 3, 5});
    const int extent = dice.percent(50)   ? nearPower + dice.between(-1, 1)
                       : dice.percent(75) ? dice.between(1, axis == rank - 1 ? 70 : 7)
                                          : dice.between(1, room);
    shape[axis] = extent <= room ? extent : dice.between(1, room);
  }
  return shape;
}

Stream Launch::stream(const Type &type, Shape shape, bool roomy) {
  for (int &extent : shape)
    extent += roomy ? dice.below(4) : 0;
  const std::string name = "s" + std::to_string(before.children.size());
  // A stream that is never filled holds zeros.
  const Node fill = dice.percent(95) ? line("fill($0, \"$1\", $2, $3);",
                                            {name, type.layout(), dice.below(1000), floats})
                                     : "";
  before.add(removable(form("$0 $1<$2>;\n$3", {type.name(), name, commaList(shape), fill})));
  return {name, type, shape};
}

Stream Launch::places(const Type &type, const Shape &shape, const char *filler, int count) {
  const std::string name = "s" + std::to_string(before.children.size());
  before.add(removable(form("$0 $1<$2>;\n$3($1, $4, $5);\n", {type.name(), name, commaList(shape),
                                                              filler, count, dice.below(1000)})));
  using enum Sketch::Places::Kind;
  const bool isSorted = filler == std::string("fillOffsets");
  placesByStream[name] = {type.width == 2 ? Ranges : isSorted ? Offsets : Indices, count};
  return {name, type, shape};
}

Node Launch::view(const Stream &stream, const Shape &shape) {
  if (stream.shape == shape)
    return stream.name;
  Shape start, end;
  for (size_t axis = 0; axis < shape.size(); axis++) {
    start.push_back(dice.between(0, stream.shape[axis] - shape[axis]));
    end.push_back(start.back() + shape[axis]);
  }
  return form("$0.domain($1, $2)", {stream.name, point(start), point(end)});
}

void Launch::variable(const Field &field) {
  before.add(line("$0;\nfill(&$1, sizeof $1, \"$2\", $3, $4);",
                  {declare(field), field.name, field.type.layout(), dice.below(1000), floats}));
}

void Launch::show(const Stream &stream) {
  after.add(line("show(\"$0\", $0, \"$1\");", {stream.name, stream.type.layout()}));
}

void Launch::showSorted(const Stream &stream) {
  after.add(line("showSorted(\"$0\", $0);", {stream.name}));
}

void Launch::show(const Field &variable) {
  after.add(line("show(\"$0\", &$0, sizeof $0, \"$1\");", {variable.name, variable.type.layout()}));
}

void Launch::pass(const std::string &name, const Node &parameter, const Node &argument) {
  passed.emplace_back(removable(parameter, name), removable(argument, name));
  if (const auto found = placesByStream.find(argument.text); found != placesByStream.end())
    sketch.places[name] = found->second;
}

Node Launch::finish(const Node &declarations, const char *keyword, int number, const Node &body) {
  dice.shuffle(passed);
  Node parameters = list(", "), arguments = list(", ");
  for (const auto &[parameter, argument] : passed) {
    parameters.add(parameter);
    arguments.add(argument);
  }
  sketch.kernel = list(
      "", {declarations, form("$0 void k$1($2) {\n$3}\n\n", {keyword, number, parameters, body})});
  return form("$0static void test$1() {\n$2k$1($3);\n$4}\n\n",
              {sketch.kernel, number, before, arguments, after});
}

} // namespace fuzz
