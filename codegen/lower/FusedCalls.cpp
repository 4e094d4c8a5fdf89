#include "codegen/lower/FusedCalls.h"
#include "codegen/lower/LaneRunner.h"

#include <algorithm>

namespace brcc::lowering {
namespace {

using namespace ir;
constexpr unsigned none = Fusion::none;

Value zerosOf(const Type &type, bool inLanes) {
  if (!inLanes)
    return {zero(type)};
  Value vectors;
  for (ScalarAt member : scalarsOf(type))
    vectors.push_back(zero(Type(member.scalar, laneCount)));
  return vectors;
}

Value positionOf(const Cell &cell, Scalar scalar) {
  const Position &at = cell.at;
  if (!cell.inLanes)
    return {vectorOf(at, scalar)};
  return {convert(countingLanes(at[0]), scalar), at[1].as(scalar), at[2].as(scalar),
          at[3].as(scalar)};
}

} // namespace

FusedCalls::FusedCalls(Entry &entry)
    : FusedCalls(entry, *entry.kernel.fusion,
                 [&entry](unsigned number) { return entry.uniformArgument(number); }) {
  optimises = entry.schedule.optimised;
}

const Function &FusedCalls::bodyOf(const Function &function, bool inLanes) {
  const Function *&body = bodies[{&function, inLanes}];
  if (!body)
    body = runPipeline(builder.arena, Kernel{&function},
                       {.optimised = optimises, .lanes = inLanes ? laneCount : 1})
               .together;
  return *body;
}

Value FusedCalls::saved(const std::string &name, Value value) {
  for (Expr &part : value)
    part = builder.variable(name, std::move(part));
  return value;
}

Expr FusedCalls::converted(const Expr &element, const Type &type) {
  if (element.type == type)
    return element;
  Expr copy = builder.variable("converted", zero(type));
  std::vector<Expr> places = scalarsIn(copy), scalars = scalarsIn(element);
  for (size_t i = 0; i < places.size(); ++i)
    builder.set(places[i], scalars[i]);
  return copy;
}

Value FusedCalls::argumentFor(const Variable &parameter, const Link &link, Cell &cell,
                              const Fetch &fetch) {
  if (link.operand != none)
    return {operand(link.operand)};
  if (isPosition(parameter.role))
    return positionOf(cell, parameter.type.scalar);
  if (link.from == none)
    return zerosOf(parameter.type, cell.inLanes);
  auto held = cell.values.find(link.from);
  Value value =
      held != cell.values.end() && link.offset == Fusion::Offset{} ? held->second : fetch(link);
  return cell.inLanes ? value : Value{converted(value[0], parameter.type)};
}

void FusedCalls::run(const Call &call, Cell &cell, const Fetch &fetch) {
  std::vector<Expr> arguments;
  for (size_t i = 0; i < call.links.size(); ++i) {
    const Variable &parameter = *call.function->parameters[i];
    Value value = argumentFor(parameter, call.links[i], cell, fetch);
    if (call.links[i].to != none)
      value = cell.values[call.links[i].to] = saved(parameter.name, std::move(value));
    std::ranges::move(value, std::back_inserter(arguments));
  }
  builder.call(bodyOf(*call.function, cell.inLanes), std::move(arguments));
}

void FusedCalls::runStage(unsigned stage, bool perRow, Cell &cell, const Fetch &fetch) {
  for (const Call &call : fusion.calls)
    if (call.stage == stage && call.perRow == perRow && !call.folds())
      run(call, cell, fetch);
}

Value FusedCalls::combine(const Call &fold, const Value &left, const Value &right, bool inLanes) {
  Value total = saved("total", left);
  std::vector<Expr> arguments;
  for (size_t i = 0; i < fold.links.size(); ++i)
    if (const Link &link = fold.links[i]; link.operand != none)
      arguments.push_back(operand(link.operand));
    else
      std::ranges::copy(link.to != none ? total : right, std::back_inserter(arguments));
  builder.call(bodyOf(*fold.function, inLanes), std::move(arguments));
  return total;
}

std::vector<unsigned> FusedCalls::loadedIn(unsigned stage, bool perRow) const {
  return valuesWhere(perRow, [&](const Fusion::Value &value) {
    return value.loaded != none && value.stage == stage;
  });
}

std::vector<unsigned> FusedCalls::stored(bool perRow) const {
  return valuesWhere(perRow, [](const Fusion::Value &value) { return value.stored != none; });
}

} // namespace brcc::lowering
