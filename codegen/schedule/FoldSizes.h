// How a step of a fold divides its work. As in Sizes.h, all this may change without a new build.
#pragma once

#include "codegen/schedule/Plan.h"

namespace brcc {

/// The same folds, with so many adjacent columns as one element.
Situation inTuples(Situation situation, unsigned tuple);

/// What a step of Task::FoldBlocks makes of a situation's folds.
struct BlockFolds {
  /// The one that it cuts into pieces.
  AxisFold last;
  /// The blocks that lie side by side.
  geometry::Word across;
  /// Those that it does not start.
  std::vector<AxisFold> later;
};

/// Nothing if the schedule's blocks are not the situation's.
std::optional<BlockFolds> blockFoldsOf(const Situation &situation, const Schedule &schedule);

namespace sizes {

/// The longest piece that suits a schedule other than FoldBlocks: a power of two from 2 up.
geometry::Word pieceOf(const Target &target, const Schedule &schedule, const AxisFold &fold);

inline geometry::Word resultsOf(const Step &step) {
  return step.fold.outer * step.parts * step.fold.inner;
}

/// The elements along the folded axis that a member of a group folds by itself.
inline unsigned runOf(const Schedule &schedule) {
  return schedule.columns * (schedule.task == Task::FoldRows ? schedule.vector : 1);
}

/// A group folds a bundle of adjacent pieces. Whole rows count as the pieces of one long row.
struct Bundles {
  explicit Bundles(const Step &step);

  /// The rows, and the elements in each.
  geometry::Word rows, length;
  /// The pieces in a row, and the elements in each.
  geometry::Word parts, piece;
  /// A piece has so many runs in each of so many vectors of columns.
  geometry::Word runs, vectors;
  /// The pieces in a bundle, and the bundles in a row.
  geometry::Word pieces, inRow;
};

/// The share of its groups' runs that a fold fills, or 0 if a group cannot hold its columns.
double filledShareOf(const Schedule &schedule, const AxisFold &fold);

/// The board of a scan in one pass has room for so many totals for each piece.
constexpr unsigned boardPlaces = 2;
/// A word of the board holds 16 bits of one scalar.
unsigned boardWordsOf(const ir::Type &type);

/// Sets the range, and the length of a chunk.
void setFoldRange(Step &step, const Target &target, geometry::Word elementBytes);

} // namespace sizes
} // namespace brcc
