// Folds in which lanes, or the work-items of a group, take adjacent elements of one row.
#include "codegen/lower/Operator.h"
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
      : entry(entry), op(entry), inAnyOrder(isExactInAnyOrder(*entry.kernel.function)),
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
        return op.element(op.input, piece.start + vectors * laneCount + i);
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
  /// Combines each even lane of the two with the one after it.
  Value neighbours(const Value &a, const Value &b) {
    return op.combine(op.everyOther(a, b, 0), op.everyOther(a, b, 1));
  }

  Value merged(const Value &a, const Value &b) {
    return inAnyOrder ? op.combine(a, b) : neighbours(a, b);
  }

  Value collapsed(const Value &vector) {
    Value rest = op.saved("rest", vector);
    entry.loop("round", std::countr_zero(laneCount),
               [&](const Number &) { op.set(rest, neighbours(rest, rest)); });
    return op.fromLane(rest, 0);
  }

  Value foldFixed(const Number &first, unsigned count) {
    if (count == 1)
      return op.loadLanes(piece.start + first * laneCount);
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
  const bool inAnyOrder;
  Number number;
  Cut::Piece piece;
  Number vectors;
  Subtrees waiting;
};

/// The members of a team take turns at runs of the piece, so that their loads lie close together.
/// The runs' totals then change hands in local memory.
class GroupFolder {
public:
  explicit GroupFolder(Entry &entry)
      : entry(entry), schedule(entry.schedule), op(entry), cut(entry), runs(schedule.rows),
        run(schedule.columns * schedule.vector), totals(op, "totals", schedule.group * runs),
        team(entry.argument("team", [](const Step &step) { return step.team; })),
        slot(entry.let("slot", workItem(WorkItemQuery::What::InGroup, 0))),
        member(entry.let("member", slot & (team - 1))) {}

  void fold() {
    entry.requireGroup({schedule.group, 1, 1});
    Number bits =
        entry.argument("team_bits", [](const Step &step) { return std::countr_zero(step.team); });
    Number number = entry.let("number", entry.itemNumber(0) >> bits);
    // A team past the end has nothing to fold, but must reach the barriers.
    Cut::Piece piece = cut.pieceAt(entry.let("inside", least(number, cut.pieces() - 1)));
    piece.size = entry.let("own_size", choose(number < cut.pieces(), piece.size, 0));
    entry.when(
        equal(piece.size, team * (runs * run)) && equal(piece.start & (schedule.vector - 1), 0),
        [&] { foldWholeRuns(piece.start); }, [&] { foldAnyRuns(piece); });
    entry.localBarrier();
    Value total = foldTotals(entry.let("filled", (piece.size + (run - 1)) / run));
    entry.when(equal(member, 0) && piece.size > 0,
               [&] { op.set(op.element(op.result, number), total); });
  }

private:
  Number runNumber(const Number &turn) const { return turn * team + member; }
  Value totalOf(const Number &turn) const {
    return totals[(slot - member) * runs + runNumber(turn)];
  }

  // All loads come first, so that they are in flight together.
  void foldWholeRuns(const Number &start) {
    unsigned vector = schedule.vector;
    std::vector<Expr> loaded;
    for (unsigned turn = 0; turn < runs; ++turn)
      for (unsigned i = 0; i < run; i += vector)
        loaded.push_back(entry.loadRun(op.input, start + runNumber(turn) * run + i, vector));
    for (unsigned turn = 0; turn < runs; ++turn)
      op.set(totalOf(turn), op.foldFixed(run, [&](unsigned i) {
        return Value{element(loaded[(turn * run + i) / vector], Number(i % vector))};
      }));
  }

  void foldAnyRuns(const Cut::Piece &piece) {
    entry.loop("turn", runs, [&](const Number &turn) {
      Number first = entry.let("at", runNumber(turn) * run);
      entry.when(first < piece.size, [&] {
        op.set(totalOf(turn),
               op.foldRun(first, run, piece.size, op.oneElement,
                          [&](const Number &i) { return op.element(op.input, piece.start + i); }));
      });
    });
  }

  /// Each member folds `runs` adjacent totals, and then one in four folds four of those, and so on.
  Value foldTotals(const Number &filled) {
    Value total = op.unset("total", op.oneElement);
    auto foldEvery = [&](const Number &stride, unsigned count) {
      op.set(total, op.foldPresent(
                        count, [&](unsigned i) { return member * runs + stride * i < filled; },
                        [&](unsigned i) { return totals[slot * runs + stride * i]; }));
      op.set(totals[slot * runs], total);
    };
    Number hasRuns = entry.let("has_runs", member * runs < filled);
    entry.when(hasRuns, [&] { foldEvery(1, runs); });
    Number stride = entry.variable("stride", Number(1));
    entry.loopWhile(stride < team, [&] {
      entry.localBarrier();
      entry.when(hasRuns && equal(member & (stride * 4 - 1), 0),
                 [&] { foldEvery(stride * runs, 4); });
      entry.set(stride, stride * 4);
    });
    return total;
  }

  Entry &entry;
  const Schedule &schedule;
  Operator op;
  Cut cut;
  /// How many runs each member takes, and their length.
  const unsigned runs, run;
  GroupElements totals;
  Number team, slot, member;
};

} // namespace

void foldRowsInLanes(Entry &entry) { LaneFolder(entry).run(); }

void foldRowsInGroups(Entry &entry) { GroupFolder(entry).fold(); }

} // namespace brcc::lowering
