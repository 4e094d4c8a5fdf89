// A launch as a list of dispatches.
#pragma once

#include "codegen/schedule/Schedule.h"
#include "codegen/schedule/Spacing.h"
#include "codegen/schedule/Target.h"
#include "codegen/schedule/Trees.h"
#include "ir/IR.h"

#include <functional>
#include <map>

namespace brcc {

enum class ScanKind : uint8_t { None, Inclusive, Exclusive };

/// What a launch is asked to do. It is not empty.
struct Work {
  geometry::Domain domain;
  /// One for each parameter. A reduction's result, and a scan's input, start dense buffers.
  std::vector<geometry::View> views;
  /// A reduction's results in each dimension.
  geometry::Shape blocks;
  ScanKind scan = ScanKind::None;
  /// By parameter, the values of the scalar constants that bound a loop, if they are whole numbers.
  std::map<unsigned, int64_t> loopBounds;
  /// The outputs and scatters that share their buffer with another output or scatter.
  std::set<unsigned> aliased;
};

/// What the choice of one dispatch's schedule may depend on.
struct Situation {
  /// Map, Fold or Scan.
  Task task;
  /// As in Schedule.
  bool dense;
  /// A map's positions. They are one row if the kernel cannot tell the difference.
  geometry::Shape extent;
  AxisFold fold;
  /// Of a map. A schedule may suit it, and must be legal for it.
  const Work *work = nullptr;
  /// The folds that follow this one, which a step may take on too.
  std::vector<AxisFold> later;
  /// Where a fold's input lies in its buffer.
  Spacing spacing;
  /// The fold stops at the totals of a scan's pieces.
  bool isPartial = false;
};

using Chooser = std::function<Schedule(const Situation &)>;

/// Some elements of a buffer.
struct Operand {
  /// A parameter's number, or past those, one of the plan's temporaries.
  unsigned buffer;
  geometry::View view;
  /// In a checked launch, the word of the log where a scatter's owners start. The runtime sets it.
  geometry::Word owners = 0;
};

/// One dispatch.
struct Step {
  Schedule schedule;
  /// One for each parameter, and then a scan's carries and its board.
  std::vector<Operand> operands;
  /// The group may shrink to fit the built form, unless that requires it.
  geometry::Range range;

  /// Of a map, or of a reduction's input.
  geometry::Domain domain;

  // A map.
  /// The columns and rows of a chunk.
  geometry::Word chunkColumns, chunkRows;
  /// The outputs would not stay in the cache anyway.
  bool bypassesCache;

  // A fold or scan cuts `fold.length` into `parts` pieces of `piece` elements; the last may be
  // short.
  AxisFold fold;
  geometry::Word piece, parts;
  /// In FoldBlocks, `fold` is the last of the step's folds, and so many blocks lie side by side.
  geometry::Word across;
  bool exclusive;
  /// The step only prepares the board of a scan in one pass.
  bool clearsBoard;
};

struct Plan {
  std::vector<Step> steps;
  /// How many elements of a reduction's type each temporary buffer holds.
  std::vector<geometry::Word> temporaries;
  /// The temporary that must start with an exclusive scan's first value.
  std::optional<unsigned> firstValue;
};

Plan planLaunch(const ir::Kernel &kernel, const Work &work, const Target &target,
                const Chooser &choose);

/// The range, with a group of at most `limit` work-items.
geometry::Range shrunkTo(geometry::Range range, size_t limit);

} // namespace brcc
