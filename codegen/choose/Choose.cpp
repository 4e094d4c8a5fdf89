#include "codegen/choose/Choose.h"
#include "codegen/analysis/Affine.h"
#include "codegen/passes/Passes.h"
#include "codegen/passes/Pipeline.h"
#include "codegen/passes/lanes/Lanes.h"

#include <algorithm>
#include <bit>

namespace brcc {
namespace {

using ir::laneCount;
using ir::Role;

/// More jammed rows than this run slower.
constexpr unsigned jammedRows = 4;
/// The variables of jammed rows in lanes must fit a CPU's registers.
constexpr uint64_t mostJammedLaneBytes = 64;
/// A body up to these sizes, without loops, is cheap enough to repeat in a map and in a tree.
constexpr uint64_t largestRepeatedMap = 600, largestRepeatedOperator = 200;
constexpr uint64_t largestRepeatedInLanes = 400;
/// What OpenCL promises of local memory.
constexpr uint64_t localBytes = 32 << 10;
constexpr size_t largestGroup = 256;

const ir::Type &elementOf(const ir::Kernel &reduction) {
  return reduction.function->find(Role::Reduce)->type;
}

bool hasScatter(const ir::Kernel &kernel) {
  return std::ranges::any_of(kernel.function->parameters,
                             [](const ir::Variable *each) { return ir::isScatter(each->role); });
}

bool gathersAcrossRows(const ir::Function &kernel) {
  std::vector<IndexedAccess> accesses =
      indexedAccessesOf(kernel).value_or(std::vector<IndexedAccess>());
  return std::ranges::any_of(accesses, [](const IndexedAccess &access) {
    const std::optional<Affine> &outermost = access.indices[0];
    return access.indices.size() > 1 ||
           (!access.stream->writable && outermost && outermost->follows(1));
  });
}

/// How many adjacent elements make every stream's loads 16 bytes wide.
unsigned vectorOf(const ir::Kernel &kernel) {
  constexpr uint64_t widestLoad = 16, mostBytes = 64;
  uint64_t count = 1, largest = 1;
  for (const ir::Variable *each : kernel.function->parameters)
    if (uint64_t size = each->type.size(); each->isInput() || each->isOutput()) {
      count = std::max(count, widestLoad / std::min(size & -size, widestLoad));
      largest = std::max(largest, size);
    }
  while (count > 1 && count * largest > mostBytes)
    count /= 2;
  return count;
}

unsigned powerOfTwoWithin(uint64_t wanted, uint64_t highest) {
  return std::bit_floor(std::clamp<uint64_t>(wanted, 1, std::max<uint64_t>(highest, 1)));
}

/// Changes the optimised form of the plain schedule into the one that suits a situation.
class Scheduler {
public:
  Scheduler(const ir::Kernel &kernel, const Prospects &prospects, const Situation &situation,
            const Target &target, bool forcesLanes)
      : kernel(kernel), prospects(prospects), effects(prospects.effects), situation(situation),
        target(target), forcesLanes(forcesLanes),
        inLanes(target.prefersLanes && prospects.runsInLanes),
        schedule(plainSchedule(kernel, situation, false)) {}

  Schedule run() {
    schedule.optimised = true;
    schedule.light = !effects.loops;
    // Only the plain shape names its element, watches for loops cut short, and keeps no arrays.
    if (effects.reports || kernel.hasGroups() ||
        (target.faults.limitsTurns && mayTakeManyTurns(prospects)) ||
        (target.faults.losesPaddedStructs && effects.paddedStructs))
      return schedule;
    schedule.dense = situation.dense;
    if (situation.task == Task::Map)
      inLanes ? chunkedMap() : tiledMap();
    else if (situation.task == Task::Scan)
      scan();
    else if (situation.dense)
      situation.fold.inner == 1 ? foldRows() : foldColumns();
    return schedule;
  }

private:
  bool repeats(uint64_t largest) const { return !effects.loops && effects.size <= largest; }
  bool repeatsInLanes() const { return prospects.sizeInLanes <= largestRepeatedInLanes; }
  /// Each member keeps a total for each row, with gaps of up to a quarter, and in a scan one more.
  bool fitsLocalMemory(unsigned rows) const {
    uint64_t elements =
        largestGroup * rows * 5 / 4 + (situation.task == Task::Scan ? largestGroup : 0);
    return elements * elementOf(kernel).sizeOnDevice() <= localBytes;
  }

  void shareAmongGroup() {
    schedule.group =
        std::bit_floor(std::min({largestGroup, target.largestGroup, target.groupLimits[0]}));
    while (!fitsLocalMemory(schedule.rows))
      schedule.rows /= 2;
    // A step must shrink its input.
    if (schedule.group * schedule.vector * schedule.columns * schedule.rows == 1)
      schedule.rows = 2;
    schedule.piece = schedule.group * schedule.vector * schedule.columns * schedule.rows;
  }

  /// A tree puts so many instructions between loads that a CPU would start few of them early.
  void lookAhead(unsigned bytes) {
    constexpr uint64_t largestElement = 32;
    if (repeatsInLanes() && elementOf(kernel).size() <= largestElement)
      schedule.lookAhead = bytes;
  }

  void chunkedMap() {
    schedule.chunked = true;
    if (!prospects.gainsByLanes && !forcesLanes)
      return;
    schedule.lanes = laneCount;
    schedule.jammed = prospects.jamsInLanes && situation.extent[1] >= 2 * jammedRows;
    schedule.rows = schedule.jammed ? jammedRows : 1;
  }

  // A work-item takes several rows of one column, or columns a group apart. Either way the group's
  // loads stay adjacent; in rows, a stencil's neighbours are also loaded only once.
  void tiledMap() {
    schedule.jammed = prospects.jams;
    if (schedule.jammed)
      schedule.rows = jammedRows;
    else if (!repeats(largestRepeatedMap))
      return;
    else if (!kernel.usesPosition() && situation.dense)
      schedule.vector = vectorOf(kernel);
    else if (prospects.gathersAcrossRows)
      schedule.rows = 8;
    else
      schedule.columns = 4;
  }

  void foldRows() {
    // Many short rows do better with a work-item for each.
    if (situation.fold.outer > 64 && situation.fold.length < (inLanes ? 32 : 8))
      return;
    if (inLanes) {
      schedule.task = Task::FoldRows;
      schedule.lanes = laneCount;
      schedule.columns = repeatsInLanes() ? 8 : 1;
      schedule.piece = 32768;
      lookAhead(4096);
    } else if (fitsLocalMemory(1)) {
      uint64_t size = elementOf(kernel).size();
      schedule.task = Task::FoldRows;
      schedule.vector = vectorOf(kernel);
      // A run of about 32 bytes keeps a warp's loads within few cache lines.
      if (repeats(largestRepeatedOperator)) {
        schedule.columns = powerOfTwoWithin(32 / (schedule.vector * size), 16 / schedule.vector);
        unsigned run = schedule.columns * schedule.vector;
        schedule.rows = powerOfTwoWithin(128 / (run * size), size <= 16 ? 32 / run : 1);
      }
      shareAmongGroup();
    }
  }

  void foldColumns() {
    if (inLanes && situation.fold.inner < laneCount)
      return;
    bool onCpu = inLanes && target.isCpu;
    schedule.piece = std::min(schedule.piece, onCpu ? 256U : 64U);
    if (inLanes) {
      schedule.lanes = laneCount;
      // Long enough for the prefetcher, and short enough for the totals to stay in the cache.
      uint64_t bytes = onCpu ? 16384 : 4096;
      schedule.columns = std::max<uint64_t>(bytes / (elementOf(kernel).size() * laneCount), 1);
      schedule.rows = repeatsInLanes() ? std::min(8U, schedule.piece) : 1;
      lookAhead(512);
    } else if (repeats(largestRepeatedOperator)) {
      unsigned vector = vectorOf(kernel);
      schedule.vector = situation.fold.inner % vector == 0 ? vector : 1;
      schedule.rows = powerOfTwoWithin(128 / (schedule.vector * elementOf(kernel).size()),
                                       std::min(32 / schedule.vector, 8U));
    }
  }

  void scan() {
    if (inLanes) {
      schedule.lanes = laneCount;
      schedule.columns = repeatsInLanes() ? 4 : 1;
      schedule.piece = 16384;
      lookAhead(4096);
    } else if (fitsLocalMemory(1)) {
      const ir::Type &type = elementOf(kernel);
      if (repeats(largestRepeatedOperator)) {
        schedule.vector = vectorOf(kernel);
        schedule.rows = powerOfTwoWithin(
            std::min(64 / type.sizeOnDevice(), 128 / (schedule.vector * type.size())),
            std::min(32 / schedule.vector, 8U));
      }
      shareAmongGroup();
    }
  }

  const ir::Kernel &kernel;
  const Prospects &prospects;
  const ir::Effects &effects;
  const Situation &situation;
  const Target &target;
  bool forcesLanes, inLanes;
  Schedule schedule;
};

bool isLegalMap(const Prospects &prospects, const Situation &situation, const Schedule &s) {
  const geometry::Shape &extent = situation.extent;
  bool rowsAreAligned = extent[0] % s.vector == 0 || geometry::countOf(extent) == extent[0];
  if (s.group != 0 || (s.jammed && (s.rows == 1 || s.vector > 1 || !prospects.jams)))
    return false;
  if (!s.chunked)
    return s.lanes == 1 && (s.vector == 1 || (s.dense && rowsAreAligned));
  return s.vector * s.columns == 1 && s.jammed == (s.rows > 1) &&
         (!s.jammed || (s.lanes > 1 && prospects.jamsInLanes));
}

bool isLegalFoldOrScan(const Situation &situation, const Schedule &s) {
  unsigned tile = s.vector * s.columns * s.rows;
  if (s.chunked || s.jammed || s.piece < 2 || !std::has_single_bit(s.piece) ||
      !std::has_single_bit(s.vector * s.rows) || (s.lanes > 1 && (!s.dense || s.vector > 1)))
    return false;
  if (s.task == Task::Fold)
    return s.group == 0 && s.rows <= s.piece && (s.lanes > 1 || s.columns == 1) &&
           (s.vector == 1 || (s.dense && situation.fold.inner % s.vector == 0));
  if (situation.fold.inner != 1 || (s.task == Task::Scan && s.lanes == 1 && s.columns != 1))
    return false;
  if (s.group > 0)
    return s.dense && s.lanes == 1 && s.piece == s.group * tile;
  if (s.lanes > 1)
    return s.rows == 1 && std::has_single_bit(s.columns) && s.piece >= s.lanes * s.columns;
  return s.task == Task::Scan && tile == 1;
}

} // namespace

Schedule plainSchedule(const ir::Kernel &kernel, const Situation &situation, bool checked) {
  Schedule schedule{situation.task};
  schedule.checked = checked;
  schedule.light = !kernel.function->effects.loops;
  // Finding an element in any view takes longer than a light kernel itself, to run and to build.
  schedule.dense = situation.task == Task::Map && situation.dense && !checked;
  // A work-item keeps one element for each level of its piece's tree.
  constexpr uint64_t mostLevels = 8, mostBytes = 4096;
  if (situation.task != Task::Map)
    schedule.piece =
        1U << std::clamp<uint64_t>(mostBytes / elementOf(kernel).size(), 1, mostLevels);
  return schedule;
}

Prospects::Prospects(const ir::Kernel &kernel) {
  ir::Module scratch;
  const ir::Function &optimised = *runPipeline(scratch, kernel, {.optimised = true}).element;
  effects = optimised.effects;
  if (kernel.hasGroups())
    return;
  if (const ir::Function *inLanes = lanes::runInLanes(scratch, optimised)) {
    runsInLanes = true;
    gainsByLanes = lanes::paysOff(*inLanes);
    sizeInLanes = inLanes->effects.size;
  }
  Jammed jammed = unrollAndJam(scratch, optimised, jammedRows);
  jams = jammed.function != nullptr;
  jamsInLanes = runsInLanes && jammed.sharesLoads && !hasScatter(kernel) &&
                effects.privateBytes <= mostJammedLaneBytes &&
                lanes::runInLanes(scratch, *jammed.function);
  gathersAcrossRows = kernel.usesPosition() && brcc::gathersAcrossRows(*kernel.function);
}

Schedule fastSchedule(const ir::Kernel &kernel, const Prospects &prospects,
                      const Situation &situation, const Target &target, bool forcesLanes) {
  return Scheduler(kernel, prospects, situation, target, forcesLanes).run();
}

bool isLegal(const ir::Kernel &kernel, const Prospects &prospects, const Situation &situation,
             const Schedule &s) {
  bool hasPlainShape = !s.chunked && s.group == 0 && s.lanes * s.vector * s.columns * s.rows == 1;
  bool namesElements = s.checked || prospects.effects.reports;
  if ((s.task == Task::FoldRows ? Task::Fold : s.task) != situation.task ||
      (s.dense && !situation.dense) || (s.checked && s.optimised) ||
      ((s.jammed || s.lanes > 1) && !s.optimised) ||
      (s.lanes != 1 && (s.lanes != laneCount || !prospects.runsInLanes)) ||
      (!hasPlainShape && (namesElements || kernel.hasGroups())))
    return false;
  return s.task == Task::Map ? isLegalMap(prospects, situation, s)
                             : isLegalFoldOrScan(situation, s);
}

// A loop that is marked for unrolling counts as its turns.
bool mayTakeManyTurns(const Prospects &prospects) {
  constexpr uint64_t briefSize = 20'000;
  return prospects.effects.loops || prospects.effects.atomics || prospects.effects.size > briefSize;
}

} // namespace brcc
