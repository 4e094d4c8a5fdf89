#include "codegen/analysis/Affine.h"
#include "codegen/choose/Family.h"
#include "codegen/passes/Straighten.h"
#include "codegen/passes/lanes/Lanes.h"
#include "ir/Analysis.h"
#include "ir/Walk.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <mutex>

namespace brcc {
namespace {

using namespace geometry;

/// Operations: of one element's unrolled loop, and of a whole block.
constexpr unsigned unrolledOperations = 320, largestBlock = 5000;
/// Flattening a block for lanes takes at most two statements for each of its scalars.
constexpr uint64_t mostScalarsInLanes = 9000;
/// Of the arrays and streams of a block, for each lane.
constexpr uint64_t mostBlockBytes = 1024;
/// The values that one member of a group stages, in code that is written out for each.
constexpr uint64_t mostStaged = 128;
/// Drivers keep a little local memory for themselves.
constexpr uint64_t spareBytes = 256;
/// What stays in a CPU's second cache, beside the streams that pass through it.
constexpr uint64_t cachedBytes = 128 << 10;
constexpr size_t studiesKept = 8;
/// A kernel whose bounds change at each launch is not studied for ever in vain.
constexpr unsigned mostVainStudies = 4;

/// What straightening makes of the kernel, for some values of its bounds.
struct Study {
  Study(const ir::Function &kernel, const ir::Function &optimised, const Neighbourhood &way) {
    try {
      straight = straighten(arena, kernel, way.bounds, way.unrolled);
    } catch (const Crooked &crooked) {
      obstacle = {crooked.where, crooked.reason};
      return;
    }
    for (const Patch &patch : patches())
      for (unsigned axis = 0; axis < 3; ++axis)
        if (patch.follows[axis])
          span[axis] = std::max<size_t>(span[axis], patch.spanAlong(axis));
    runsInLanes = reuses() && lanes::runInLanes(arena, optimised);
    ir::forEachStmt(straight.body, [&](const ir::Stmt &stmt) {
      if (stmt.variable && stmt.variable->type.isArray())
        ownBytes += stmt.variable->type.size();
      size += stmt.operands.empty() ? 0 : std::max<uint64_t>(operationsOf(stmt.operands.back()), 1);
    });
    for (const ir::Variable *each : straight.parameters)
      if (each->isInput() || each->isOutput()) {
        streamBytes += each->type.size();
        outputBytes += each->isOutput() ? 4 * scalarsOf(each->type).size() : 0;
      }
    ir::forEachExpr(straight.body, [&](const ir::Expr &expr) {
      uint64_t own = expr.type.isArray() || expr.type.isVoid() ? 1 : scalarsOf(expr.type).size();
      scalars += own + (expr.callee ? 4 * expr.callee->effects.size : 0);
    });
  }

  const std::vector<Patch> &patches() const { return straight.patches.all; }
  bool reuses() const { return span != Size3{}; }

  ir::Module arena;
  Straight straight;
  std::optional<Obstacle> obstacle;
  /// The greatest of any patch.
  Size3 span{};
  bool runsInLanes = false;
  /// The size of one element's code, and of its data.
  uint64_t size = 0, scalars = 0, ownBytes = 0, streamBytes = 0;
  /// Of the outputs, with each scalar as a word.
  uint64_t outputBytes = 0;
};

size_t countOf(const Size3 &size) { return size[0] * size[1] * size[2]; }

PatchLayout layoutOf(const Patch &patch, const Neighbourhood &way, unsigned lanes) {
  return {patch, way.tile(lanes), static_cast<unsigned>(way.block[0]), lanes};
}

uint64_t localBytesOf(const Study &study, const Neighbourhood &way, unsigned lanes) {
  uint64_t bytes = 0;
  for (const Patch &patch : study.patches())
    bytes +=
        ir::roundUp(layoutOf(patch, way, lanes).count(), 16) * patch.gather->type.sizeOnDevice();
  return bytes;
}

bool blockFits(const Study &study, const Neighbourhood &way, unsigned lanes) {
  uint64_t elements = countOf(way.block);
  return elements * (study.ownBytes + study.streamBytes) <= mostBlockBytes &&
         (lanes == 1 || elements * (study.scalars + 2 * study.streamBytes) <= mostScalarsInLanes);
}

bool stagesFew(const Study &study, const Neighbourhood &way, unsigned lanes) {
  uint64_t values = 0;
  for (const Patch &patch : study.patches())
    values += layoutOf(patch, way, lanes).count();
  return lanes > 1 || values <= mostStaged * countOf(way.blocks);
}

/// Times for one element, counted in operations.
class Estimate {
public:
  Estimate(const Study &study, const Shape &extent, const Target &target, bool inLanes,
           bool isLight)
      : study(study), extent(extent), target(target), inLanes(inLanes) {
    auto bytes = static_cast<double>(study.streamBytes);
    for (const Patch &patch : study.patches())
      bytes += patch.follows[0] ? static_cast<double>(patch.gather->type.size()) : 0;
    memory = bytes * (inLanes ? 2 : 10);
    // Without a loop, lanes guess that they need no clamps, unless the index is a float.
    gatherRead = !inLanes ? 6 : study.straight.formulas.usesFloats ? 16 : isLight ? 2 : 4;
    own = study.straight.operations + gatherRead * study.straight.otherReads;
  }

  double unshared() const {
    double work = own;
    for (const Patch &patch : study.patches())
      work += patch.reads * (inLanes && !patch.follows[0] ? 1 : gatherRead + indexingOf(patch));
    return overlapped(memory, work, inLanes ? 0 : 0.5);
  }

  double shared(const Neighbourhood &way) const {
    constexpr double stagedValue = 6;
    unsigned lanes = inLanes ? ir::laneCount : 1;
    Size3 tile = way.tile(lanes);
    double work = own, traffic = memory;
    for (const Patch &patch : study.patches()) {
      // The vectors of a row share only what is the same in all lanes.
      size_t sharers = 1;
      for (unsigned axis = inLanes && patch.follows[0]; axis < 3; ++axis)
        sharers *= patch.follows[axis]
                       ? std::min<size_t>(way.block[axis], patch.spanAlong(axis) + 1)
                       : way.block[axis];
      work += patch.reads / static_cast<double>(sharers) * (inLanes ? 1 : 2) +
              stagedValue * ratio(countOf(layoutOf(patch, way, lanes).extent), countOf(tile));
    }
    Word groups = extent[3];
    for (unsigned axis = 0; axis < 3; ++axis) {
      Word step = inLanes ? way.block[axis] * (axis == 0 ? lanes : 1) : tile[axis];
      work *= ratio(roundUp(extent[axis], step), extent[axis]);
      groups *= divideUp(extent[axis], tile[axis]);
    }
    // In lanes, several rows do not bypass the cache. In a group, runs may be misaligned.
    if (inLanes ? way.block[1] > 1 : extent[1] > 1 && extent[0] % way.block[0] != 0)
      traffic *= 1.5;
    return overlapped(traffic, work, inLanes ? 0.5 : 0.25) *
           std::max(1.0, ratio(target.computeUnits, groups));
  }

private:
  static double ratio(Word a, Word b) { return static_cast<double>(a) / static_cast<double>(b); }

  /// `exposed` is the share of the shorter that the longer does not hide.
  static double overlapped(double a, double b, double exposed) {
    return std::max(a, b) + std::min(a, b) * exposed;
  }

  /// What the kernel's own clamps and wraps cost.
  static double indexingOf(const Patch &patch) {
    double operations = 0;
    for (const ir::Expr &index : patch.indices)
      operations += static_cast<double>(operationsOf(index)) - 1;
    return operations;
  }

  const Study &study;
  const Shape &extent;
  const Target &target;
  bool inLanes;
  double memory, gatherRead, own;
};

/// Shapes the blocks and tiles for one launch.
class Shaper {
public:
  Shaper(const Study &study, const Neighbourhood &start, const Shape &extent, const Target &target)
      : study(study), start(start), extent(extent), target(target) {}

  std::vector<Neighbourhood> forGroups() const {
    uint64_t widest = 1;
    for (const Patch &patch : study.patches())
      widest = std::max(widest, patch.isTable() ? 1 : patch.gather->type.sizeOnDevice());
    size_t columns = std::bit_floor(std::clamp<size_t>(16 / widest, 1, 4));
    if (extent[1] * extent[2] == 1)
      return {inGroup({2 * columns, 1, 1}, 256), inGroup({columns, 1, 1}, 256)};
    if (study.span[2] > 0)
      return {inGroup({columns, 1, 4}, 256), inGroup({1, 2, 8}, 256)};
    return {inGroup({columns, 4, 1}, 128), inGroup({columns, 2, 1}, 256), inGroup({1, 8, 1}, 256)};
  }

  std::vector<Neighbourhood> forLanes() const {
    // The results of a block should stay in registers.
    size_t vectors =
        std::bit_floor(std::clamp<size_t>(16 / std::max<uint64_t>(study.outputBytes, 4), 1, 4));
    if (study.span[1] == 0 || extent[1] < vectors)
      return {inLanes({vectors, 1, 1})};
    return {inLanes({1, vectors, 1}), inLanes({vectors, 1, 1})};
  }

private:
  Neighbourhood withBlock(const Size3 &block, unsigned lanes) const {
    Neighbourhood way = start;
    for (unsigned axis = 0; axis < 3; ++axis)
      way.block[axis] = std::min<size_t>(
          block[axis], std::bit_ceil(divideUp(extent[axis], axis == 0 ? lanes : 1)));
    // A GPU needs many work-items more than it needs large blocks.
    Word most = std::min(largestBlock / std::max<Word>(study.size, 1),
                         lanes > 1 ? Word{largestBlock}
                                   : geometry::countOf(extent) / (Word{256} * target.computeUnits));
    while (countOf(way.block) > 1 && (countOf(way.block) > most || !blockFits(study, way, lanes)))
      *std::max_element(way.block.rbegin(), way.block.rend()) /= 2;
    return way;
  }

  Neighbourhood inGroup(const Size3 &block, size_t members) const {
    Neighbourhood way = withBlock(block, 1);
    constexpr size_t warp = 32;
    size_t room = std::bit_floor(std::min(members, target.largestGroup));
    for (unsigned axis = 0; axis < 3; ++axis) {
      size_t wanted = axis == 0 && extent[1] * extent[2] > 1 ? warp : room;
      way.blocks[axis] = std::min<size_t>({wanted, room, std::bit_floor(target.groupLimits[axis]),
                                           std::bit_ceil(divideUp(extent[axis], way.block[axis]))});
      room /= way.blocks[axis];
    }
    while (localBytesOf(study, way, 1) + spareBytes > target.localBytes && countOf(way.block) > 1)
      *std::max_element(way.block.begin(), way.block.end()) /= 2;
    return way;
  }

  Neighbourhood inLanes(const Size3 &block) const {
    Neighbourhood way = withBlock(block, ir::laneCount);
    Size3 tile = extent[1] == 1      ? Size3{8192, 1, 1}
                 : study.span[2] > 0 ? Size3{512, 16, 8}
                                     : Size3{512, 32, 1};
    for (unsigned axis = 0; axis < 3; ++axis)
      way.blocks[axis] = divideUp(std::min<size_t>(tile[axis], std::bit_ceil(extent[axis])),
                                  way.block[axis] * (axis == 0 ? ir::laneCount : 1));
    while (localBytesOf(study, way, ir::laneCount) + spareBytes >
               std::min(target.localBytes, cachedBytes) &&
           countOf(way.blocks) > 1)
      *std::ranges::max_element(way.blocks) /= 2;
    return way;
  }

  const Study &study;
  const Neighbourhood &start;
  const Shape &extent;
  const Target &target;
};

/// Where the kernel reads a gather at its position plus a counter.
std::optional<ir::Range> findSlidingRead(const ir::Function &kernel) {
  auto slides = [](const std::optional<Affine> &index) {
    auto isPosition = [](const Affine::Term &term) {
      return term.symbol->role == ir::Role::Instance;
    };
    auto isStep = [&](const Affine::Term &term) { return term.factor.op == ir::Op::Literal; };
    return index && std::ranges::all_of(index->terms, isStep) &&
           std::ranges::any_of(index->terms, isPosition) &&
           !std::ranges::all_of(index->terms, isPosition);
  };
  for (const IndexedAccess &access :
       indexedAccessesOf(kernel).value_or(std::vector<IndexedAccess>()))
    if (!access.stream->writable && std::ranges::any_of(access.indices, slides))
      return access.range;
  return {};
}

class Neighbourhoods : public Family {
public:
  Neighbourhoods(const ir::Kernel &kernel, const ir::Function &optimised)
      : kernel(*kernel.function), optimised(optimised),
        slidingRead(findSlidingRead(*kernel.function)) {}

  Offer offer(const Situation &situation, const Target &target,
              const Schedule &base) const override {
    Neighbourhood start{.unrolled = unrolledOperations, .bounds = situation.work->loopBounds};
    if (!everReused && studied >= mostVainStudies)
      return {};
    if (std::optional<Obstacle> obstacle = obstacleTo(start, *situation.work))
      return {{}, slidingRead ? obstacle : std::nullopt};

    std::shared_ptr<const Study> study = studyOf(start);
    bool inLanes = target.prefersLanes && study->runsInLanes;
    if (target.isCpu && !inLanes)
      return {};
    Shaper shaper(*study, start, situation.extent, target);
    Estimate estimate(*study, situation.extent, target, inLanes, base.light);
    Schedule schedule = base;
    schedule.lanes = inLanes ? ir::laneCount : 1;
    Offer offer;
    for (const Neighbourhood &way : inLanes ? shaper.forLanes() : shaper.forGroups()) {
      schedule.sharing = way;
      schedule.group = countOf(way.group(schedule.lanes));
      if (blockFits(*study, way, schedule.lanes) && stagesFew(*study, way, schedule.lanes) &&
          localBytesOf(*study, way, schedule.lanes) + spareBytes <= target.localBytes &&
          std::ranges::count(offer.candidates, schedule, &Candidate::schedule) == 0)
        offer.candidates.push_back({schedule, estimate.shared(way) / estimate.unshared()});
    }
    if (offer.candidates.empty() && slidingRead)
      offer.obstacle = {*slidingRead, "the neighbourhood is too large to keep"};
    return offer;
  }

  bool isLegal(const Situation &situation, const Schedule &s) const override {
    const auto *way = std::get_if<Neighbourhood>(&s.sharing);
    return way && !s.chunked && !s.jammed && s.group == countOf(way->group(s.lanes)) &&
           s.vector * s.columns * s.rows == 1 && way->bounds == situation.work->loopBounds &&
           std::has_single_bit(way->block[0]) && !obstacleTo(*way, *situation.work) &&
           blockFits(*studyOf(*way), *way, s.lanes) && stagesFew(*studyOf(*way), *way, s.lanes);
  }

private:
  std::shared_ptr<const Study> studyOf(const Neighbourhood &way) const {
    const std::lock_guard lock(mutex);
    auto key = std::pair(way.unrolled, way.bounds);
    if (!studies.contains(key) && studies.size() == studiesKept)
      studies.clear();
    std::shared_ptr<const Study> &study = studies[key];
    if (!study) {
      study = std::make_shared<Study>(kernel, optimised, way);
      ++studied;
      everReused = everReused || study->reuses();
    }
    return study;
  }

  std::optional<Obstacle> obstacleTo(const Neighbourhood &way, const Work &work) const {
    for (const ir::Variable *each : kernel.parameters) {
      if (each->isIndexed() && each->writable)
        return Obstacle{each->range, "it has a scatter or a vout"};
      if (each->role == ir::Role::IndexOf && each->source && each->source->isInput() &&
          work.views[kernel.numberOf(each->source)].extent != work.domain.shape)
        return Obstacle{each->source->range, "it takes the indexof a resized input"};
    }
    std::shared_ptr<const Study> study = studyOf(way);
    if (study->obstacle)
      return study->obstacle;
    ir::Range where = slidingRead.value_or(kernel.range);
    if (!study->reuses())
      return Obstacle{where, "the index is not the position plus a known offset"};
    // A tile reaches past the launch's edge.
    constexpr Word slack = 1 << 16;
    Word limit = study->straight.formulas.usesFloats ? Formulas::floatPositionLimit
                                                     : Formulas::positionLimit;
    if (std::ranges::max(work.domain.shape) + slack > limit)
      return Obstacle{where, "the positions are too large"};
    return {};
  }

  const ir::Function &kernel, &optimised;
  const std::optional<ir::Range> slidingRead;
  mutable std::atomic<unsigned> studied = 0;
  mutable std::atomic<bool> everReused = false;
  mutable std::mutex mutex;
  mutable std::map<std::pair<unsigned, std::map<unsigned, int64_t>>, std::shared_ptr<const Study>>
      studies;
};

} // namespace

std::unique_ptr<Family> neighbourhoodFamily(const ir::Kernel &kernel,
                                            const ir::Function &optimised) {
  constexpr uint64_t largestKernel = 8000, deepestExpression = 200;
  bool isDeep = false;
  ir::forEachExpr(optimised.body,
                  [&](const ir::Expr &expr) { isDeep |= expr.depth > deepestExpression; });
  if (isDeep || !kernel.usesPosition() || !optimised.find(ir::Role::Gather) ||
      kernel.function->effects.size > largestKernel)
    return nullptr;
  return std::make_unique<Neighbourhoods>(kernel, optimised);
}

} // namespace brcc
