// Folds in which lanes take adjacent elements of one row.
#include "codegen/lower/FoldInput.h"
#include "codegen/lower/Tasks.h"
#include "ir/Analysis.h"

#include <algorithm>
#include <bit>

namespace brcc::lowering {
namespace {

using namespace ir;

/// Whether no order or grouping of the elements can change the result.
bool isExactInAnyOrder(const Function &reduction) {
  const Type &type = reduction.find(Role::Reduce)->type;
  return std::ranges::all_of(scalarsOf(type), isInteger, &ScalarAt::scalar) &&
         classifyOperator(reduction).commutative;
}

/// In a vector of level n, each lane holds the fold of 2^n adjacent elements.
class LaneFolder {
public:
  explicit LaneFolder(Entry &entry)
      : entry(entry), op(entry), input(op), inAnyOrder(isExactInAnyOrder(*entry.kernel.function)),
        number(entry.let("number", entry.itemNumber(0))), piece(Cut(entry).pieceAt(number)),
        vectors(entry.let("vectors", piece.size / laneCount)),
        waiting(op, op.oneVector, entry.schedule.piece / laneCount + 1) {}

  void run() {
    foldVectors();
    Number rest = entry.let("rest", piece.size % laneCount),
           hasTotal = entry.variable("has_total", rest > 0);
    Value total = op.unset("total", op.oneElement);
    entry.when(hasTotal, [&] {
      op.set(total, op.foldInLoop(rest, laneCount, op.oneElement, [&](const Number &i) {
        return input.element(piece.start + vectors * laneCount + i);
      }));
    });
    Number level = entry.variable("level", Number(0));
    entry.loopWhile(vectors >> level > 0, [&] {
      entry.when(hasBit(vectors, level), [&] {
        Value left = collapsed(waiting.get(level));
        entry.when(hasTotal, [&] { op.set(left, op.combine(left, total)); });
        op.set(total, left);
        entry.set(hasTotal, truth(true));
      });
      entry.set(level, level + 1);
    });
    op.set(op.element(op.result, number), total);
  }

private:
  Value merged(const Value &a, const Value &b) {
    return inAnyOrder ? op.combine(a, b) : op.neighbours(a, b);
  }

  Value collapsed(const Value &vector) {
    Value rest = op.saved("rest", vector);
    entry.loop("round", std::countr_zero(laneCount),
               [&](const Number &) { op.set(rest, op.neighbours(rest, rest)); });
    return op.fromLane(rest, 0);
  }

  Value foldFixed(const Number &first, unsigned count) {
    if (count == 1)
      return input.lanes(piece.start + first * laneCount);
    Value left = foldFixed(first, count / 2);
    return merged(left, foldFixed(first + count / 2, count / 2));
  }

  /// Leaves a vector at each level whose bit is set in `vectors`.
  void foldVectors() {
    Number done = entry.variable("done", Number(0));
    entry.loopWhile(done < vectors, [&] {
      Value next = op.unset("next", op.oneVector);
      Number level = entry.unset("level", Scalar::Index), before = entry.let("before", done);
      auto take = [&](unsigned count) {
        op.set(next, foldFixed(before, count));
        entry.set(level, Number(std::countr_zero(count)));
        entry.set(done, before + count);
      };
      unsigned many = entry.schedule.columns;
      entry.when(
          many == 1 ? truth(true) : before + many <= vectors, [&] { take(many); },
          [&] { take(1); });
      entry.loopWhile(hasBit(before, level), [&] {
        op.set(next, merged(waiting.get(level), next));
        entry.set(level, level + 1);
      });
      waiting.put(level, next);
    });
  }

  Entry &entry;
  Operator op;
  FoldInput input;
  const bool inAnyOrder;
  Number number;
  Cut::Piece piece;
  Number vectors;
  Subtrees waiting;
};

/// Folding neighbours through one vector from each of 16 rows leaves a total for each row in one
/// vector. So short rows pay for no horizontal step of their own.
class RowsFolder {
public:
  explicit RowsFolder(Entry &entry) : entry(entry), op(entry), input(op), cut(entry) {}

  void run() {
    Number chunk = entry.argument("chunk", [](const Step &step) { return step.chunkColumns; });
    Number row = entry.variable("row", entry.itemNumber(0) * chunk),
           end = entry.let("end", least(row + chunk, cut.pieces()));
    // The last vector of a row reaches into the rows that follow.
    Number followed = entry.let("followed", cut.pieces() - (laneCount - 2) / cut.length() - 1);
    entry.loopWhile(row + laneCount <= least(end, followed), [&] {
      op.storeLanes(row, foldRows(entry.let("start", row * cut.length())), truth(false));
      entry.set(row, row + laneCount);
    });
    entry.loop("single", row, end, 1, [&](const Number &single) {
      op.set(op.element(op.result, single),
             op.foldInLoop(cut.length(), entry.schedule.piece, op.oneElement, [&](const Number &i) {
               return input.element(single * cut.length() + i);
             }));
    });
  }

private:
  Value foldRows(const Number &start) {
    Number vectors = entry.let("vectors", (cut.length() + (laneCount - 1)) / laneCount);
    unsigned most = geometry::divideUp(entry.schedule.piece, laneCount);
    return op.foldInLoop(vectors, most, op.oneVector, [&](const Number &vector) {
      Number column = entry.let("column", vector * laneCount);
      // The next 16 rows are asked for in the order of memory.
      input.prefetch(entry.let("passed", start + least(column, cut.length() - 1) * laneCount),
                     laneCount * laneCount,
                     cut.length() * (laneCount * op.tupleBytes) + entry.schedule.lookAhead);
      return foldVectors(start + column, laneCount,
                         entry.let("present", least(cut.length() - column, laneCount)));
    });
  }

  /// Each lane of the result folds up to `rows` of the elements that are present in a row.
  Value foldVectors(const Number &first, unsigned rows, const Number &present) {
    if (rows == 1)
      return input.lanes(first, std::nullopt);
    unsigned half = rows / 2;
    Value a = foldVectors(first, half, present);
    Value b = foldVectors(first + cut.length() * half, half, present);
    Value left = op.saved("left", everyOther(a, b, 0));
    return op.blended([=](unsigned lane) { return lane * rows % laneCount + half; }, present,
                      op.combine(left, everyOther(a, b, 1)), left);
  }

  Entry &entry;
  Operator op;
  FoldInput input;
  Cut cut;
};

} // namespace

void foldRowsInLanes(Entry &entry) { LaneFolder(entry).run(); }

void foldRowInEachLane(Entry &entry) { RowsFolder(entry).run(); }

} // namespace brcc::lowering
