// Random kernels, with their structs, tables and sub-kernels.
#include "generator/expressions.h"
#include "generator/generator.h"
#include "generator/launch.h"
#include "generator/statements.h"

#include <algorithm>

namespace fuzz {
namespace {

std::string brackets(int rank) { return std::string("[][][][]").substr(0, 2 * rank); }

class MapBuilder {
public:
  MapBuilder(Dice &dice, int number, Sketch &sketch)
      : dice(dice), number(number), launch(dice, sketch),
        shape(randomShape(dice, dice.pick({1, 1, 1, 2, 2, 2, 3, 4}),
                          dice.pick({1500, 1500, 1500, 9000}))),
        irregular(dice.percent(45)) {
    sketch.shape = shape;
  }

  Node build() {
    repeat({0, 0, 1, 1, 2}, &MapBuilder::addStruct);
    repeat({0, 0, 0, 1}, &MapBuilder::addTable);
    const Scope atFileScope = scope;
    if (dice.percent(60))
      addPositions();
    if (dice.percent(80))
      addDigest();
    repeat({1, 1, 2, 3}, &MapBuilder::addOutput);
    if (!scope.positions.empty())
      repeat({0, 0, 1}, &MapBuilder::addScatter);
    repeat({1, 2, 2, 3}, &MapBuilder::addInput);
    repeat({0, 1, 1, 2}, &MapBuilder::addGather);
    repeat({0, 1, 2, 3}, &MapBuilder::addConstant);
    repeat({0, 0, 1}, &MapBuilder::addRanges);
    repeat({0, 0, 1}, &MapBuilder::addLinks);
    repeat({0, 0, 0, 1, 2}, &MapBuilder::addMath);
    repeat({0, 0, 0, 0, 1}, &MapBuilder::addVout);
    repeat({0, 0, 0, 0, 0, 1}, &MapBuilder::addAtomic);
    repeat({0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, &MapBuilder::addRacingVout);
    for (int count = dice.pick({0, 0, 1, 1, 2}); count > 0; count--)
      addHelper(atFileScope);

    const Node body = functionBody(dice, scope, dice.pick({1, 3, 6, 10, 14}));
    return launch.finish(declarations, "kernel", number, body);
  }

private:
  void repeat(std::initializer_list<int> counts, void (MapBuilder::*add)()) {
    for (int count = dice.pick(counts); count > 0; count--)
      (this->*add)();
  }

  std::string localName(const char *prefix) { return prefix + std::to_string(names++); }
  std::string globalName(const char *prefix) {
    return localName(prefix) + "_" + std::to_string(number);
  }
  int rank() const { return static_cast<int>(shape.size()); }
  bool roomy() { return irregular && dice.percent(35); }

  Type elementType() {
    if (dice.percent(5))
      return {dice.pick({Scalar::Fixed, Scalar::ShortFixed}), dice.between(1, 4)};
    return scope.randomType(dice);
  }

  void addStruct() {
    Struct record{globalName("S")};
    for (int count = dice.between(1, 4); count > 0; count--)
      record.fields.push_back(
          {localName("m"), scope.randomType(dice), dice.percent(20) ? dice.between(1, 3) : 0});
    declarations.add(define(record));
    scope.structs.push_back({.record = std::make_shared<Struct>(record)});
  }

  void addTable() {
    const Field table{globalName("table"), {randomScalar(dice)}, dice.between(1, 9)};
    Node items = list(", ");
    for (int i = 0; i < table.length; i++)
      items.add(literal(dice, table.type.scalar));
    declarations.add(line("const $0 = {$1};", {declare(table), items}));
    scope.variables.push_back({table, false, true});
  }

  void addPositions() {
    scope.positions = {"instance().x", "instance().x", "instance().y"};
    if (rank() > 2)
      scope.positions.insert(scope.positions.end(), {"instance().z", "instance().w"});
  }

  void passOutput(const std::string &name, const Type &type) {
    const Stream stream = written.emplace_back(launch.stream(type, shape, roomy()));
    launch.pass(name, form("out $0 $1<>", {type.name(), name}), launch.view(stream, shape));
    launch.show(stream);
  }

  void addDigest() { passOutput(scope.digest = "digest", {Scalar::UInt}); }

  void addOutput() {
    const Field output{localName("r"), elementType()};
    passOutput(output.name, output.type);
    scope.variables.push_back({{output.name, output.type.inKernel()}, true});
  }

  /// Each element owns one or two places, some of which lie outside the stream.
  void addScatter() {
    const Field field{localName("w"), scope.randomType(dice)};
    const bool flat = rank() > 2 || dice.percent(50);
    Node position = "instance().x";
    for (int axis = 1, stride = shape.back(); flat && axis < rank();
         stride *= shape[rank() - ++axis])
      position = form("$0 + $1 * instance().$2", {position, stride, std::string(1, "xyzw"[axis])});
    const int count = flat ? elementsIn(shape) : shape.back();
    const std::string column =
        flatten(form(dice.pick({"$0 + $2", "$1 - ($0)", "2 * ($0) + $2 + ($3 & 1)"}),
                     {position, count, dice.between(-2, 2), "@"}));
    std::string place = field.name + (flat ? "[" : "[instance().y][") + column + "]";
    if (const size_t slot = place.find('@'); slot != std::string::npos)
      place.replace(slot, 1, "$0");

    Shape extents{dice.between(count / 2 + 1, 2 * count)};
    if (!flat)
      extents.insert(extents.begin(), dice.between(1, elementsIn(shape) / count + 1));
    const Stream stream = written.emplace_back(launch.stream(field.type, extents, roomy()));
    launch.pass(field.name, form("out $0$1", {declare(field), brackets(flat ? 1 : 2)}),
                launch.view(stream, extents));
    launch.show(stream);
    scope.scatters.push_back({field.type, place});
  }

  void addRanges() {
    scope.range = localName("range");
    launch.pass(
        scope.range, form("int2 $0<>", {scope.range}),
        launch.places({Scalar::Int, 2}, shape, "fillRanges", dice.pick({16, 200, 600})).name);
  }

  void addLinks() {
    scope.links = localName("links");
    launch.pass(
        scope.links, form("int $0[]", {scope.links}),
        launch.places({}, {dice.between(1, 300)}, "fillIndices", dice.pick({8, 70, 300})).name);
  }

  /// An output of its own, so that no conversion hides the last bits of a math function.
  void addMath() {
    const Type type{dice.pick({Scalar::Float, Scalar::Float, Scalar::Double}),
                    dice.pick({1, 1, 2, 3, 4})};
    const std::string name = localName("math"), input = localName("a");
    const Stream results = launch.stream(type, shape, false);
    launch.pass(name, form("out $0 $1<>", {type.name(), name}), results.name);
    launch.show(results);
    launch.pass(input, form("$0 $1<>", {type.name(), input}),
                launch.stream(type, shape, false).name);
    scope.variables.push_back({{input, type}});

    std::string call = mathCall(dice);
    if (dice.percent(65))
      call.replace(call.find("$0"), 2, input);
    scope.effects.push_back({type, name + " = " + call + ";"});
  }

  void addVout() {
    const Field field{localName("pushed"), scope.randomType(dice)};
    const Stream items =
        launch.stream(field.type, dice.percent(75) ? Shape{3} : Shape{2, 2}, false);
    launch.pass(field.name, form("vout $0<>", {declare(field)}), items.name);
    launch.show(items);
    scope.effects.push_back({field.type, field.name + " = $0;\npush(" + field.name + ");"});
  }

  /// One operation for a whole scatter, so that the order of the elements does not matter.
  void addAtomic() {
    const Field field{localName("t"),
                      {dice.pick({Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::ULong})}};
    const Shape extents{dice.pick({1, 7, 64, 300})};
    const Stream totals = launch.stream(field.type, extents, roomy());
    launch.pass(field.name, form("out $0[]", {declare(field)}), launch.view(totals, extents));
    launch.show(totals);
    scope.effects.push_back(
        {field.type, dice.pick({"atomicAdd(", "atomicAdd(", "atomicMin(", "atomicMax(",
                                "atomicAnd(", "atomicOr(", "atomicXor("}) +
                         field.name + "[$2], $0);"});
  }

  /// Whichever element comes first to a key pushes it.
  void addRacingVout() {
    const std::string seen = localName("seen"), keys = localName("first");
    const Stream counts = launch.places({}, {256}, "fillIndices", 1),
                 pushed = launch.stream({}, {1}, false);
    launch.pass(seen, form("out int $0[]", {seen}), counts.name);
    launch.pass(keys, form("vout int $0<>", {keys}), pushed.name);
    launch.show(counts);
    launch.showSorted(pushed);
    scope.effects.push_back({{},
                             keys + " = $0 & 255;\nif (atomicAdd(" + seen + "[" + keys +
                                 "], 1) == 0) push(" + keys + ");"});
  }

  /// A stream to read in a shape of this rank; now and then one that the call also writes.
  std::pair<Type, Node> source(Shape extents, bool anyShape) {
    const Stream alias = dice.pick(written);
    const bool fits = std::ranges::equal(extents, alias.shape, std::less_equal());
    if (alias.shape.size() == extents.size() && (fits || anyShape) && dice.percent(20))
      return {alias.type, launch.view(alias, fits ? extents : alias.shape)};
    const Type type = elementType();
    const Stream stream = launch.stream(type, extents, roomy());
    return {type, launch.view(stream, extents)};
  }

  void offerExtent(const std::string &stream) {
    if (!scope.positions.empty() && dice.percent(20))
      scope.positions.push_back("extent(" + stream + ")." + dice.pick({"x", "x", "y", "z"}));
  }

  void addInput() {
    const bool resized = irregular && dice.percent(45);
    Shape extents = shape;
    for (int &extent : extents)
      if (resized && dice.percent(65))
        extent = dice.pick({1, 2 * extent, (extent + 1) / 2, dice.between(1, extent + 9)});
    const auto [type, argument] = source(extents, resized);
    const std::string name = localName("a");
    launch.pass(name, form("$0 $1<>", {type.name(), name}), argument);
    scope.variables.push_back({{name, type.inKernel()}});
    if (!scope.positions.empty() && dice.percent(30))
      scope.positions.push_back("((int)indexof(" + name + ")." + dice.pick({"x)", "y)"}));
    offerExtent(name);
  }

  void addGather() {
    const Shape extents =
        dice.percent(45) ? shape : randomShape(dice, dice.pick({1, 1, 2, 2, 3, 4}), 200);
    const auto [type, argument] = source(extents, true);
    const Variable gather{
        {localName("g"), type.inKernel()}, false, true, static_cast<int>(extents.size())};
    launch.pass(gather.name, form("$0 $1$2", {type.name(), gather.name, brackets(gather.rank)}),
                argument);
    scope.variables.push_back(gather);
    offerExtent(gather.name);
    if (type == gather.type)
      gathers.push_back(gather);
  }

  void addConstant() {
    const Field constant{localName("c"), scope.randomType(dice),
                         dice.percent(15) ? dice.between(1, 5) : 0};
    launch.variable(constant);
    launch.pass(constant.name, declare(constant), constant.name);
    scope.variables.push_back({constant, false, true});
  }

  /// A helper that takes a gather calls it what the kernel does, so only the kernel can call it.
  void addHelper(Scope inner) {
    Helper helper{globalName("f")};
    if (dice.percent(70))
      helper.result = scope.randomType(dice);
    for (int count = dice.between(1, 3); count > 0; count--)
      helper.parameters.push_back({{localName("p"), scope.randomType(dice)}});
    for (int count = helper.result ? dice.pick({0, 0, 1}) : dice.between(1, 2); count > 0; count--)
      helper.parameters.push_back({{localName("q"), scope.randomType(dice)}, true});
    if (!gathers.empty() && dice.percent(30))
      helper.parameters.push_back(dice.pick(gathers));
    dice.shuffle(helper.parameters);

    Node parameters = list(", ");
    for (const Variable &parameter : helper.parameters) {
      parameters.add(form(parameter.writable ? "out $0<>" : "$0$1",
                          {declare(parameter), brackets(parameter.rank)}));
      inner.variables.push_back(parameter);
    }
    for (const Helper &earlier : scope.helpers)
      if (std::ranges::none_of(earlier.parameters, &Variable::rank))
        inner.helpers.push_back(earlier);
    inner.result = helper.result;
    declarations.add(removable(form("kernel $0 $1($2) {\n$3}\n\n",
                                    {helper.result ? helper.result->name() : "void", helper.name,
                                     parameters, functionBody(dice, inner, dice.between(0, 4))})));
    scope.helpers.push_back(helper);
  }

  Dice &dice;
  const int number;
  Launch launch;
  const Shape shape;
  const bool irregular; ///< may use views and resizing
  Scope scope;
  Node declarations = list("");
  std::vector<Stream> written;
  std::vector<Variable> gathers;
  int names = 0;
};

} // namespace

Node randomMap(Dice &dice, int number, Sketch &sketch) {
  return MapBuilder(dice, number, sketch).build();
}

} // namespace fuzz
