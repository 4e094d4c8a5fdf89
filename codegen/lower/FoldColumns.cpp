// Folds in which each work-item has columns of its own. The plain form is one of them.
#include "codegen/lower/Operator.h"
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

/// Where the input's element with a row-major number lies in its buffer.
Number offsetInView(Entry &entry, unsigned input, const Number &number) {
  Number offset = entry.variable("offset", number);
  Number hasGaps = entry.flag("has_gaps", [=](const Step &step) {
    return !geometry::isContiguous(step.operands[input].view);
  });
  entry.when(hasGaps, [&] {
    Number rest = offset, sum = 0;
    for (unsigned axis = 0; axis < 3; ++axis) {
      Number extent = entry.extentOf(input, axis), above = entry.let("above", rest / extent);
      sum = sum + (rest - above * extent) * entry.strideOf(input, axis);
      rest = above;
    }
    entry.set(offset, sum + rest * entry.strideOf(input, 3));
  });
  return entry.offsetOf(input) + offset;
}

Number runsIn(Entry &entry, const Number &size) {
  unsigned rows = entry.schedule.rows;
  return entry.let("runs", (size + (rows - 1)) / rows);
}

} // namespace

void foldAlone(Entry &entry) {
  const Schedule &schedule = entry.schedule;
  Operator op(entry);
  Columns own(entry, schedule.vector);
  auto load = [&](const Number &row) {
    Number number = entry.let("element", own.startOf(row));
    entry.openLog([&] { return number; });
    if (schedule.vector == 1)
      return op.element(op.input, schedule.dense ? number : offsetInView(entry, op.input, number));
    Expr run = entry.loadRun(op.input, number, schedule.vector);
    Value value;
    for (unsigned i = 0; i < schedule.vector; ++i)
      value.push_back(element(run, Number(i)));
    return value;
  };
  Value like(schedule.vector, op.oneElement[0]);
  Value total = op.foldInLoop(
      runsIn(entry, own.size), schedule.piece / schedule.rows, like, [&](const Number &run) {
        return op.foldRun(run * schedule.rows, schedule.rows, own.size, like, load);
      });
  if (schedule.vector == 1) {
    op.set(op.element(op.result, own.to), total);
  } else {
    Expr run = entry.unset("totals", total[0].type, schedule.vector);
    for (unsigned i = 0; i < schedule.vector; ++i)
      entry.set(element(run, Number(i)), total[i]);
    entry.storeRun(op.result, own.to, run);
  }
  entry.watchForCutLoops();
}

// It reads along the rows, as a CPU's prefetcher likes, and so keeps a tree for each vector.
void foldColumnsInLanes(Entry &entry) {
  const Schedule &schedule = entry.schedule;
  Operator op(entry);
  Columns own(entry, schedule.columns * laneCount);
  Number width =
      entry.let("width", least(own.cut.inner() - own.column, schedule.columns * laneCount));
  Number vectors = entry.let("vectors", width / laneCount), runs = runsIn(entry, own.size);
  Subtrees waiting(op, op.oneVector, schedule.piece / schedule.rows, schedule.columns);
  entry.loop("run", runs, [&](const Number &run) {
    entry.loop("vector", vectors, [&](const Number &vector) {
      Value total = op.foldRun(
          run * schedule.rows, schedule.rows, own.size, op.oneVector,
          [&](const Number &row) { return op.loadLanes(own.startOf(row) + vector * laneCount); });
      waiting.push(run, equal(run + 1, runs), total, vector);
      entry.when(equal(run + 1, runs), [&] {
        entry.storeLanes(op.result, own.to + vector * laneCount, total, truth(false));
      });
    });
  });
  entry.loop("single", vectors * laneCount, width, 1, [&](const Number &column) {
    op.set(op.element(op.result, own.to + column),
           op.foldInLoop(own.size, schedule.piece, op.oneElement, [&](const Number &row) {
             return op.element(op.input, own.startOf(row) + column);
           }));
  });
}

} // namespace brcc::lowering
