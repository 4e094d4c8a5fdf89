// The schedules of folds and scans that suit a CPU. There, a work-item needs a long run of memory,
// and few branches.
#include "codegen/choose/FoldChooser.h"

#include <algorithm>
#include <bit>

namespace brcc {
namespace {

using ir::laneCount;

constexpr uint64_t largestRepeatedInLanes = 400;
/// Less input than this does not repay the start of a work-item.
constexpr geometry::Word leastBytesOfItem = 4096;

class LaneChooser : FoldChooser {
public:
  explicit LaneChooser(const FoldChooser &chooser)
      : FoldChooser(chooser),
        hasLanes(prospects.runsInLanes && situation.spacing.hasRowsOf(laneCount)),
        isLight(prospects.sizeInLanes <= largestRepeatedInLanes) {}

  std::vector<Schedule> run() const {
    if (situation.task == Task::Scan)
      return {scan()};
    std::vector<Schedule> offered;
    if (std::optional<FoldChooser> tuples = hasLanes && isLight ? inTuples(4) : std::nullopt) {
      // Spreading three or four words over lanes costs more than leaving most lanes idle.
      constexpr Word wideTuple = 12;
      offered = tuples->inLanes();
      offered.resize(std::min<size_t>(offered.size(), 1));
      if (!offered.empty() && offered[0].rows == laneCount && fold.inner * size >= wideTuple)
        offered.insert(offered.begin(), inChunks(piecesOf(32), laneCount));
      if (!offered.empty())
        return offered;
    }
    if (std::optional<Schedule> blocks = blocksWithin(base.tuple > 1 ? laneCount : 32, laneCount)) {
      if (hasLanes && isLight)
        offered.push_back(inChunks(*blocks, laneCount));
      if (offered.empty() || !type.isScalar())
        offered.push_back(inChunks(*blocks, 1));
    } else if (fold.inner == 1) {
      offerForRows(offered);
    } else {
      offerForColumns(offered);
    }
    return offered;
  }

private:
  /// Such a vector fills a register as it is, and is costly to spread over lanes.
  bool prefersScalars() const {
    return isLarge && repeats() &&
           (!hasLanes || (type.isVector() && type.size() >= 12 && base.tuple == 1));
  }

  void offerForRows(std::vector<Schedule> &offered) const {
    constexpr Word shortestForOwnItem = 32, fewRows = 64;
    bool areShort = isLarge && fold.length * size <= leastBytesOfItem / 2;
    if (prefersScalars() && fold.length <= 32)
      offered.push_back(inChunks(piecesOf(32), 1));
    if (prefersScalars())
      offered.push_back(rowsByElements());
    if (hasLanes && isLight && areShort)
      offered.push_back(rowInEachLane());
    else if (hasLanes && (fold.outer <= fewRows || fold.length >= shortestForOwnItem))
      offered.push_back(rowsInLanes());
  }

  void offerForColumns(std::vector<Schedule> &offered) const {
    if (prefersScalars() && (fold.inner < laneCount || !hasLanes))
      offered.push_back(inChunks(piecesOf(16), 1));
    else if (hasLanes && isLight && isLarge && fold.length * fold.inner * size < leastBytesOfItem)
      offered.push_back(inChunks(piecesOf(32), laneCount));
    if (hasLanes && (isLight || fold.inner >= laneCount))
      offered.push_back(columnsInLanes());
  }

  /// A tree puts so many instructions between loads that a CPU would start few of them early.
  unsigned lookAhead(unsigned bytes) const {
    constexpr uint64_t largestElement = 32;
    return isLight && size <= largestElement ? bytes : 0;
  }

  Schedule inChunks(Schedule schedule, unsigned lanes) const {
    schedule.chunked = true;
    schedule.lanes = lanes;
    schedule.lookAhead = lanes > 1 || size * schedule.block.width >= 32 ? lookAhead(2048) : 0;
    return schedule;
  }

  Schedule rowsByElements() const {
    Schedule schedule = base;
    schedule.rows = std::min(16U, schedule.piece);
    schedule.lookAhead = lookAhead(2048);
    return schedule;
  }

  Schedule rowInEachLane() const {
    Schedule schedule = base;
    schedule.task = Task::FoldRows;
    schedule.lanes = schedule.rows = laneCount;
    schedule.piece = std::bit_ceil(leastBytesOfItem / 2 / size);
    schedule.lookAhead = lookAhead(1024);
    return schedule;
  }

  Schedule rowsInLanes() const {
    Schedule schedule = base;
    schedule.task = Task::FoldRows;
    schedule.lanes = laneCount;
    schedule.columns = isLight ? 8 : 1;
    schedule.piece = 32768;
    schedule.lookAhead = lookAhead(4096);
    return schedule;
  }

  Schedule columnsInLanes() const {
    constexpr unsigned vectorsInNarrowRow = 4;
    Schedule schedule = base;
    schedule.lanes = laneCount;
    if (isLight && fold.inner <= vectorsInNarrowRow * laneCount) {
      schedule.piece *= 16;
      schedule.columns = vectorsInNarrowRow;
    } else {
      schedule.piece = std::min(schedule.piece, target.isCpu ? 256U : 64U);
      // Long enough for the prefetcher, and short enough for the totals to stay in the cache.
      schedule.columns = std::max<Word>((target.isCpu ? 16384 : 4096) / (size * laneCount), 1);
    }
    schedule.rows = isLight ? std::min(8U, schedule.piece) : 1;
    schedule.lookAhead = lookAhead(2048);
    return schedule;
  }

  Schedule scan() const {
    Schedule schedule = base;
    schedule.lanes = laneCount;
    schedule.columns = isLight ? 4 : 1;
    schedule.piece = 16384;
    schedule.lookAhead = lookAhead(4096);
    return schedule;
  }

  /// The operator runs in lanes, and is cheap enough there to repeat in a tree.
  const bool hasLanes, isLight;
};

} // namespace

std::vector<Schedule> FoldChooser::inLanes() const { return LaneChooser(*this).run(); }

} // namespace brcc
