// The schedules of folds and scans that suit a GPU. There, a load costs a cycle for each line of
// the cache that a warp touches, and a work-item must have many bytes in flight.
#include "codegen/choose/FoldChooser.h"
#include "codegen/choose/Maps.h"
#include "codegen/schedule/FoldSizes.h"
#include "ir/Fusion.h"

#include <algorithm>
#include <bit>

namespace brcc {
namespace {

using geometry::Word;

/// What OpenCL promises of local memory.
constexpr Word localBytes = 32 << 10;
constexpr size_t largestGroup = 256;
constexpr Word wordBytes = 4, widestLoad = 16, lineBytes = 128;
/// Of a work-item that folds columns by itself.
constexpr unsigned longestPiece = 64;
/// What a work-item's registers hold of its input.
constexpr Word mostBytesHeld = 256;

unsigned powerOfTwoWithin(Word wanted, Word highest) {
  return std::bit_floor(std::clamp<Word>(wanted, 1, std::max<Word>(highest, 1)));
}

Word lowestBitOf(Word value) { return value & -value; }

class GroupChooser : FoldChooser {
public:
  explicit GroupChooser(const FoldChooser &chooser) : FoldChooser(chooser) {}

  std::vector<Schedule> run() {
    if (situation.task == Task::Scan)
      scan();
    else if (fold.inner == 1)
      foldRows();
    else
      foldColumns();
    return std::move(offered);
  }

private:
  void offer(const std::optional<Schedule> &schedule) {
    if (schedule)
      offered.push_back(*schedule);
  }

  void foldRows() {
    constexpr Word longestSurelyInBlocks = 8;
    offer(blocksInTiles());
    if (offered.empty() || fold.length > longestSurelyInBlocks) {
      offer(widenedRowsInGroups());
      offer(rowsInGroups());
    }
  }

  void foldColumns() {
    offer(blocksInTiles());
    if (!offered.empty())
      return;
    if (std::optional<FoldChooser> tuples = inTuples(8))
      if (GroupChooser chooser(*tuples); chooser.vectorAlongRows() > 1)
        return offer(chooser.rowsInGroups());
    Word rowBytes = fold.inner * size;
    bool isNarrow = rowBytes <= lineBytes / 2;
    // A tree in a loop costs more than the operator itself, for each of many small scalars. Rows
    // that straddle lines need more loads in flight than such a loop has.
    bool straddles = size == wordBytes && rowBytes > lineBytes && rowBytes % lineBytes != 0;
    if (isLarge && repeats() && !isNarrow && fold.length >= longestPiece &&
        (hasSmallScalars() || straddles))
      offer(columnsInPieces());
    if (isNarrow || (isLarge && rowBytes < 4 * lineBytes))
      offer(columnsInGroups());
    if (!isNarrow || offered.empty())
      offer(columnsAlone());
  }

  bool hasSmallScalars() const {
    return size < wordBytes * ir::scalarsOf(type).size() * base.tuple;
  }

  /// The elements in the widest load, if all loads start at multiples of `count` elements.
  unsigned vectorWithin(Word count) const {
    unsigned vector = std::max<Word>(vectorOf(kernel) / lowestBitOf(base.tuple), 1);
    while (count % vector != 0 || !situation.spacing.keepsRunsOf(vector))
      vector /= 2;
    return vector;
  }

  /// If rows are not aligned after all, a group loads single elements. A small fold can afford
  /// that.
  unsigned vectorAlongRows() const {
    return vectorWithin(fold.outer == 1 || !isLarge ? 0 : fold.length);
  }

  std::optional<Schedule> blocksInTiles() const {
    constexpr Word bytesInFlight = 64, mostInBlock = 64;
    std::optional<Schedule> schedule =
        blocksWithin(std::min(mostBytesHeld / size, mostInBlock), size < wordBytes ? 24 : 16);
    if (!schedule)
      return std::nullopt;
    Word width = schedule->block.width, across = blockFoldsOf(situation, *schedule).value().across,
         blockBytes = width * schedule->block.height * schedule->piece * size;
    // A run of adjacent blocks fills whole vectors.
    unsigned columns = powerOfTwoWithin(vectorWithin(across * width) / lowestBitOf(width),
                                        mostBytesHeld / blockBytes);
    schedule->columns = columns;
    schedule->vector = vectorWithin(columns * width);
    schedule->rows =
        powerOfTwoWithin(bytesInFlight / (columns * blockBytes), size < wordBytes ? 8 : 4);

    // The loads of a warp touch as many lines as fit between the runs of two work-items.
    bool isNarrow = across * width * size < lineBytes / 2;
    Word apart = columns * (isNarrow ? blockBytes : width * size);
    Word lines = apart / std::min(lowestBitOf(schedule->vector * size), widestLoad);
    // A group does better beyond these, and sooner if it needs no other step and no narrow loads.
    Word mostLines = size < wordBytes ? 24 : width > 1 && schedule->piece > 1 ? 10 : 8;
    if (lines > mostLines || (width > 8 && width * size >= lineBytes))
      return std::nullopt;
    return schedule;
  }

  Schedule columnsInPieces() const {
    unsigned vector = powerOfTwoWithin(wordBytes / size, vectorWithin(fold.inner));
    Schedule schedule = piecesOf(powerOfTwoWithin(mostBytesHeld / (vector * size), longestPiece));
    schedule.columns = schedule.vector = vector;
    return schedule;
  }

  Schedule columnsAlone() const {
    Schedule schedule = base;
    schedule.piece = std::min(schedule.piece, longestPiece);
    if (repeats()) {
      schedule.vector = vectorWithin(fold.inner);
      schedule.rows = powerOfTwoWithin(128 / (schedule.vector * size), 8);
    }
    return schedule;
  }

  std::optional<Schedule> rowsInGroups() const {
    Schedule schedule = base;
    schedule.task = Task::FoldRows;
    schedule.vector = vectorAlongRows();
    if (repeats()) {
      // A run of about 32 bytes, in a few loads, keeps a warp's loads within few lines.
      schedule.columns = powerOfTwoWithin(32 / (schedule.vector * size), size < wordBytes ? 8 : 4);
      schedule.rows = runsOf(schedule, size < wordBytes ? 32 : 16);
    }
    return sharedAmongGroup(schedule);
  }

  /// Where maps compute wide elements from narrow ones, the narrow ones size the loads.
  std::optional<Schedule> widenedRowsInGroups() const {
    constexpr Word runBytes = 32, mostElements = 64, fullGroups = 4096;
    if (!kernel.fusion || !isLarge || !repeats() || fold.length < fullGroups)
      return std::nullopt;
    Word loaded = 0;
    for (const ir::Fusion::Value &value : kernel.fusion->values)
      if (value.loaded != ir::Fusion::none)
        loaded = std::max<Word>(loaded, value.model->type.size());
    if (loaded == 0 || loaded >= size)
      return std::nullopt;
    Schedule schedule = base;
    schedule.task = Task::FoldRows;
    schedule.vector = powerOfTwoWithin(widestLoad / loaded, mostBytesHeld / size);
    while (fold.outer > 1 && fold.length % schedule.vector != 0)
      schedule.vector /= 2;
    schedule.columns = powerOfTwoWithin(runBytes / (schedule.vector * loaded), 4);
    schedule.rows = powerOfTwoWithin(mostElements / (schedule.vector * schedule.columns), 4);
    return sharedAmongGroup(schedule);
  }

  std::optional<Schedule> columnsInGroups() const {
    Schedule schedule = base;
    if (repeats()) {
      schedule.vector = std::min(vectorWithin(fold.inner), 4U);
      schedule.columns = size < wordBytes ? 8 : 4;
      schedule.rows = runsOf(schedule, 32);
    }
    return sharedAmongGroup(schedule);
  }

  /// About 128 bytes for each member.
  unsigned runsOf(const Schedule &schedule, unsigned mostLoads) const {
    return powerOfTwoWithin(128 / (size * schedule.columns * schedule.vector),
                            type.size() > widestLoad ? 1 : mostLoads / schedule.columns);
  }

  /// A member's run costs as much whether or not a piece fills it, so fewer runs may do better.
  unsigned runsThatFit(Schedule schedule) const {
    constexpr double enough = 0.8;
    unsigned most = schedule.rows, best = most;
    double bestShare = 0;
    for (; schedule.rows > most / 2 && bestShare < enough; --schedule.rows)
      if (double share = sizes::filledShareOf(schedule, fold); share > bestShare) {
        best = schedule.rows;
        bestShare = share;
      }
    return best;
  }

  /// Each member keeps a total for each run, with gaps of up to a quarter. A scan keeps a tree too,
  /// and in one pass less than another.
  bool fitsLocalMemory(const Schedule &schedule) const {
    Word totals =
             Word{schedule.rows} * (schedule.task == Task::Fold ? schedule.vector : base.tuple),
         trees = schedule.task != Task::Scan ? 0
                 : schedule.polls > 0        ? 2
                                             : 1;
    return (largestGroup * totals * 5 / 4 + largestGroup * trees) * type.sizeOnDevice() <=
           localBytes;
  }

  std::optional<Schedule> sharedAmongGroup(Schedule schedule) const {
    schedule.group =
        std::bit_floor(std::min({largestGroup, target.largestGroup, target.groupLimits[0]}));
    while (!fitsLocalMemory(schedule) && schedule.rows > 1)
      schedule.rows /= 2;
    if (!fitsLocalMemory(schedule))
      return std::nullopt;
    // A step must shrink its input.
    if (schedule.group * schedule.vector * schedule.columns * schedule.rows == 1)
      schedule.rows = 2;
    else if (situation.task == Task::Fold && isLarge)
      schedule.rows = runsThatFit(schedule);
    schedule.piece = schedule.group * schedule.vector * schedule.columns * schedule.rows;
    return schedule;
  }

  /// A CPU's groups seldom run at once. Mesa 22 gets the form wrong, so other drivers may too.
  bool takesOnePass() const { return !target.isCpu && target.isTested; }

  void scan() {
    // A short input has too few large pieces. Wide totals take long to hand on, and small scalars
    // keep a group too busy to gain.
    constexpr Word shortestInOnePass = 8 << 20, widestInOnePass = 8;
    Schedule schedule = base;
    if (repeats())
      schedule.vector = vectorOf(kernel);
    if (takesOnePass() && repeats() && size <= widestInOnePass && !hasSmallScalars() &&
        fold.length * size >= shortestInOnePass) {
      Schedule onePass = schedule;
      // The fewer the pieces, the fewer the groups that look at one total.
      onePass.rows = std::bit_floor(mostBytesHeld / (schedule.vector * size));
      onePass.polls = 64;
      offer(sharedAmongGroup(onePass));
    }
    if (repeats())
      schedule.rows =
          powerOfTwoWithin(std::min<Word>(64 / type.sizeOnDevice(), 128 / (schedule.vector * size)),
                           std::min(32 / schedule.vector, 8U));
    // The last pieces that were totalled are still in the cache.
    schedule.backwards = true;
    offer(sharedAmongGroup(schedule));
    // With scalars of two words, one pass is measured to be a little slower.
    if (type.isScalar() && size > wordBytes)
      std::ranges::reverse(offered);
  }

  std::vector<Schedule> offered;
};

} // namespace

std::vector<Schedule> FoldChooser::inGroups() const { return GroupChooser(*this).run(); }

} // namespace brcc
