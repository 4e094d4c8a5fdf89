// Folds in which each work-item has columns of its own. The plain form is one of them.
#include "codegen/lower/FoldInput.h"
#include "codegen/lower/LookAhead.h"
#include "codegen/lower/Tasks.h"

namespace brcc::lowering {
namespace {

using namespace ir;
using geometry::divideUp;

/// A work-item's part of the step: a piece of some adjacent columns.
struct Columns {
  Columns(Entry &entry, unsigned width) : cut(entry) {
    Number across = entry.argument(
        "across", [=](const Step &step) { return divideUp(step.fold.inner, width); });
    Number item = entry.let("item", entry.itemNumber(0)),
           number = entry.let("number", item / across);
    entry.when(number >= cut.pieces(), [&] { entry.leaveFunction(); });
    column = entry.let("column", (item - number * across) * width);
    Cut::Piece piece = cut.pieceAt(number);
    size = piece.size;
    from = entry.let("from", piece.start * cut.inner() + column);
    to = entry.let("to", number * cut.inner() + column);
  }

  /// Where a row of the piece starts, in the row-major order of the input.
  Number startOf(const Number &row) { return from + row * cut.inner(); }

  Cut cut;
  Number column = 0, size = 0, from = 0, to = 0;
};

Number runsIn(Entry &entry, const Number &size) {
  unsigned rows = entry.schedule.rows;
  return entry.let("runs", (size + (rows - 1)) / rows);
}

void storeFirstLanes(Operator &op, const Number &first, const Value &lanes, const Number &count) {
  auto storeSome = [&] {
    for (unsigned lane = 0; lane + 1 < laneCount; ++lane)
      op.entry.when(lane < count,
                    [&] { op.set(op.element(op.result, first + lane), op.fromLane(lanes, lane)); });
  };
  op.entry.when(count < laneCount, storeSome, [&] { op.storeLanes(first, lanes, truth(false)); });
}

} // namespace

void foldAlone(Entry &entry) {
  const Schedule &schedule = entry.schedule;
  Operator op(entry);
  FoldInput input(op);
  Columns own(entry, schedule.vector);
  bool inRuns = schedule.vector * schedule.rows > 1;
  auto load = [&](const Number &row) {
    Number number = entry.let("element", own.startOf(row));
    entry.openLog([&] { return number; });
    return inRuns ? input.run(number, schedule.vector) : input.element(number);
  };
  Value like(schedule.vector, op.oneElement[0]);
  Value total = op.foldInLoop(
      runsIn(entry, own.size), schedule.piece / schedule.rows, like, [&](const Number &run) {
        input.prefetch(own.startOf(run * schedule.rows), schedule.rows, schedule.lookAhead);
        return op.foldRun(run * schedule.rows, schedule.rows, own.size, like, load);
      });
  if (inRuns)
    op.storeRun(own.to, total);
  else
    op.set(op.element(op.result, own.to), total);
  entry.watchForCutLoops();
}

// It reads along the rows, as a CPU's prefetcher likes, and so keeps a tree for each vector.
void foldColumnsInLanes(Entry &entry) {
  const Schedule &schedule = entry.schedule;
  Operator op(entry);
  FoldInput input(op);
  Columns own(entry, schedule.columns * laneCount);
  Number width =
      entry.let("width", least(own.cut.inner() - own.column, schedule.columns * laneCount));
  // A last vector may reach into the next row, if the input goes on. Its other lanes are dropped.
  Number count = entry.argument("count", [](const Step &step) {
    return step.fold.outer * step.fold.length * step.fold.inner;
  });
  Number spare =
      entry.let("spare", least(count - own.startOf(own.size - 1) - width, laneCount - 1));
  Number vectors = entry.let("vectors", (width + spare) / laneCount),
         runs = runsIn(entry, own.size);
  LookAhead ahead(entry, [size = op.tupleBytes](const Step &step) {
    return LookAhead::Rows{step.schedule.rows, step.fold.inner * size, laneCount * size};
  });
  Subtrees waiting(op, op.oneVector, schedule.piece / schedule.rows, schedule.columns);
  entry.loop("run", runs, [&](const Number &run) {
    entry.loop("vector", vectors, [&](const Number &vector) {
      Number column = entry.let("column", vector * laneCount);
      Value total = op.foldRun(
          run * schedule.rows, schedule.rows, own.size, op.oneVector, [&](const Number &row) {
            return input.lanes(own.startOf(row) + column,
                               ahead.bytesAt(row - run * schedule.rows, vector));
          });
      waiting.push(run, equal(run + 1, runs), total, vector);
      entry.when(equal(run + 1, runs),
                 [&] { storeFirstLanes(op, own.to + column, total, width - column); });
    });
  });
  entry.loop("single", vectors * laneCount, width, 1, [&](const Number &column) {
    op.set(op.element(op.result, own.to + column),
           op.foldInLoop(own.size, schedule.piece, op.oneElement, [&](const Number &row) {
             return input.element(own.startOf(row) + column);
           }));
  });
}

} // namespace brcc::lowering
