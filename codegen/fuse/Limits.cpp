#include "codegen/fuse/Limits.h"
#include "codegen/choose/Staged.h"

#include <algorithm>
#include <bit>

namespace brcc::fusion {
namespace {

using namespace geometry;
using ir::Role;

/// In nodes: all the maps together, those beside a call that shares its work, and a fold's
/// producer, which its tree repeats.
constexpr uint64_t largestMaps = 4000, largestBesideSharing = 300, largestProducer = 200;
/// In operations, where a math function counts for many: a producer, maps that are light anywhere,
/// and a tiled loop whose end no longer matters.
constexpr double mostRepeated = 60, mostInLightMaps = 12, fewestInLongLoop = 2000;
/// The values that an element of a map holds at once. More would not stay in registers.
constexpr uint64_t mostLiveBytes = 256;
/// Of a value that lies in arrays, or that a tree repeats.
constexpr uint64_t widestInStages = 64;
/// OpenCL promises room for 1024 bytes of arguments, and for 8 constant tables. A stream takes a
/// pointer, and perhaps its view.
constexpr uint64_t argumentBytes = 1024, bytesOfStream = 8, mostTables = 8, mostStreams = 24;

constexpr const char *tooLarge = "the code would be too large";

/// The maps of a group: at most one that has a loop or shares its work, and the others.
struct Maps {
  Maps(const Recipe &recipe, std::span<const CallFacts> facts) {
    for (size_t i = 0; i < recipe.members.size(); ++i) {
      const Member &member = recipe.members[i];
      // In a tile, a stencil is straight-line code and shares its reads anyway.
      if (!member.stencil && (facts[i].sharing != 0 || member.callee->prospects.effects.loops)) {
        require(recipe.kind == Kind::Maps,
                "a loop or a schedule of its own keeps it out of a reduction or tile");
        require(!heavy, "both have long loops, or schedules of their own");
        heavy = &facts[i];
      } else if (recipe.kind != Kind::IntoFold || !member.callee->kernel.isReduction()) {
        size += sizeOf(member);
        operations += facts[i].operations;
      }
    }
  }

  const CallFacts *heavy = nullptr;
  /// Of the others.
  uint64_t size = 0;
  double operations = 0;
};

/// The most bytes that wait from one call for a later one, or for their store.
uint64_t liveBytesOf(const Recipe &recipe) {
  std::vector<std::pair<size_t, size_t>> spans(recipe.values.size(), {none, 0});
  for (size_t member = 0; member < recipe.members.size(); ++member)
    for (const Link &link : recipe.members[member].links)
      for (unsigned value : {link.from, link.to})
        if (value != none)
          spans[value] = {std::min(spans[value].first, member),
                          recipe.values[value].stored != none ? none : member};
  uint64_t most = 0;
  for (size_t member = 1; member < recipe.members.size(); ++member) {
    uint64_t bytes = 0;
    for (size_t value = 0; value < spans.size(); ++value)
      if (spans[value].first < member && member <= spans[value].second)
        bytes += recipe.values[value].model->type.size();
    most = std::max(most, bytes);
  }
  return most;
}

void checkArguments(const Recipe &recipe) {
  uint64_t streams = 0, bytes = 0;
  std::set<const ir::Variable *> tables;
  for (const Operand &operand : recipe.operands) {
    const ir::Variable &parameter = recipe.parameterOf(operand);
    const bool isConstant = parameter.role == Role::Constant;
    streams += !isConstant;
    bytes += isConstant ? parameter.type.size() : bytesOfStream;
  }
  for (const Member &member : recipe.members)
    tables.insert(member.callee->prospects.effects.tables.begin(),
                  member.callee->prospects.effects.tables.end());
  require(streams <= mostStreams && bytes <= argumentBytes / 2 && tables.size() <= mostTables,
          "they have too many arguments");
}

void checkFaults(const Prospects &prospects, const DriverFaults &faults) {
  const ir::Effects &effects = prospects.effects;
  require(!(faults.limitsTurns && mayTakeManyTurns(prospects)) &&
              !(faults.losesPaddedStructs && (effects.paddedStructs || effects.aggregates)) &&
              !(faults.damagesNarrowStructs && effects.narrowStructs),
          "this driver has a fault that one of them could meet");
}

void checkSize(const Group &group, const Maps &maps, const Target &target) {
  const Recipe &recipe = group.recipe;
  if (recipe.kind == Kind::IntoFold)
    require(maps.size <= largestProducer && maps.operations <= mostRepeated, tooLarge);
  require(maps.size <= (group.sharing != 0 ? largestBesideSharing : largestMaps), tooLarge);
  // A tile repeats the other maps for each element of its block, and a costly one shrinks that.
  const bool isCrowded = target.prefersLanes ? group.sharing == Sharing(Neighbourhood{}).index()
                                             : group.sharing == Sharing(Panels{}).index() &&
                                                   maps.heavy->operations >= fewestInLongLoop;
  require(!isCrowded || maps.operations <= mostInLightMaps, "it would slow the other's tiles down");
  auto isNarrow = [](const Value &value) { return value.model->type.size() <= widestInStages; };
  require(liveBytesOf(recipe) <= mostLiveBytes &&
              (recipe.kind == Kind::Maps || std::ranges::all_of(recipe.values, isNarrow)),
          "their values would not fit in registers");
}

/// A small launch costs its dispatch, however it runs.
void checkLanes(const Group &group, const Maps &maps, std::span<const CallFacts> facts) {
  const Recipe &recipe = group.recipe;
  const bool isMaps = recipe.kind == Kind::Maps,
             isSmall = countOf(group.domain.extent) <= longestInOneStep;
  const size_t inLanes = std::ranges::count_if(recipe.members, [&](const Member &member) {
    const Prospects &prospects = member.callee->prospects;
    return prospects.runsInLanes && (prospects.gainsByLanes || !isMaps);
  });
  require(inLanes == recipe.members.size() ||
              (isMaps && (inLanes == 0 || (isSmall && maps.operations <= mostRepeated))),
          "one of them would keep the other out of vector lanes");
  // A CPU looks only so many instructions ahead for loads to start.
  double besides = 0;
  for (const CallFacts &each : facts)
    besides += each.gathersFromAfar ? 0 : each.operations;
  require(isSmall || besides <= mostInLightMaps ||
              std::ranges::none_of(facts, &CallFacts::gathersFromAfar),
          "it would hold up the other's scattered gathers");
  // A vector that runs on into the next row is computed one element at a time.
  constexpr Word shortestRagged = 512;
  const Word width = group.domain.shape[0];
  require(recipe.kind != Kind::IntoFold || !recipe.footprint.usesPosition ||
              (maps.size <= largestProducer / 2 &&
               (isSmall || width >= shortestRagged || width % ir::laneCount == 0)),
          "the map uses its position, which would keep the reduction out of vector lanes");
}

} // namespace

void checkLimits(Group &group, std::span<const CallFacts> facts, const Target &target) {
  for (const Member &member : group.recipe.members)
    checkFaults(member.callee->prospects, target.faults);
  // Mesa 22, which has that fault, also reports more local memory than a kernel declares.
  require(!target.faults.limitsTurns || group.recipe.kind == Kind::Maps ||
              group.recipe.kind == Kind::IntoFold,
          "this driver has too little local memory for stages");
  const Maps maps(group.recipe, facts);
  group.sharing = maps.heavy ? maps.heavy->sharing : 0;
  checkSize(group, maps, target);
  if (target.prefersLanes)
    checkLanes(group, maps, facts);
  checkArguments(group.recipe);
}

// A row runs whole if anything uses its totals, or if it is short.
void cutRows(Group &group, const Target &target) {
  constexpr Word longestRow = 1 << 16, usualPiece = 4096, shortestPiece = 256;
  Recipe &recipe = group.recipe;
  const Word length = countOf(group.domain.shape) / countOf(group.blocks);
  const bool needsWholeRows = std::ranges::any_of(
      recipe.members, [](const Member &member) { return member.stage > 0 || member.perRow; });
  auto fits = [&](Word piece) {
    recipe.footprint.piece = piece;
    group.parts = divideUp(length, piece);
    return !rowSchedules(recipe.footprint, group.domain.shape, group.blocks, target, {}).empty();
  };
  // In lanes a piece only sizes the arrays, so rows of many lengths share a build.
  const Word whole = std::max(std::bit_ceil(length), target.prefersLanes ? usualPiece : 1);
  if (length <= (needsWholeRows ? longestRow : longestInOneStep) && fits(whole))
    return;
  for (Word piece = usualPiece; !needsWholeRows && piece >= shortestPiece; piece /= 2)
    if (piece < length && fits(piece))
      return;
  throw Declined{length < shortestPiece ? "the rows are too short"
                                        : "a row is too long to stay on the chip"};
}

} // namespace brcc::fusion
