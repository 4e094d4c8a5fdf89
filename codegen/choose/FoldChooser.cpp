#include "codegen/choose/FoldChooser.h"
#include "codegen/schedule/FoldSizes.h"

#include <algorithm>
#include <bit>

namespace brcc {
namespace {

constexpr uint64_t largestRepeatedOperator = 200;
constexpr geometry::Word fewestInLargeFold = 1 << 15;

} // namespace

FoldChooser::FoldChooser(const ir::Kernel &kernel, const Prospects &prospects, Situation given,
                         const Target &target, const Schedule &plain)
    : kernel(kernel), prospects(prospects), situation(std::move(given)), fold(situation.fold),
      target(target), type(kernel.function->find(ir::Role::Reduce)->type),
      size(type.size() * plain.tuple),
      isLarge(fold.outer * fold.length * fold.inner >= fewestInLargeFold), base(plain) {}

bool FoldChooser::repeats() const {
  return !prospects.effects.loops && prospects.effects.size <= largestRepeatedOperator;
}

std::optional<FoldChooser> FoldChooser::inTuples(Word mostColumns) const {
  constexpr Word mostScalars = 8, mostBytes = 32;
  if (!situation.dense || !repeats() || fold.inner == 1 || fold.inner > mostColumns ||
      fold.inner * size > mostBytes || fold.inner * ir::scalarsOf(type).size() > mostScalars)
    return std::nullopt;
  Schedule schedule = base;
  schedule.tuple = fold.inner;
  return FoldChooser(kernel, prospects, brcc::inTuples(situation, schedule.tuple), target,
                     schedule);
}

std::optional<Schedule> FoldChooser::blocksWithin(Word most, Word widest) const {
  constexpr Word longestSide = 16;
  if (!isLarge || !repeats() || situation.isPartial ||
      fold.length > std::min(most, fold.inner == 1 ? widest : longestSide))
    return std::nullopt;
  Schedule schedule = base;
  schedule.task = Task::FoldBlocks;
  std::vector<AxisFold> folds = situation.later;
  if (fold.inner == 1)
    schedule.block.width = fold.length;
  else
    folds.insert(folds.begin(), fold);
  Word room = most / schedule.block.width;
  if (folds.size() > 1 && folds[0].length <= std::min(room / 2, longestSide)) {
    schedule.block.height = folds[0].length;
    folds.erase(folds.begin());
  }
  room = std::min(room / schedule.block.height, longestSide);
  Word length = folds.empty() ? 1 : folds[0].length;
  schedule.piece = length <= room ? length : std::bit_floor(room);
  schedule.block.ragged = length % schedule.piece != 0;
  return schedule;
}

Schedule FoldChooser::piecesOf(unsigned length) const {
  Schedule schedule = base;
  schedule.task = Task::FoldBlocks;
  schedule.piece = length;
  schedule.block.ragged = true;
  return schedule;
}

} // namespace brcc
