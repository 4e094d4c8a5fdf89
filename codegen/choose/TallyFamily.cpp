#include "codegen/analysis/Counts.h"
#include "codegen/choose/Family.h"
#include "codegen/choose/Maps.h"
#include "codegen/passes/DeferAtomics.h"
#include "support/Text.h"

#include <algorithm>
#include <bit>

namespace brcc {
namespace {

using namespace geometry;

/// Each slice runs every element again.
constexpr unsigned mostSlices = 8;
/// A GPU's local memory has this many banks.
constexpr unsigned banks = 32;
/// The nodes of the elements of one run.
constexpr uint64_t largestRun = 2400;
/// Lanes only slow down a kernel that does no more than count its input.
constexpr uint64_t largestWithoutLanes = 12;
/// Drivers keep a little local memory for themselves.
constexpr Word spareBytes = 256;
/// What stays in a CPU's first cache, and in its second.
constexpr Word nearBytes = 16 << 10, farBytes = 512 << 10;

/// Rounds up by at most an eighth, so that scatters of about one size share a build.
Word sizeClassOf(Word extent) {
  return roundUp(std::max<Word>(extent, 1), std::max<Word>(std::bit_floor(extent) / 8, 1));
}

bool isOneRow(const Situation &situation) {
  return countOf(situation.extent) == situation.extent[0];
}

class Tallies : public Family {
public:
  Tallies(const ir::Kernel &kernel, const ir::Function &optimised,
          std::map<unsigned, CountedScatter> scatters)
      : kernel(kernel), effects(optimised.effects), scatters(std::move(scatters)) {
    std::map<unsigned, Shape> tables;
    for (const auto &[parameter, counted] : this->scatters)
      if (counted.obstacle.empty())
        tables[parameter] = oneElement;
    ir::Module scratch;
    runsInLanes = deferAtomics(scratch, optimised, tables).inLanes != nullptr;
  }

  Offer offer(const Situation &situation, const Target &target,
              const Schedule &base) const override {
    const Work &work = *situation.work;
    Word room = std::min(target.localBytes - spareBytes, farBytes);
    Offer offer;
    Tally tally = tablesWithin(room, work, offer.obstacle);
    if (tally.tables.empty())
      return offer;
    Word bytes = bytesOf(tally);
    auto propose = [&](unsigned copies, unsigned members, double handicap) {
      Schedule schedule = base;
      schedule.group = members;
      schedule.vector = tally.inLanes ? ir::laneCount : runLength(situation, target);
      // Rows that do not start a run are quickest as short runs that are not loaded whole.
      if (!target.isCpu && !isOneRow(situation) && situation.extent[0] % schedule.vector != 0) {
        schedule.dense = false;
        schedule.vector = std::min(schedule.vector, 4U);
      }
      tally.copies = std::min(copies, target.isCpu ? schedule.vector : members);
      tally.groupsPerUnit = groupsPerUnit(target, members, bytes * tally.copies, base.light);
      schedule.sharing = tally;
      if (std::ranges::count(offer.candidates, schedule, &Candidate::schedule) == 0)
        offer.candidates.push_back({schedule, handicap * timeOf(tally, situation)});
    };
    auto copiesWithin = [&](Word limit, Word most) -> unsigned {
      return std::bit_floor(std::clamp<Word>(std::min(limit, room) / bytes, 1, most));
    };
    if (target.isCpu) {
      unsigned copies = copiesWithin(nearBytes, 8);
      propose(copies, 1, 1);
      tally.inLanes = true;
      if (target.prefersLanes && mayUseLanes(tally, base, work) && !effects.loops &&
          effects.size > largestWithoutLanes && situation.extent[0] >= Word{4} * ir::laneCount)
        propose(copies, 1, 0.7);
    } else {
      unsigned members =
          std::bit_floor(std::min<size_t>({256, target.largestGroup, target.groupLimits[0]}));
      propose(copiesWithin(room, banks), members, 1);
      propose(copiesWithin(room / 4, banks / 4), members, 1.2);
    }
    return offer;
  }

  bool isLegal(const Situation &situation, const Schedule &s) const override {
    const auto *tally = std::get_if<Tally>(&s.sharing);
    if (!tally || tally->tables.empty() || s.group == 0 || s.chunked || s.jammed ||
        s.lanes * s.columns * s.rows != 1 || !std::has_single_bit(s.vector) ||
        !std::has_single_bit(tally->copies) || (tally->slices > 1 && !mayRepeat(*tally)) ||
        (tally->inLanes &&
         !(mayUseLanes(*tally, s, *situation.work) && s.group == 1 && s.vector == ir::laneCount)))
      return false;
    return std::ranges::all_of(tally->tables, [&](const auto &each) {
      auto [parameter, room] = each;
      if (!scatters.contains(parameter) || obstacleTo(parameter, *situation.work))
        return false;
      unsigned rank = rankOf(parameter);
      room[rank - 1] *= tally->slices;
      for (unsigned axis = 0; axis < 4; ++axis)
        if (axis < rank ? room[axis] < std::max<Word>(extentOf(parameter, *situation.work, axis), 1)
                        : each.second[axis] != 1)
          return false;
      return true;
    });
  }

private:
  unsigned rankOf(unsigned parameter) const { return kernel.function->parameters[parameter]->rank; }

  static Word extentOf(unsigned parameter, const Work &work, unsigned axis) {
    return work.views[parameter].extent[axis];
  }

  Obstacle about(unsigned parameter, const char *fault) const {
    const ir::Variable &scatter = *kernel.function->parameters[parameter];
    return {scatter.range, cat('\'', scatter.name, "' ", fault)};
  }

  std::optional<Obstacle> obstacleTo(unsigned parameter, const Work &work) const {
    if (const CountedScatter &counted = scatters.at(parameter); !counted.obstacle.empty())
      return Obstacle{counted.where, counted.obstacle};
    if (work.aliased.contains(parameter))
      return about(parameter, "is also passed as another output");
    return {};
  }

  /// Whether an element leaves no trace but in the tables.
  bool mayRepeat(const Tally &tally) const {
    return std::ranges::count_if(kernel.function->parameters, &ir::Variable::writable) ==
           std::ssize(tally.tables);
  }

  bool mayUseLanes(const Tally &tally, const Schedule &schedule, const Work &work) const {
    // Lanes count a gather's scalars in an Index, which the plan widens only for its elements.
    for (size_t i = 0; i < work.views.size(); ++i)
      if (const ir::Variable &each = *kernel.function->parameters[i];
          each.isIndexed() && endOf(work.views[i]) * each.type.size() > INT32_MAX)
        return false;
    return runsInLanes && schedule.dense && tally.slices == 1 &&
           tally.tables.size() == scatters.size();
  }

  /// Of one copy. Each table may have a spare bin, and starts at a multiple of 16 bytes.
  Word bytesOf(const Tally &tally) const {
    Word bytes = 0;
    for (const auto &[parameter, extent] : tally.tables)
      for (const auto &[offset, member] : scatters.at(parameter).members)
        bytes += roundUp(member.place.type.size() * (countOf(extent) + 1), 16);
    return bytes;
  }

  Tally tablesFor(const std::vector<unsigned> &parameters, unsigned slices,
                  const Work &work) const {
    Tally tally{.slices = slices};
    for (unsigned parameter : parameters) {
      Shape &table = tally.tables[parameter] = oneElement;
      for (unsigned axis = 0, rank = rankOf(parameter); axis < rank; ++axis)
        table[axis] =
            sizeClassOf(divideUp(extentOf(parameter, work, axis), axis + 1 == rank ? slices : 1));
    }
    return tally;
  }

  /// All the scatters that qualify, in slices if need be, or else the smallest of them.
  Tally tablesWithin(Word room, const Work &work, std::optional<Obstacle> &obstacle) const {
    std::vector<unsigned> parameters;
    for (const auto &[parameter, counted] : scatters)
      if (std::optional<Obstacle> found = obstacleTo(parameter, work))
        obstacle = std::move(found);
      else
        parameters.push_back(parameter);
    std::ranges::stable_sort(parameters, {},
                             [&](unsigned parameter) { return countOf(work.views[parameter]); });
    for (; !parameters.empty(); parameters.pop_back()) {
      for (unsigned slices = 1; slices <= mostSlices; ++slices)
        if (Tally tally = tablesFor(parameters, slices, work);
            bytesOf(tally) <= room && (slices == 1 || mayRepeat(tally)))
          return tally;
      obstacle = about(parameters.back(), "is too large for a private copy");
    }
    return {};
  }

  unsigned runLength(const Situation &situation, const Target &target) const {
    if (effects.loops)
      return 1;
    // A GPU needs two wide loads under way for each work-item.
    unsigned length = target.isCpu ? 16 : std::max(2 * vectorOf(kernel), 8U);
    // A ragged run is slow, and each row may have one.
    const Shape &extent = situation.extent;
    auto suitsRows = [&] {
      return isOneRow(situation) || extent[0] % length == 0 || extent[0] > 16 * length;
    };
    while (length > 1 && (length * effects.size > largestRun || !suitsRows()))
      length /= 2;
    return length;
  }

  static unsigned groupsPerUnit(const Target &target, unsigned members, Word bytes, bool isLight) {
    // Elements with loops may differ in cost, which more groups even out.
    if (target.isCpu)
      return isLight ? 4 : 16;
    // A unit has several times the local memory that one group may take.
    constexpr Word itemsPerUnit = 1024;
    return std::clamp<Word>(4 * target.localBytes / bytes, 1,
                            (isLight ? 1 : 2) * itemsPerUnit / members);
  }

  // Counted in private updates, of which an atomic in the device's memory costs many.
  double timeOf(const Tally &tally, const Situation &situation) const {
    constexpr double sharedUpdate = 16, nodesPerUpdate = 24, guessedTurns = 16;
    double updates =
        static_cast<double>(countOf(situation.extent)) * (effects.loops ? guessedTurns : 1);
    double own = 1 + static_cast<double>(effects.size) / nodesPerUpdate;
    double bins = static_cast<double>(bytesOf(tally)) / 4;
    double merged = std::min(bins * tally.slices, updates) * sharedUpdate;
    return ((updates * own + bins * tally.copies) * tally.slices + merged) /
           (updates * (own + sharedUpdate));
  }

  const ir::Kernel &kernel;
  const ir::Effects &effects;
  std::map<unsigned, CountedScatter> scatters;
  bool runsInLanes;
};

} // namespace

std::unique_ptr<Family> tallyFamily(const ir::Kernel &kernel, const ir::Function &optimised) {
  std::map<unsigned, CountedScatter> scatters = countedScattersOf(optimised);
  if (scatters.empty())
    return nullptr;
  return std::make_unique<Tallies>(kernel, optimised, std::move(scatters));
}

} // namespace brcc
