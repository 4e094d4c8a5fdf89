#include "codegen/schedule/FoldSizes.h"
#include "codegen/schedule/Sizes.h"

#include <algorithm>
#include <bit>

namespace brcc {

using namespace geometry;

Situation inTuples(Situation situation, unsigned tuple) {
  situation.fold.inner /= tuple;
  for (AxisFold &fold : situation.later)
    fold.inner /= tuple;
  return situation;
}

std::optional<BlockFolds> blockFoldsOf(const Situation &situation, const Schedule &schedule) {
  const auto [width, height, ragged] = schedule.block;
  const AxisFold &first = situation.fold;
  bool foldsRows = first.inner == 1 && first.length == width;
  if (situation.isPartial || (!foldsRows && (width > 1 || schedule.piece == 1)))
    return std::nullopt;
  std::vector<AxisFold> folds = situation.later;
  if (schedule.piece == 1) {
    if (height > 1)
      return std::nullopt;
    return BlockFolds{{1, 1, first.outer}, first.outer, std::move(folds)};
  }
  if (width == 1)
    folds.insert(folds.begin(), first);
  size_t taken = height > 1 ? 2 : 1;
  if (folds.size() < taken || (height > 1 && folds[0].length != height))
    return std::nullopt;
  const AxisFold &last = folds[taken - 1];
  if ((last.length > schedule.piece && !std::has_single_bit(schedule.piece)) ||
      (last.length % schedule.piece != 0 && !ragged))
    return std::nullopt;
  return BlockFolds{last, folds[0].inner, {folds.begin() + taken, folds.end()}};
}

namespace sizes {
namespace {

Word vectorsOf(const Schedule &schedule, const AxisFold &fold) {
  return divideUp(fold.inner,
                  schedule.lanes > 1 ? schedule.lanes * schedule.columns : schedule.vector);
}

/// Enough results to hide the start of a work-item. Each chunk starts on a line of the cache.
Word chunkOf(const Step &step, Word bytesOfResult) {
  constexpr Word chunkBytes = 512 << 10, fewestChunks = 16, alignment = 128;
  Word results = std::min(chunkBytes / bytesOfResult, resultsOf(step) / fewestChunks);
  return roundUp(std::max<Word>(results, 1), alignment);
}

} // namespace

Word pieceOf(const Target &target, const Schedule &schedule, const AxisFold &fold) {
  if (schedule.group > 0) {
    Word runs = schedule.group * schedule.rows / vectorsOf(schedule, fold);
    return runOf(schedule) *
           (fold.length <= runs * runOf(schedule) ? std::bit_ceil(runs) : std::bit_floor(runs));
  }
  if (schedule.task == Task::FoldRows || (fold.length < schedule.piece && fold.inner == 1))
    return schedule.piece;
  // Shorter pieces make more work-items, until there are enough to fill the device.
  Word items = fold.outer * vectorsOf(schedule, fold);
  Word enough = Word{target.computeUnits} * (target.isCpu ? 4 : 2048);
  Word piece = schedule.piece, shortest = fold.inner == 1 ? (target.isCpu ? piece : 32) : 16;
  while (piece > shortest && items * divideUp(fold.length, piece) < enough)
    piece /= 2;
  return piece;
}

Bundles::Bundles(const Step &step) {
  const Schedule &schedule = step.schedule;
  bool areWhole = step.parts == 1;
  rows = areWhole ? 1 : step.fold.outer;
  length = step.fold.length * (areWhole ? step.fold.outer : 1);
  piece = areWhole ? step.fold.length : step.piece;
  parts = divideUp(length, piece);
  runs = divideUp(piece, runOf(schedule));
  vectors = vectorsOf(schedule, step.fold);
  pieces = schedule.group * schedule.rows / (runs * vectors);
  inRow = divideUp(parts, pieces);
}

double filledShareOf(const Schedule &schedule, const AxisFold &fold) {
  Word room = Word{schedule.group} * schedule.rows;
  if (vectorsOf(schedule, fold) > room)
    return 0;
  Step step{.schedule = schedule, .fold = fold, .piece = pieceOf({}, schedule, fold)};
  step.parts = divideUp(fold.length, step.piece);
  Bundles bundles(step);
  Word runs = fold.outer * divideUp(fold.length, runOf(schedule)) * bundles.vectors;
  return static_cast<double>(runs) / static_cast<double>(bundles.rows * bundles.inRow * room);
}

unsigned boardWordsOf(const ir::Type &type) {
  unsigned words = 0;
  for (ir::ScalarAt member : ir::scalarsOf(type))
    words += divideUp(ir::sizeOf(member.scalar), 2);
  return words;
}

void setFoldRange(Step &step, const Target &target, Word elementBytes) {
  const Schedule &schedule = step.schedule;
  bool inBlocks = schedule.task == Task::FoldBlocks;
  if (schedule.group > 0) {
    Bundles bundles(step);
    step.range = {{bundles.rows * bundles.inRow * schedule.group, 1, 1}, {schedule.group, 1, 1}};
  } else if (schedule.chunked || (schedule.task == Task::FoldRows && schedule.rows > 1)) {
    step.chunkColumns =
        chunkOf(step, elementBytes * schedule.block.width * schedule.block.height * step.piece);
    step.range = {{divideUp(resultsOf(step), step.chunkColumns), 1, 1}, {1, 1, 1}};
  } else {
    Size3 items{inBlocks ? divideUp(resultsOf(step), Word{schedule.columns} * schedule.rows)
                         : step.fold.outer * step.parts * vectorsOf(schedule, step.fold),
                1, 1};
    step.range = schedule.lanes > 1 ? Range{items, {1, 1, 1}} : freeRange(target, schedule, items);
  }
}

} // namespace sizes
} // namespace brcc
