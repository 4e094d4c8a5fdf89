#include "codegen/lower/Elements.h"
#include "codegen/passes/Passes.h"
#include "support/Text.h"

namespace brcc::lowering {
namespace {

using namespace ir;
using geometry::Word;
using What = WorkItemQuery::What;

constexpr const char *axisNames = "xyzw";

/// The parameters of the functions that resize, in the order of resizingArguments.
std::vector<Number> addResizingParameters(Builder &builder, bool wide) {
  std::vector<Number> added{builder.parameter("i", Scalar::Index),
                            builder.parameter("whole", Scalar::Index),
                            builder.parameter("fraction", Scalar::ULong)};
  if (wide)
    for (const char *name : {"extent", "shape"})
      added.push_back(builder.parameter(name, Scalar::Index));
  return added;
}

} // namespace

Expr vectorOf(const Position &position, Scalar scalar) {
  Expr vector = node(Op::Construct, Type(scalar, 4));
  for (const Number &coordinate : position)
    vector.operands.push_back(coordinate.as(scalar));
  return vector;
}

unsigned sourceOf(const Function &kernel, unsigned position) {
  const Variable *source = kernel.parameters[position]->source;
  return source ? kernel.numberOf(source) : position;
}

Elements::Elements(Entry &entry)
    : entry(entry),
      isOneRow(entry.schedule.dense && !entry.kernel.usesPosition() && !entry.kernel.hasGroups()),
      shared(entry.parameters.size()) {
  for (unsigned i = 0; i < entry.parameters.size(); ++i)
    if (entry.parameters[i]->isInput() || entry.parameters[i]->isOutput())
      streamNumbers.push_back(i);
}

Number Elements::extent(unsigned axis) {
  if (isOneRow && axis > 0)
    return 1;
  return entry.argument(cat("extent_", axisNames[axis]),
                        [=](const Step &step) { return step.domain.extent[axis]; });
}

// A CPU's driver loops over the work-items. LLVM's vectoriser assumes that a count from zero, such
// as 3 * i & 63, never wraps round; of a count from an unknown start, it tests that.
Number Elements::hiddenZero() {
  if (!entry.target.isCpu || !entry.kernel.function->effects.truncates || entry.schedule.chunked)
    return 0;
  return entry.argument("zero", [](const Step &) { return 0; });
}

Number Elements::origin(unsigned axis) {
  if (entry.schedule.dense)
    return entry.kernel.usesPosition() ? hiddenZero() : 0;
  return entry.argument(cat("origin_", axisNames[axis]),
                        [=](const Step &step) { return step.domain.origin[axis]; });
}

Number Elements::shape(unsigned axis) {
  if (entry.schedule.dense)
    return extent(axis);
  return entry.argument(cat("shape_", axisNames[axis]),
                        [=](const Step &step) { return step.domain.shape[axis]; });
}

Position Elements::positionAt(const Number &column, const Number &row, const Number &plane) {
  Number block =
      plane.is(0) ? 0 : entry.let("block", choose(plane < extent(2), 0, plane / extent(2)));
  Position at{column, row, plane - block * extent(2), block};
  for (unsigned axis = 0; axis < 4; ++axis)
    at[axis] = entry.let(cat("at_", axisNames[axis]), origin(axis) + at[axis]);
  return at;
}

// Position i reads i * extent / shape. Without a division that is i * whole + high(i * fraction),
// where `fraction` is 2^64 * (extent % shape) / shape, rounded up. Past 2^32 it may overshoot by
// one.
const Function &Elements::resizing() {
  if (resizer)
    return *resizer;
  Builder function(entry.arena, "brook_resized");
  std::vector<Number> given = addResizingParameters(function, entry.schedule.wide);
  const Number &i = given[0], &whole = given[1], &fraction = given[2];
  Number at = function.variable("at", i * whole);
  function.when(fraction > 0, [&] {
    function.set(
        at, at + Number(ir::apply("mul_hi", {i.as(Scalar::ULong), fraction})).as(Scalar::Index));
    if (!entry.schedule.wide)
      return;
    Number rest = i.as(Scalar::ULong) * given[3].as(Scalar::ULong) -
                  at.as(Scalar::ULong) * given[4].as(Scalar::ULong);
    function.set(at, at - (rest >> 63).as(Scalar::Index));
  });
  function.leaveFunction({at});
  return *(resizer = &function.finish());
}

std::vector<Expr> Elements::resizingArguments(unsigned input, unsigned axis, const Number &at) {
  auto whole = [=](const Step &step) {
    return step.operands[input].view.extent[axis] / step.domain.shape[axis];
  };
  auto fraction = [=](const Step &step) -> Word {
    Word shape = step.domain.shape[axis];
    unsigned __int128 rest = step.operands[input].view.extent[axis] % shape;
    return rest == 0 ? 0 : ((rest << 64) + shape - 1) / shape;
  };
  std::vector<Expr> arguments{
      at, entry.argument(input, cat("whole_", axisNames[axis]), whole),
      entry.argument(input, cat("fraction_", axisNames[axis]), fraction, Scalar::ULong)};
  if (entry.schedule.wide)
    arguments.insert(arguments.end(), {entry.extentOf(input, axis), shape(axis)});
  return arguments;
}

Number Elements::resized(unsigned input, unsigned axis, const Number &at) {
  if (entry.schedule.dense || at.is(0))
    return at;
  return entry.let(cat(entry.parameters[input]->name, '_', axisNames[axis]),
                   call(resizing(), resizingArguments(input, axis, at)));
}

Expr Elements::resizedLanes(unsigned input, const Number &first) {
  if (!laneResizer) {
    Builder function(entry.arena, "brook_resized_lanes");
    std::vector<Number> given = addResizingParameters(function, entry.schedule.wide);
    Expr places = function.unset("at", Scalar::Index, laneCount);
    function.loop("lane", laneCount, [&](const Number &lane) {
      std::vector<Expr> arguments(given.begin(), given.end());
      arguments[0] = given[0] + lane;
      function.set(element(places, lane), call(resizing(), std::move(arguments)));
    });
    function.leaveFunction(
        {node(Op::Construct, Type(Scalar::Index, laneCount), scalarsIn(places))});
    laneResizer = &function.finish();
  }
  return call(*laneResizer, resizingArguments(input, 0, first));
}

Element Elements::locate(const Position &at) {
  size_t count = entry.parameters.size();
  Element found{std::vector(count, at), std::vector<Expr>(count)};
  std::optional<Number> dense;
  if (entry.schedule.dense)
    dense =
        entry.let("offset", ((at[3] * extent(2) + at[2]) * extent(1) + at[1]) * extent(0) + at[0]);
  for (unsigned stream : streamNumbers) {
    Number offset = dense ? *dense : entry.offsetOf(stream);
    for (unsigned axis = 0; !dense && axis < 4; ++axis) {
      Number &coordinate = found.positions[stream][axis];
      if (entry.parameters[stream]->isInput())
        coordinate = resized(stream, axis, coordinate);
      offset = offset + coordinate * entry.strideOf(stream, axis);
    }
    found.places[stream] = entry.element(stream, offset);
  }
  return found;
}

Expr Elements::argumentFor(unsigned parameter, const Element &element, Block &stores) {
  const Variable &each = *entry.parameters[parameter];
  const Expr &place = element.places[parameter];
  if (each.isInput())
    return place;
  if (isPosition(each.role))
    return vectorOf(element.positions[sourceOf(*entry.kernel.function, parameter)],
                    each.type.scalar);
  if (each.role == Role::InstanceInGroup) {
    auto along = [&](unsigned axis) { return workItem(What::InGroup, axis) + hiddenZero(); };
    return vectorOf({along(0), along(1), along(2), 0}, Scalar::Int);
  }
  if (each.role == Role::Shared)
    return shared[parameter];
  Expr value = entry.variable(each.name + "_value",
                              each.isOutput() && !each.overwritten ? place : zero(each.type));
  if (each.isOutput())
    stores.push_back(assign(place, value));
  return value;
}

Block Elements::runUnstored(const Function &body, const std::vector<Element> &elements,
                            const std::vector<Expr> &more) {
  std::vector<Expr> arguments;
  Block stores;
  for (unsigned i = 0; i < entry.parameters.size(); ++i)
    if (isSameForAllElements(*entry.parameters[i]))
      arguments.push_back(entry.uniformArgument(i));
    else
      for (const Element &element : elements)
        arguments.push_back(argumentFor(i, element, stores));
  arguments.insert(arguments.end(), more.begin(), more.end());
  entry.call(body, std::move(arguments));
  return stores;
}

void Elements::run(const Function &body, const std::vector<Element> &elements,
                   const std::vector<Expr> &more) {
  for (Stmt &store : runUnstored(body, elements, more))
    entry.emit(std::move(store));
}

void Elements::runAdjacent(const Function &body, const Element &first, unsigned count,
                           const std::function<std::vector<Expr>(const Number &)> &more) {
  std::vector<Expr> runs(entry.parameters.size());
  for (unsigned stream : streamNumbers) {
    const Variable &each = *entry.parameters[stream];
    runs[stream] = each.overwritten
                       ? entry.unset(each.name + "_run", each.type, count)
                       : entry.loadRun(stream, first.places[stream].operands[0], count);
  }
  entry.unrolled("i", count, [&](const Number &i) {
    Element next = first;
    for (Position &position : next.positions)
      position[0] = position[0] + i;
    for (unsigned stream : streamNumbers)
      next.places[stream] = element(runs[stream], i);
    run(body, {next}, more ? more(i) : std::vector<Expr>());
  });
  for (unsigned stream : streamNumbers)
    if (entry.parameters[stream]->isOutput())
      entry.storeRun(stream, first.places[stream].operands[0], runs[stream]);
}

void Elements::runAt(const Position &at) {
  entry.openLog([&] { return ((at[3] * shape(2) + at[2]) * shape(1) + at[1]) * shape(0) + at[0]; });
  run(*entry.bodies.element, {locate(at)});
}

void Elements::startGroup() {
  if (!entry.kernel.function->find(Role::Shared))
    return;
  auto [x, y, z] = entry.kernel.groupSize;
  Number member =
      entry.let("member", (workItem(What::InGroup, 2) * y + workItem(What::InGroup, 1)) * x +
                              workItem(What::InGroup, 0));
  for (unsigned i = 0; i < entry.parameters.size(); ++i) {
    const Variable &each = *entry.parameters[i];
    if (each.role != Role::Shared)
      continue;
    shared[i] = entry.unset(each.name, each.type, 0, Space::Group);
    entry.loop("i", member, each.type.count(), x * y * z, [&](const Number &number) {
      Expr place = shared[i];
      while (place.type.isArray())
        place = element(place, number / place.type.element().count() % place.type.extents[0]);
      entry.set(place, entry.variable("zero", zero(place.type)));
    });
  }
  entry.localBarrier();
}

} // namespace brcc::lowering
