// What the choices of folds and scans on GPUs and on CPUs have in common.
#pragma once

#include "codegen/choose/Choose.h"

namespace brcc {

class FoldChooser {
public:
  FoldChooser(const ir::Kernel &kernel, const Prospects &prospects, Situation given,
              const Target &target, const Schedule &plain);

  // Each gives its best guess first. Some may not be legal, and there may be none.
  std::vector<Schedule> inGroups() const;
  std::vector<Schedule> inLanes() const;

protected:
  using Word = geometry::Word;

  /// Whether the operator is cheap enough to repeat in a tree.
  bool repeats() const;
  /// The same choice with each row of a few columns as one element, if that is possible.
  std::optional<FoldChooser> inTuples(Word mostColumns) const;
  /// The largest block of at most `most` elements whose sides are short enough to unroll.
  std::optional<Schedule> blocksWithin(Word most, Word widest) const;
  /// Pieces of the first fold alone, in straight-line code. The form serves any length.
  Schedule piecesOf(unsigned length) const;

  const ir::Kernel &kernel;
  const Prospects &prospects;
  const Situation situation;
  const AxisFold fold;
  const Target &target;
  const ir::Type &type;
  /// Of an element, or of a tuple.
  const Word size;
  /// It is worth a form for its shape. Most other folds are the last step of a large one.
  const bool isLarge;
  const Schedule base;
};

} // namespace brcc
