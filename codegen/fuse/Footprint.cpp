#include "codegen/fuse/Footprint.h"

#include <algorithm>
#include <cmath>

namespace brcc::fusion {
namespace {

using ir::Role;

/// The most bytes of each type that pass a test in any one stage, added up.
template <class Test> unsigned peakBytes(const Recipe &recipe, Test test) {
  const std::vector<Value> &values = recipe.values;
  unsigned total = 0;
  for (unsigned first = 0; first < values.size(); ++first) {
    const ir::Type &type = values[first].model->type;
    auto hasType = [&](const Value &value) { return value.model->type == type; };
    if (std::any_of(values.begin(), values.begin() + first, hasType))
      continue;
    unsigned peak = 0;
    for (unsigned stage = 0; stage <= recipe.members.back().stage; ++stage) {
      unsigned count = 0;
      for (unsigned i = first; i < values.size(); ++i)
        count += values[i].stage <= stage && stage <= values[i].lastStage && hasType(values[i]) &&
                 test(i, stage);
      peak = std::max(peak, count);
    }
    total += peak * type.sizeOnDevice();
  }
  return total;
}

bool usesPosition(const Recipe &recipe) {
  return std::ranges::any_of(
             recipe.members,
             [](const Member &each) { return each.callee->kernel.usesPosition(); }) ||
         std::ranges::any_of(recipe.operands, [](const Operand &each) {
           return std::ranges::count(each.follows, true) != 0;
         });
}

/// Finds the rims, and which values each stage reads of neighbours or folds.
std::set<std::pair<unsigned, unsigned>> findShared(Recipe &recipe) {
  ir::Fusion::Footprint &footprint = recipe.footprint;
  std::set<std::pair<unsigned, unsigned>> shared;
  std::vector<Offset> reaches(recipe.members.back().stage + 1);
  for (const Member &member : recipe.members)
    for (unsigned i = 0; i < member.links.size(); ++i) {
      const unsigned value = member.links[i].from;
      if (value != none && member.callee->kernel.isReduction())
        shared.emplace(value, member.stage);
      if (value == none || member.callee->parameters()[i]->role != Role::Gather)
        continue;
      const std::vector<Offset> &offsets = member.stencil->gathers.at(i).offsets;
      std::optional<Offset> before;
      for (Offset offset : std::set(offsets.begin(), offsets.end())) {
        if (offset == Offset{})
          continue;
        shared.emplace(value, member.stage);
        ++footprint.samples;
        const bool isBelow = before && (*before)[0] == offset[0];
        footprint.sampledColumns += !isBelow;
        footprint.sampledRows += isBelow ? offset[1] - (*before)[1] : 0;
        before = offset;
        for (unsigned axis = 0; axis < 2; ++axis)
          reaches[member.stage][axis] =
              std::max(reaches[member.stage][axis], std::abs(offset[axis]));
      }
    }
  footprint.rims.assign(reaches.size(), {});
  for (size_t stage = reaches.size() - 1; stage > 0; --stage)
    for (unsigned axis = 0; axis < 2; ++axis)
      footprint.rims[stage - 1][axis] = footprint.rims[stage][axis] + reaches[stage][axis];
  return shared;
}

} // namespace

uint64_t sizeOf(const Member &member) {
  if (!member.stencil)
    return member.callee->prospects.effects.size;
  uint64_t size = uint64_t{3} * member.stencil->operations;
  for (const auto &[parameter, gather] : member.stencil->gathers)
    size += 2 * gather.offsets.size();
  return size;
}

void measure(Recipe &recipe, std::span<const CallFacts> facts) {
  ir::Fusion::Footprint &footprint = recipe.footprint;
  footprint.usesPosition = usesPosition(recipe);
  if (recipe.kind != Kind::Rows && recipe.kind != Kind::Tiles)
    return;
  const auto shared = findShared(recipe);
  auto isShared = [&](unsigned value, unsigned stage) { return shared.contains({value, stage}); };
  footprint.sharedBytes = peakBytes(recipe, isShared);
  // What a stage makes can take the place of what it has used up.
  footprint.heldBytes = peakBytes(recipe, [&](unsigned i, unsigned stage) {
    const Value &value = recipe.values[i];
    return !value.perRow &&
           (stage < value.lastStage || (recipe.kind == Kind::Rows && isShared(i, stage)));
  });
  for (const Value &value : recipe.values)
    if (recipe.kind == Kind::Tiles && value.lastStage > value.stage)
      footprint.columnBytes += footprint.rowsOf(value) * value.model->type.size();
  for (const Value &value : recipe.values)
    if (!value.perRow && (value.loaded != none || value.stored != none)) {
      footprint.movedBytes += value.model->type.size();
      footprint.widestBytes = std::max<unsigned>(footprint.widestBytes, value.model->type.size());
    }
  for (size_t i = 0; i < recipe.members.size(); ++i) {
    const Member &member = recipe.members[i];
    footprint.size += sizeOf(member);
    footprint.operations +=
        member.stencil ? member.stencil->operations : std::lround(facts[i].operations);
  }
}

} // namespace brcc::fusion
