// Folds in which a group takes a bundle of adjacent pieces. The members take turns at short runs of
// them, so that their loads lie close together whatever the pieces' length and width. The runs'
// totals then meet in local memory, as [piece][run][vector of columns].
#include "codegen/lower/FoldInput.h"
#include "codegen/lower/Tasks.h"
#include "codegen/schedule/FoldSizes.h"

namespace brcc::lowering {
namespace {

using namespace ir;
using sizes::Bundles;

class GroupFolder {
public:
  explicit GroupFolder(Entry &entry)
      : entry(entry), schedule(entry.schedule), op(entry), input(op),
        inRows(schedule.task == Task::FoldRows), run(sizes::runOf(schedule)),
        width(inRows ? 1 : schedule.vector), inner(inRows ? 1 : Cut(entry).inner()),
        piece(sizeOf("piece", &Bundles::piece).value()), runs(sizeOf("runs", &Bundles::runs)),
        vectors(sizeOf("vectors", &Bundles::vectors)),
        member(entry.let("member", workItem(WorkItemQuery::What::InGroup, 0))) {
    entry.requireGroup({schedule.group, 1, 1});
    for (unsigned i = 0; i < width * op.tuple; ++i)
      totals.emplace_back(op, "totals", schedule.group * schedule.rows);
    findBundle();
  }

  void fold() {
    bool hasWholeVectors = !inRows || schedule.vector == 1;
    entry.when(
        truth(hasWholeVectors) ||
            equal(start % schedule.vector + span % schedule.vector + piece % schedule.vector, 0),
        [&] { foldRuns(); }, [&] { foldRunsByElements(); });
    foldTotals();
  }

private:
  /// The place of a run, or of a total, in the bundle.
  struct Place {
    Number piece, run, vector;
  };
  /// Its first element along the folded axis, and how many remain in its piece. There may be none.
  struct Run {
    Number first, rest, vector;
  };

  Divisor sizeOf(const char *name, geometry::Word Bundles::*size) {
    return {entry, name, [=](const Step &step) { return Bundles(step).*size; }};
  }

  void findBundle() {
    Divisor inRow = sizeOf("in_row", &Bundles::inRow);
    Number most = sizeOf("pieces", &Bundles::pieces).value(),
           parts = sizeOf("parts", &Bundles::parts).value(),
           length = sizeOf("length", &Bundles::length).value();
    Number number = entry.let("number", workItem(WorkItemQuery::What::Group, 0));
    Number row = entry.let("row", inRow.quotientOf(number));
    Number first = entry.let("first", (number - row * inRow.value()) * most);
    pieces = entry.let("pieces", least(most, parts - first));
    start = entry.let("start", row * length + first * piece);
    span = entry.let("span", least(pieces * piece, length - first * piece));
    firstResult = entry.let("first_result", row * parts + first);
  }

  Number vectorCount() const { return inRows ? 1 : vectors.value(); }

  /// `pieceOf` divides by the `count` of runs in a piece.
  Place placeOf(const Number &slot, const Number &count,
                const std::function<Number(const Number &)> &pieceOf) {
    Number along = entry.let("along", inRows ? slot : vectors.quotientOf(slot));
    Number inPiece = entry.let("piece", pieceOf(along));
    return {inPiece, entry.let("run", along - inPiece * count),
            inRows ? 0 : entry.let("vector", slot - along * vectorCount())};
  }

  Number restOf(const Number &inPiece, const Number &passed) {
    return entry.let("rest", least(piece, span - inPiece * piece) - passed);
  }

  Run runAt(const Number &slot) {
    Place place =
        placeOf(slot, runs.value(), [&](const Number &along) { return runs.quotientOf(along); });
    return {entry.let("at", start + place.piece * piece + place.run * run),
            restOf(place.piece, place.run * run), place.vector};
  }

  Value totalAt(const Number &slot) const {
    Value total;
    for (const GroupElements &column : totals)
      total.push_back(column[slot][0]);
    return total;
  }

  Number slotOf(const Number &turn) const { return member + turn * schedule.group; }

  // All loads come first, so that they are in flight together. A piece's last vector fills the
  // rest.
  void foldRuns() {
    unsigned step = inRows ? schedule.vector : 1;
    std::vector<Run> own;
    std::vector<std::vector<Value>> loaded(schedule.rows);
    for (unsigned turn = 0; turn < schedule.rows; ++turn) {
      const Run &each = own.emplace_back(runAt(slotOf(turn)));
      for (unsigned i = 0; i < run; i += step) {
        Number along = each.first + least(i, each.rest - step);
        Value vector =
            input.run(entry.let("element", along * inner + each.vector * width), schedule.vector);
        loaded[turn].push_back(std::move(vector));
      }
    }
    for (unsigned turn = 0; turn < schedule.rows; ++turn) {
      if (inRows)
        for (Value &vector : loaded[turn])
          vector = op.foldFixed(step, [&](unsigned i) { return partOf(vector, i, step); });
      op.set(totalAt(slotOf(turn)),
             op.foldPadded(loaded[turn], [&](unsigned i) { return i * step < own[turn].rest; }));
    }
  }

  void foldRunsByElements() {
    entry.loop("turn", schedule.rows, [&](const Number &turn) {
      Run each = runAt(slotOf(turn));
      entry.when(each.rest > 0, [&] {
        op.set(totalAt(slotOf(turn)),
               op.foldPresent(
                   run, [&](unsigned i) { return i < each.rest; },
                   [&](unsigned i) { return input.element(each.first + i); }));
      });
    });
  }

  /// Each round folds a few totals into the first of them. The last one stores the results.
  void foldTotals() {
    unsigned radix = schedule.rows > 1 ? 8 : 4;
    Number count = entry.variable("count", runs.value()),
           stride = entry.variable("stride", Number(1)),
           goesOn = entry.variable("goes_on", truth(true));
    entry.loopWhile(goesOn, [&] {
      entry.localBarrier();
      entry.set(count, (count + (radix - 1)) / radix);
      entry.set(goesOn, count > 1);
      entry.loop("slot", member, pieces * count * vectorCount(), schedule.group,
                 [&](const Number &slot) {
                   foldTotalsAt(placeOf(slot, count, [&](const Number &n) { return n / count; }),
                                radix, stride, goesOn);
                 });
      entry.set(stride, stride * radix);
    });
  }

  void foldTotalsAt(const Place &place, unsigned radix, const Number &stride,
                    const Number &goesOn) {
    Number passed = entry.let("passed", place.run * radix * stride);
    Number rest = restOf(place.piece, passed * run);
    Number first =
        entry.let("first", (place.piece * runs.value() + passed) * vectorCount() + place.vector);
    entry.when(rest > 0, [&] {
      Value total = op.foldPresent(
          radix, [&](unsigned i) { return stride * (i * run) < rest; },
          [&](unsigned i) { return totalAt(first + stride * vectorCount() * i); });
      entry.when(
          goesOn, [&] { op.set(totalAt(first), total); },
          [&] { op.storeRun((firstResult + place.piece) * inner + place.vector * width, total); });
    });
  }

  Entry &entry;
  const Schedule &schedule;
  Operator op;
  FoldInput input;
  /// A vector lies along the folded axis, and not across it.
  const bool inRows;
  /// The length of a run, and its columns.
  const unsigned run, width;
  const Number inner, piece;
  const Divisor runs, vectors;
  const Number member;
  /// One for each column of a vector.
  std::vector<GroupElements> totals;
  /// Of the bundle. `start` and `span` count along the folded axis, through all of `outer`.
  Number pieces = 0, start = 0, span = 0, firstResult = 0;
};

} // namespace

void foldInGroups(Entry &entry) { GroupFolder(entry).fold(); }

} // namespace brcc::lowering
