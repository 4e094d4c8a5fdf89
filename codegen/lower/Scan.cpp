// Scans of pieces. The scan of the first k elements is result k - 1, or result k if the scan is
// exclusive. The carries are the same kind of scan of the pieces' totals.
#include "codegen/lower/ScanBoard.h"
#include "codegen/lower/Tasks.h"

#include <bit>

namespace brcc::lowering {
namespace {

using namespace ir;

/// One piece, and what it takes from the level above.
struct ScanPiece {
  ScanPiece(Operator &op, const Number &number)
      : op(op), entry(op.entry), cut(entry), number(entry.let("number", number)),
        shift(entry.argument("exclusive", [](const Step &step) { return step.exclusive; })),
        start(entry.let("start", this->number * cut.piece())),
        size(entry.let("size", least(cut.piece(), cut.length() - start))),
        isWhole(entry.let("is_whole", equal(size, cut.piece()))),
        isCarried(entry.let("is_carried", this->number + shift > 0)) {}

  Number isExclusive() const { return shift > 0; }
  /// The scan of all that lies before the piece; if nothing does, any element.
  Value loadCarry() const {
    Value carry = op.saved("carry", op.element(op.input, start));
    entry.when(isCarried, [&] { op.set(carry, carryAt(number + shift - 1)); });
    return carry;
  }
  /// An exclusive scan's first value, if the scan has one pass; otherwise any element.
  Value loadFirst() const {
    Value first = op.saved("carry", op.element(op.input, start));
    entry.when(isExclusive(), [&] { op.set(first, carryAt(0)); });
    return first;
  }
  /// The last result of a whole piece of an inclusive scan.
  Value last() const { return carryAt(number); }

  Operator &op;
  Entry &entry;
  Cut cut;
  Number number, shift, start, size, isWhole, isCarried;

private:
  Value carryAt(const Number &offset) const { return op.element(entry.parameters.size(), offset); }
};

/// Scans fewer than `most` values as they arrive.
class RunningScan {
public:
  RunningScan(Operator &op, unsigned most, Value carry, Number isCarried)
      : sum(std::move(carry)), op(op), isCarried(std::move(isCarried)),
        totals(op, op.oneElement, most), before(op, op.oneElement, most) {}

  /// Takes in value number `number`, which is in variables that it may change.
  void push(const Number &number, const Value &value) {
    Entry &entry = op.entry;
    Number level = entry.variable("level", Number(0));
    entry.loopWhile(hasBit(number, level), [&] {
      op.set(value, op.combine(totals.get(level), value));
      op.set(sum, before.get(level));
      entry.set(level, level + 1);
    });
    totals.put(level, value);
    before.put(level, sum);
    op.set(sum, op.combineIf(isCarried || number >> level > 0, sum, value));
  }

  /// The scan of all values so far.
  const Value sum;

private:
  Operator &op;
  Number isCarried;
  /// Each subtree that waits, and the scan of what lies before it.
  Subtrees totals, before;
};

void scanElements(Operator &op, ScanPiece &piece) {
  Entry &entry = op.entry;
  RunningScan scan(op, entry.schedule.piece, piece.loadCarry(), piece.isCarried);
  entry.when(
      piece.isExclusive(), [&] { op.set(op.element(op.result, piece.start), scan.sum); },
      [&] {
        entry.when(piece.isWhole, [&] {
          op.set(op.element(op.result, piece.start + piece.size - 1), piece.last());
        });
      });
  Number count = entry.let("count", least(piece.size - piece.shift, piece.cut.piece() - 1));
  entry.loop("i", count, [&](const Number &i) {
    entry.openLog([&] { return piece.start + i; });
    scan.push(i, op.saved("next", op.element(op.input, piece.start + i)));
    op.set(op.element(op.result, piece.start + i + piece.shift), scan.sum);
  });
}

/// As Operator::sweepUp, within a vector.
Value sweptUp(Operator &op, Value lanes) {
  for (unsigned span = 2; span <= laneCount; span *= 2) {
    auto ends = [=](unsigned lane) { return (lane + 1) % span == 0; };
    Value sums = op.combine(
        shuffled(lanes, lanes, [&](unsigned lane) { return ends(lane) ? lane - span / 2 : lane; }),
        lanes);
    lanes = op.saved("swept", shuffled(lanes, sums, [&](unsigned lane) {
                       return ends(lane) ? laneCount + lane : lane;
                     }));
  }
  return lanes;
}

/// The exclusive scan. Lane k is right after a round for each set bit of k, and stays so.
Value sweptDown(Operator &op, const Value &swept, const Value &carry) {
  Value sums = op.combine(carry, swept);
  for (int round = 1; round < std::countr_zero(laneCount); ++round)
    sums = op.combine(shuffled(sums, carry,
                               [](unsigned lane) {
                                 unsigned start = (lane + 1) & lane;
                                 return start == 0 ? laneCount : start - 1;
                               }),
                      swept);
  return op.saved("before", shuffled(sums, carry, [](unsigned lane) {
                    return lane == 0 ? laneCount : lane - 1;
                  }));
}

/// The exclusive scan of adjacent vectors, by way of the scan of their elements' pairs. `scanOne`
/// does that for a single vector.
std::vector<Value> scanInPairs(Operator &op, const std::vector<Value> &vectors,
                               const std::function<Value(const Value &)> &scanOne) {
  if (vectors.size() == 1)
    return {scanOne(vectors[0])};
  std::vector<Value> evens, pairs, before;
  for (size_t i = 0; i < vectors.size(); i += 2) {
    evens.push_back(op.saved("evens", everyOther(vectors[i], vectors[i + 1], 0)));
    pairs.push_back(op.combine(evens.back(), everyOther(vectors[i], vectors[i + 1], 1)));
  }
  std::vector<Value> beforePairs = scanInPairs(op, pairs, scanOne);
  for (size_t i = 0; i < pairs.size(); ++i) {
    Value beforeOdds = op.combine(beforePairs[i], evens[i]);
    for (unsigned first : {0U, laneCount / 2})
      before.push_back(op.saved("before", shuffled(beforePairs[i], beforeOdds, [=](unsigned lane) {
                                  return lane % 2 * laneCount + first + lane / 2;
                                })));
  }
  return before;
}

/// For a whole piece with a carry. Each turn takes `columns` vectors.
void scanVectors(Operator &op, ScanPiece &piece) {
  Entry &entry = op.entry;
  unsigned columns = entry.schedule.columns, turns = entry.schedule.piece / (columns * laneCount);
  RunningScan scan(op, turns, piece.loadCarry(), truth(true));
  Number bypasses = entry.mayBypassCache(op.result, piece.start);
  entry.loop("turn", turns, [&](const Number &turn) {
    Number first = entry.let("first", piece.start + turn * (columns * laneCount));
    std::vector<Value> vectors;
    vectors.reserve(columns);
    for (unsigned i = 0; i < columns; ++i)
      vectors.push_back(op.loadLanes(first + i * laneCount));
    std::vector<Value> sums = scanInPairs(op, vectors, [&](const Value &vector) {
      Value swept = sweptUp(op, vector), before = sweptDown(op, swept, op.inAllLanes(scan.sum));
      entry.when(
          turn < turns - 1, [&] { scan.push(turn, op.fromLane(swept, laneCount - 1)); },
          [&] { entry.when(!piece.isExclusive(), [&] { op.set(scan.sum, piece.last()); }); });
      return before;
    });
    entry.when(!piece.isExclusive(), [&] {
      sums.push_back(op.inAllLanes(scan.sum));
      for (unsigned i = 0; i < columns; ++i)
        op.set(sums[i], shuffled(sums[i], sums[i + 1], [](unsigned lane) { return lane + 1; }));
    });
    for (unsigned i = 0; i < columns; ++i)
      entry.storeLanes(op.result, first + i * laneCount, sums[i], bypasses);
  });
  entry.emit(statement(Stmt::Kind::FlushStores));
}

/// The members take turns at vectors of the piece, so that their loads are adjacent. Each vector
/// has an entry in local memory: first its total, and then the scan of what lies before it.
class GroupScanner {
public:
  explicit GroupScanner(Entry &entry)
      : entry(entry), op(entry), group(entry.schedule.group), turns(entry.schedule.rows),
        vector(entry.schedule.vector), type(op.oneElement[0].type),
        entries(op, "entries", group * turns), tree(entry.unset("tree", type, group, Space::Group)),
        member(entry.let("member", workItem(WorkItemQuery::What::InGroup, 0))),
        board(entry.schedule.polls > 0 ? std::make_optional<ScanBoard>(op, member) : std::nullopt),
        piece(op, entry.schedule.backwards
                      ? Cut(entry).parts() - 1 - workItem(WorkItemQuery::What::Group, 0)
                      : workItem(WorkItemQuery::What::Group, 0)),
        own(unsetValues(turns)) {
    for (unsigned turn = 0; turn < turns; ++turn)
      vectors.push_back(unsetValues(vector));
  }

  void run() {
    entry.requireGroup({group, 1, 1});
    if (board)
      board->exchange(piece.number, [&](const Number &number) {
        sweepUp(ScanPiece(op, number));
        return total();
      });
    else
      sweepUp(piece);
    scanEntries();
    entry.localBarrier();
    for (unsigned turn = 0; turn < turns; ++turn)
      finish(entry.let("own", vectorNumber(turn)), vectors[turn]);
  }

private:
  Number vectorNumber(unsigned turn) const { return member + turn * group; }
  Value treeAt(const Number &number) const { return {element(tree, number)}; }

  std::vector<Value> unsetValues(unsigned count) {
    std::vector<Value> values(count);
    for (Value &value : values)
      value = op.unset("value", op.oneElement);
    return values;
  }

  void sweepUpInPlace(const std::vector<Value> &values) {
    std::vector<Value> swept = values;
    op.sweepUp(swept);
    for (size_t i = 1; i < values.size(); i += 2)
      op.set(values[i], swept[i]);
  }

  /// Sweeps up each vector, then each member's `turns` adjacent entries, and then the tree.
  void sweepUp(const ScanPiece &from) {
    load(from);
    for (unsigned turn = 0; turn < turns; ++turn) {
      sweepUpInPlace(vectors[turn]);
      op.set(entries[vectorNumber(turn)], vectors[turn].back());
    }
    entry.localBarrier();
    for (unsigned i = 0; i < turns; ++i)
      op.set(own[i], entries[member * turns + i]);
    sweepUpInPlace(own);
    op.set(treeAt(member), own.back());
    sweepUpTree();
  }

  /// The tree lacks its top level if it has an odd number of them.
  Value total() {
    Value last = treeAt(group - 1);
    return std::countr_zero(group) % 2 == 0 ? last : op.combine(treeAt(group / 2 - 1), last);
  }

  Value carry() {
    if (!board)
      return piece.loadCarry();
    Value sum = piece.loadFirst();
    board->appendPieces(sum, piece.isExclusive(), piece.number, 0);
    return sum;
  }

  Value lastResult() {
    if (!board)
      return piece.last();
    Value sum = op.saved("last", total());
    board->appendThrough(sum, truth(false), piece.number, sum);
    return sum;
  }

  void load(const ScanPiece &from) {
    auto loadWhole = [&] {
      for (unsigned turn = 0; turn < turns; ++turn) {
        Value run = op.loadRun(from.start + vectorNumber(turn) * vector, vector);
        for (unsigned i = 0; i < vector; ++i)
          op.set(vectors[turn][i], {run[i]});
      }
    };
    // The last element fills the rest, where no result depends on it.
    auto loadShort = [&] {
      for (unsigned turn = 0; turn < turns; ++turn)
        for (unsigned i = 0; i < vector; ++i)
          op.set(vectors[turn][i],
                 op.element(op.input,
                            from.start + least(vectorNumber(turn) * vector + i, from.size - 1)));
    };
    entry.when(from.isWhole, loadWhole, loadShort);
  }

  /// As Operator::sweepUp, over the members' totals. Each barrier serves two levels.
  void sweepUpTree() {
    for (unsigned stride = 1; 2 * stride < group; stride *= 4) {
      entry.localBarrier();
      entry.when(member < group / (4 * stride), [&] {
        auto placeOf = [&](unsigned i) { return treeAt((member * 4 + (i + 1)) * stride - 1); };
        std::vector<Value> four{placeOf(0), placeOf(1), placeOf(2), placeOf(3)};
        op.sweepUp(four);
        op.set(placeOf(1), four[1]);
        op.set(placeOf(3), four[3]);
      });
    }
    entry.localBarrier();
  }

  void scanEntries() {
    Value sum = carry();
    for (int bit = std::countr_zero(group); bit-- > 0;)
      entry.when(hasBit(member, bit), [&] {
        op.set(sum, op.combineIf(piece.isCarried || member >> (bit + 1) > 0, sum,
                                 treeAt((member >> bit) * (1U << bit) - 1)));
      });
    std::vector<Value> before = op.sweepDown(own, sum, piece.isCarried || member > 0);
    for (unsigned i = 0; i < turns; ++i)
      op.set(entries[member * turns + i], before[i]);
  }

  void finish(const Number &number, const std::vector<Value> &swept) {
    std::vector<Value> sums =
        op.sweepDown(swept, op.saved("before", entries[number]), piece.isCarried || number > 0);
    Value after = op.saved("after", entries[least(number + 1, group * turns - 1)]);
    entry.when(equal(number, group * turns - 1) && piece.isWhole && !piece.isExclusive(),
               [&] { op.set(after, lastResult()); });
    sums.push_back(after);

    Expr results = entry.unset("results", type, vector);
    auto takeFrom = [&](unsigned first) {
      for (unsigned i = 0; i < vector; ++i)
        entry.set(element(results, Number(i)), sums[first + i][0]);
    };
    entry.when(piece.isExclusive(), [&] { takeFrom(0); }, [&] { takeFrom(1); });
    auto storeShort = [&] {
      for (unsigned i = 0; i < vector; ++i)
        entry.when(number * vector + i < piece.size, [&] {
          op.set(op.element(op.result, piece.start + number * vector + i),
                 {element(results, Number(i))});
        });
    };
    entry.when(
        piece.isWhole, [&] { entry.storeRun(op.result, piece.start + number * vector, results); },
        storeShort);
  }

  Entry &entry;
  Operator op;
  const unsigned group, turns, vector;
  const Type type;
  GroupElements entries;
  Expr tree;
  Number member;
  std::optional<ScanBoard> board;
  ScanPiece piece;
  /// The member's vectors, and its adjacent entries, after the sweep up.
  std::vector<std::vector<Value>> vectors;
  std::vector<Value> own;
};

} // namespace

void scanAlone(Entry &entry) {
  Operator op(entry);
  entry.when(entry.itemNumber(0) >= Cut(entry).parts(), [&] { entry.leaveFunction(); });
  ScanPiece piece(op, entry.itemNumber(0));
  entry.when(
      truth(entry.schedule.lanes > 1) && piece.isWhole && piece.isCarried,
      [&] { scanVectors(op, piece); }, [&] { scanElements(op, piece); });
  entry.watchForCutLoops();
}

void scanInGroups(Entry &entry) { GroupScanner(entry).run(); }

} // namespace brcc::lowering
