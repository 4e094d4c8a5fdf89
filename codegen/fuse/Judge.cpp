#include "codegen/fuse/Judge.h"
#include "codegen/choose/Staged.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace brcc::fusion {
namespace {

using namespace geometry;
using ir::Role;
using Use = Operand::Use;

/// In nodes: all the maps together, those beside a call that shares its work, a fold's producer,
/// which its tree repeats, and a stencil that loses little without its neighbourhood.
constexpr uint64_t largestMaps = 4000, largestBesideSharing = 300, largestProducer = 200,
                   largestSmallStencil = 400;
/// Of a producer, whose math functions are small as nodes but long as instructions.
constexpr double mostRepeatedOperations = 60;
/// The values that an element of a map holds at once. More would not stay in registers.
constexpr uint64_t mostLiveBytes = 256;
/// Of a value that lies in arrays, or that a tree repeats.
constexpr uint64_t widestInStages = 64;
/// OpenCL promises room for 1024 bytes of arguments, and for 8 constant tables. A stream takes a
/// pointer, and perhaps its view.
constexpr uint64_t argumentBytes = 1024, bytesOfStream = 8, mostTables = 8, mostStreams = 24;
/// A reduction of more elements takes a second dispatch.
constexpr Word longestInOneStep = 8192;

void require(bool holds, const char *otherwise) {
  if (!holds)
    throw Declined{otherwise};
}

/// In nodes, as a function's size is.
uint64_t sizeOf(const Stencil &stencil) {
  uint64_t size = uint64_t{3} * stencil.operations;
  for (const auto &[parameter, gather] : stencil.gathers)
    size += 2 * gather.offsets.size();
  return size;
}

/// Two passes read the input twice.
double passesOf(const Work &work, const Target &target) {
  return work.scan == ScanKind::None ? 1 : target.isCpu ? 2 : 1.5;
}

unsigned dispatchesOf(const Work &work) {
  return work.scan != ScanKind::None ||
                 countOf(work.domain.shape) / countOf(work.blocks) > longestInOneStep
             ? 2
             : 1;
}

/// Adds up what a launch moves. Two reads of one stream count once.
class Traffic {
public:
  explicit Traffic(const Domain &domain) : elements(countOf(domain.extent)) {}

  void read(const Call &call, unsigned parameter, double passes) {
    if (call.streams[parameter] != none && seen.insert(call.streams[parameter]).second)
      bytes += passes * bytesOf(call, parameter);
  }
  void write(const Call &call, unsigned parameter) { bytes += bytesOf(call, parameter); }

  double bytes = 0;

private:
  double bytesOf(const Call &call, unsigned parameter) const {
    return static_cast<double>(std::min(countOf(call.work.views[parameter]), elements) *
                               call.callee->parameters()[parameter]->type.size());
  }

  Word elements;
  std::set<unsigned> seen;
};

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

Judge::Judge(const Sequence &sequence, const Target &target) : sequence(sequence), target(target) {
  facts.reserve(sequence.calls.size());
  while (facts.size() < sequence.calls.size())
    facts.push_back(factsOf(facts.size()));
}

Judge::Facts Judge::factsOf(size_t number) const {
  const Call &call = sequence.calls[number];
  const Callee &callee = *call.callee;
  const Work &work = call.work;
  for (size_t earlier = 0; earlier < number; ++earlier)
    if (const Call &other = sequence.calls[earlier];
        other.callee == &callee && other.work.domain == work.domain &&
        other.work.views == work.views && other.streams == call.streams)
      return facts[earlier];

  Traffic traffic(work.domain);
  for (unsigned i = 0; i < call.streams.size(); ++i) {
    const ir::Variable &parameter = *callee.parameters()[i];
    if (call.streams[i] != none && parameter.writable)
      traffic.write(call, i);
    if (!parameter.overwritten && parameter.role != Role::Reduce)
      traffic.read(call, i, passesOf(work, target));
  }
  Facts found{callee.cost.operations.in(work.domain, work.loopBounds)};
  // Fast forms spend little on a stencil's indices.
  if (call.stencil) {
    found.operations = call.stencil->operations;
    for (const auto &[parameter, gather] : call.stencil->gathers)
      found.operations += 2 * static_cast<double>(gather.offsets.size());
  }
  found.seconds =
      dispatchSeconds * (callee.kernel.isReduction() ? dispatchesOf(work) : 1) +
      Throughput(target, traffic.bytes)
          .secondsFor(traffic.bytes,
                      found.operations * static_cast<double>(countOf(work.domain.extent)));
  found.sharing = sharingOf(callee.kernel, callee.prospects, work, target);
  const ir::Effects &effects = callee.prospects.effects;
  if (found.sharing == Sharing(Neighbourhood{}).index() && !effects.loops &&
      effects.size <= largestSmallStencil)
    found.sharing = 0;
  return found;
}

void Judge::checkCode(Group &group) const {
  const Recipe &recipe = group.recipe;
  const bool isMaps = recipe.kind == Kind::Maps;
  const DriverFaults &faults = target.faults;
  uint64_t size = 0, sizeInLanes = 0;
  unsigned heavy = 0;
  double operations = 0;
  bool losesLanes = false;
  for (size_t i = 0; i < recipe.members.size(); ++i) {
    const Member &member = recipe.members[i];
    const Prospects &prospects = member.callee->prospects;
    const ir::Effects &effects = prospects.effects;
    require(!(faults.limitsTurns && mayTakeManyTurns(prospects)) &&
                !(faults.losesPaddedStructs && (effects.paddedStructs || effects.aggregates)) &&
                !(faults.damagesNarrowStructs && effects.narrowStructs),
            "this driver has a fault that one of them could meet");
    const bool keepsLanes = prospects.runsInLanes && (prospects.gainsByLanes || !isMaps);
    losesLanes |= !keepsLanes;
    sizeInLanes += keepsLanes ? effects.size * (effects.approximate ? 8 : 1) : 0;
    // In a tile, a stencil is straight-line code and shares its reads anyway.
    const size_t sharing = member.stencil ? 0 : facts[group.first + i].sharing;
    if (sharing != 0 || (effects.loops && !member.stencil)) {
      require(isMaps, "a loop or a schedule of its own keeps it out of a reduction or tile");
      ++heavy;
      group.sharing = sharing;
    } else if (recipe.kind != Kind::IntoFold || !member.callee->kernel.isReduction()) {
      size += member.stencil ? sizeOf(*member.stencil) : effects.size;
      operations += facts[group.first + i].operations;
    }
  }
  constexpr uint64_t largestOutOfLanes = 60;
  require(heavy <= 1, "both have long loops, or schedules of their own");
  require(!target.prefersLanes || !losesLanes || (isMaps && sizeInLanes <= largestOutOfLanes),
          "one of them would keep the other out of vector lanes");
  require(size <= (recipe.kind == Kind::IntoFold ? largestProducer
                   : group.sharing != 0          ? largestBesideSharing
                                                 : largestMaps),
          "the code would be too large");
  require(recipe.kind != Kind::IntoFold || operations <= mostRepeatedOperations,
          "the code would be too large");
  require(liveBytesOf(recipe) <= mostLiveBytes &&
              (isMaps || std::ranges::all_of(recipe.values,
                                             [](const Value &value) {
                                               return value.model->type.size() <= widestInStages;
                                             })),
          "their values would not fit in registers");
  // A vector that runs on into the next row is computed one element at a time.
  constexpr Word shortestRagged = 512;
  const Word width = group.domain.shape[0];
  require(
      recipe.kind != Kind::IntoFold || !recipe.footprint.usesPosition || !target.prefersLanes ||
          (size <= largestProducer / 2 && (width >= shortestRagged || width % ir::laneCount == 0 ||
                                           countOf(group.domain.shape) <= longestInOneStep)),
      "the map uses its position, which would keep the reduction out of vector lanes");
}

void Judge::checkArguments(const Recipe &recipe) const {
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

void Judge::measure(Group &group) const {
  Recipe &recipe = group.recipe;
  ir::Fusion::Footprint &footprint = recipe.footprint;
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
    const uint64_t size = member.callee->prospects.effects.size;
    footprint.size += member.stencil ? sizeOf(*member.stencil) : size;
    footprint.operations += member.stencil ? member.stencil->operations
                                           : std::lround(facts[group.first + i].operations);
  }
}

// A row runs whole if anything uses its totals, or if it is short.
void Judge::cutRows(Group &group) const {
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

double Judge::bytesOf(const Group &group) const {
  Traffic traffic(group.domain);
  const Work &last = sequence.calls[group.first + group.recipe.members.size() - 1].work;
  unsigned streams = 0;
  for (const Operand &operand : group.recipe.operands) {
    const Call &call = group.callOf(sequence, operand);
    if (call.streams[operand.parameter] == none || operand.use == Use::Computed)
      continue;
    if (operand.use == Use::Stored || group.recipe.parameterOf(operand).role == Role::Scatter)
      traffic.write(call, operand.parameter);
    if (operand.use != Use::Stored)
      traffic.read(call, operand.parameter, passesOf(last, target));
    streams += countOf(call.work.views[operand.parameter]) > 1;
  }
  // Memory serves many streams at once a little worse, so large calls join only if they share one.
  constexpr double priceOfStream = 0.005;
  return traffic.bytes * (1 + priceOfStream * streams);
}

double Judge::secondsOf(Group &group) const {
  const Recipe &recipe = group.recipe;
  group.recipe.footprint.usesPosition = usesPosition(recipe);
  checkCode(group);
  checkArguments(recipe);
  if (recipe.kind == Kind::Rows || recipe.kind == Kind::Tiles)
    measure(group);
  if (recipe.kind == Kind::Tiles) {
    const auto candidates = tileCandidates(recipe.footprint, group.domain.shape, target, {});
    require(!candidates.empty(), "a tile with its rim would not fit on the chip");
    return dispatchSeconds + candidates[0].time;
  }
  if (recipe.kind == Kind::Rows)
    cutRows(group);

  const Work &last = sequence.calls[group.first + recipe.members.size() - 1].work;
  double operations = 0, dispatches = recipe.kind == Kind::IntoFold ? dispatchesOf(last) : 1;
  for (size_t i = 0; i < recipe.members.size(); ++i) {
    const Member &member = recipe.members[i];
    const bool folds = member.callee->kernel.isReduction();
    operations += facts[group.first + i].operations * (folds ? 1 : passesOf(last, target)) *
                  static_cast<double>(countOf(member.perRow ? group.blocks : group.domain.extent));
    dispatches += folds && group.parts > 1;
  }
  const double bytes = bytesOf(group);
  return dispatches * dispatchSeconds + Throughput(target, bytes).secondsFor(bytes, operations);
}

double fastBuildSeconds(uint64_t size, const Target &target) {
  return (target.isCpu ? 0.6 : 0.1) + (target.isCpu ? 5e-4 : 3e-5) * static_cast<double>(size);
}

} // namespace brcc::fusion
