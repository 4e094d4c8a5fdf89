#include "codegen/choose/Folds.h"
#include "codegen/choose/FoldChooser.h"
#include "codegen/schedule/FoldSizes.h"

#include <algorithm>
#include <bit>

namespace brcc {
namespace {

using geometry::Word;
using ir::laneCount;

bool readsInput(const Situation &situation, const Schedule &s) {
  if (s.dense)
    return true;
  if (!s.gaps || s.task == Task::Scan)
    return s.lanes * s.vector == 1;
  const Spacing &spacing = situation.spacing;
  return *s.gaps >= spacing.gaps.size() && spacing.keepsRunsOf(s.vector) &&
         spacing.hasRowsOf(s.lanes);
}

bool isLegalInBlocks(const Situation &situation, const Schedule &s) {
  std::optional<BlockFolds> folds = blockFoldsOf(situation, s);
  if (!folds || s.group > 0 || !s.optimised)
    return false;
  if (s.chunked)
    return s.vector * s.columns * s.rows == 1 && (s.lanes == 1 || s.block.width <= laneCount);
  return s.lanes == 1 && folds->across % s.columns == 0 &&
         s.columns * s.block.width % s.vector == 0;
}

bool isLegalInGroups(const Situation &situation, const Schedule &s) {
  const AxisFold &fold = situation.fold;
  if (s.lanes > 1 || s.piece != s.group * s.vector * s.columns * s.rows ||
      !std::has_single_bit(s.columns))
    return false;
  if (s.task == Task::Scan)
    return s.dense && s.columns == 1 && std::has_single_bit(s.piece);
  if (s.task == Task::FoldRows)
    return fold.inner == 1;
  // The group must hold a run of each column, and shrink it.
  Word runs = Word{s.group} * s.rows * s.vector / fold.inner;
  return fold.inner % s.vector == 0 && runs * s.columns >= 2;
}

} // namespace

std::vector<Schedule> foldSchedules(const ir::Kernel &kernel, const Prospects &prospects,
                                    const Situation &situation, const Target &target,
                                    const Schedule &base) {
  Schedule simplest = base;
  if (!situation.dense)
    simplest.gaps = situation.spacing.gaps.size();
  FoldChooser chooser(kernel, prospects, situation, target, simplest);
  bool suitsLanes = target.prefersLanes && (prospects.runsInLanes || situation.task == Task::Fold);
  std::vector<Schedule> schedules = suitsLanes ? chooser.inLanes() : chooser.inGroups();
  std::erase_if(schedules,
                [&](const Schedule &each) { return !isLegalFoldOrScan(situation, each); });
  if (schedules.empty())
    schedules.push_back(simplest);
  return schedules;
}

bool isLegalFoldOrScan(const Situation &situation, const Schedule &s) {
  const AxisFold &fold = situation.fold;
  if ((s.polls > 0 || s.backwards) && (s.task != Task::Scan || s.group == 0))
    return false;
  if (s.tuple > 1) {
    Schedule ofTuples = s;
    ofTuples.tuple = 1;
    return s.dense && fold.inner == s.tuple && (s.task == Task::FoldRows || s.chunked) &&
           isLegalFoldOrScan(inTuples(situation, s.tuple), ofTuples);
  }
  if (s.jammed || s.piece == 0 || !std::has_single_bit(s.vector) || !readsInput(situation, s))
    return false;
  if (s.task == Task::FoldBlocks)
    return isLegalInBlocks(situation, s);
  if (s.chunked || s.piece < 2 || s.block != BlockShape())
    return false;
  if (s.group > 0)
    return isLegalInGroups(situation, s);
  if (!std::has_single_bit(s.piece) || !std::has_single_bit(s.rows) ||
      (s.lanes > 1 && s.vector > 1) ||
      (s.task == Task::Fold ? fold.inner % s.vector != 0 : fold.inner != 1))
    return false;
  if (s.task == Task::Fold)
    return s.rows <= s.piece && (s.lanes > 1 || s.columns == 1);
  if (s.lanes == 1)
    return s.task == Task::Scan && s.vector * s.columns * s.rows == 1;
  if (s.task == Task::FoldRows && s.rows == laneCount)
    return s.columns == 1 && fold.length <= s.piece && !situation.isPartial;
  return s.rows == 1 && std::has_single_bit(s.columns) && s.piece >= s.lanes * s.columns;
}

// A work-item keeps one element for each level of its piece's tree.
unsigned plainPieceOf(const ir::Kernel &reduction) {
  constexpr uint64_t mostLevels = 8, mostBytes = 4096;
  uint64_t size = reduction.function->find(ir::Role::Reduce)->type.size();
  return 1U << std::clamp<uint64_t>(mostBytes / size, 1, mostLevels);
}

} // namespace brcc
