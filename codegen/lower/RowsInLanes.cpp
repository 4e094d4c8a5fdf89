// One work-item runs all stages on a row, or on a piece of one, and then on the next. What a fold
// or a later stage needs waits in an array, which stays in the cache.
#include "codegen/lower/Operator.h"
#include "codegen/lower/Stages.h"

#include <algorithm>
#include <deque>

namespace brcc::lowering {
namespace {

using namespace ir;

/// How far ahead a load asks for its stream. Nothing else reads it while a row is folded.
constexpr unsigned lookAhead = 4096;

/// An array for each value of an element that a fold or a later stage needs. Values whose stages do
/// not overlap share one.
class StageArrays {
public:
  explicit StageArrays(Entry &entry) : fusion(*entry.kernel.fusion) {
    std::vector<unsigned> busyUntil;
    for (unsigned stage = 0; stage < fusion.stages(); ++stage)
      for (unsigned i = 0; i < fusion.values.size(); ++i) {
        const Fusion::Value &value = fusion.values[i];
        if (value.perRow || value.stage != stage || !isKept(i))
          continue;
        size_t place = 0;
        while (place < arrays.size() &&
               (busyUntil[place] >= stage || arrays[place].type != value.model->type))
          ++place;
        if (place == arrays.size())
          arrays.emplace_back(entry, value.model->name + "_kept", value.model->type,
                              fusion.footprint.piece);
        busyUntil.resize(arrays.size());
        busyUntil[places[i] = place] = value.lastStage;
      }
  }

  bool holds(unsigned value) const { return places.contains(value); }
  const SplitArray &operator[](unsigned value) const { return arrays[places.at(value)]; }

private:
  bool isKept(unsigned value) const {
    return fusion.values[value].lastStage > fusion.values[value].stage ||
           std::ranges::any_of(fusion.calls, [&](const Fusion::Call &call) {
             return call.folds() && call.linkOf(Role::Input).from == value;
           });
  }

  const Fusion &fusion;
  std::deque<SplitArray> arrays;
  std::map<unsigned, size_t> places;
};

class RowRunner {
public:
  explicit RowRunner(Entry &entry)
      : entry(entry), calls(entry), fusion(calls.fusion), arrays(entry) {
    for (const Fusion::Call &call : fusion.calls)
      if (call.folds() && !scratchFor(call))
        scratch.emplace_back(entry, "pairs", call.function->find(Role::Reduce)->type,
                             fusion.footprint.piece / 2);
  }

  void run() {
    Cut cut(entry);
    Number chunk = entry.argument("chunk", [](const Step &step) { return step.chunkRows; });
    Number first = entry.let("first", entry.itemNumber(0) * chunk);
    entry.loop("number", first, entry.let("end", least(first + chunk, cut.pieces())), 1,
               [&](const Number &number) {
                 piece = cut.pieceAt(number);
                 runPiece(number);
               });
    entry.emit(statement(Stmt::Kind::FlushStores));
  }

private:
  const SplitArray *scratchFor(const Fusion::Call &fold) const {
    auto found =
        std::ranges::find(scratch, fold.function->find(Role::Reduce)->type, &SplitArray::type);
    return found == scratch.end() ? nullptr : &*found;
  }

  void runPiece(const Number &number) {
    for (unsigned stage = 0; stage < fusion.stages(); ++stage) {
      for (unsigned value : calls.loadedIn(stage, true))
        row.values[value] =
            calls.saved(calls.nameOf(value), {entry.element(fusion.values[value].loaded, number)});
      calls.runStage(stage, true, row);
      runElements(stage);
      for (const Fusion::Call &call : fusion.calls)
        if (call.stage == stage && call.folds())
          row.values[call.linkOf(Role::Reduce).to] = {fold(call)};
    }
    for (unsigned value : calls.stored(true))
      entry.set(entry.element(fusion.values[value].stored, number), row.values.at(value)[0]);
  }

  /// The lanes of a vector must lie in one row of the launch, if the calls can tell.
  void runElements(unsigned stage) {
    std::vector<unsigned> made =
        calls.valuesWhere(false, [&](const Fusion::Value &value) { return value.stage == stage; });
    if (made.empty())
      return;
    Number done = entry.variable("done", Number(0));
    entry.loopWhile(done < piece.size, [&] {
      Number from = entry.let("from", done), end = piece.size;
      Position at{0, 0, 0, 0};
      if (fusion.footprint.usesPosition) {
        at = positionOf(entry, piece.start + from);
        end = entry.let("end", least(end, from + (extentOf(entry, 0) - at[0])));
      }
      std::map<unsigned, Number> bypasses;
      for (unsigned value : made)
        if (unsigned operand = fusion.values[value].stored; operand != Fusion::none)
          bypasses.emplace(value, fusion.values[value].isStoredInPlace
                                      ? truth(false)
                                      : entry.mayBypassCache(operand, piece.start + from));
      for (unsigned count : {laneCount, 1U})
        entry.loopWhile(done + count <= end, [&] {
          Cell cell{count > 1, {at[0] + (done - from), at[1], at[2], at[3]}};
          runCell(stage, cell, done);
          for (unsigned value : made)
            keep(value, cell, done, bypasses);
          entry.set(done, done + count);
        });
    });
  }

  void runCell(unsigned stage, Cell &cell, const Number &offset) {
    for (unsigned value : calls.loadedIn(stage, false)) {
      unsigned operand = fusion.values[value].loaded;
      Number at = piece.start + offset;
      if (cell.inLanes)
        entry.prefetch(operand, at, laneCount, lookAhead);
      cell.values[value] =
          calls.saved(calls.nameOf(value), cell.inLanes ? entry.lanesAt(operand, at)
                                                        : Value{entry.element(operand, at)});
    }
    calls.runStage(stage, false, cell, [&](const Fusion::Link &link) {
      if (!fusion.values[link.from].perRow)
        return cell.inLanes ? arrays[link.from].lanesAt(offset)
                            : Value{arrays[link.from].valueAt(offset)};
      Value value = row.values.at(link.from);
      if (cell.inLanes)
        for (Expr &scalar : value = scalarsIn(value[0]))
          scalar = splat(std::move(scalar), laneCount);
      return value;
    });
  }

  void keep(unsigned number, const Cell &cell, const Number &offset,
            const std::map<unsigned, Number> &bypasses) {
    const Value &value = cell.values.at(number);
    if (arrays.holds(number))
      cell.inLanes ? arrays[number].storeLanes(offset, value)
                   : arrays[number].store(offset, value[0]);
    if (unsigned operand = fusion.values[number].stored; operand != Fusion::none)
      cell.inLanes ? entry.storeLanes(operand, piece.start + offset, value, bypasses.at(number))
                   : entry.set(entry.element(operand, piece.start + offset), value[0]);
  }

  /// Neighbours pair up until one is left. That is the tree of codegen/schedule/Trees.h.
  Expr fold(const Fusion::Call &call) {
    const SplitArray &pairs = *scratchFor(call);
    Number count = entry.variable("count", piece.size);
    halve(call, arrays[call.linkOf(Role::Input).from], pairs, count);
    entry.loopWhile(count > 1, [&] { halve(call, pairs, pairs, count); });
    return pairs.valueAt(0);
  }

  void halve(const Fusion::Call &call, const SplitArray &from, const SplitArray &to,
             const Number &count) {
    Number half = entry.let("half", count >> 1), pair = entry.variable("pair", Number(0));
    entry.loopWhile(pair + laneCount <= half, [&] {
      Value a = from.lanesAt(pair * 2), b = from.lanesAt(pair * 2 + laneCount);
      to.storeLanes(pair, calls.combine(call, everyOther(a, b, 0), everyOther(a, b, 1), true));
      entry.set(pair, pair + laneCount);
    });
    auto valueAt = [&](const Number &at) { return calls.converted(from.valueAt(at), to.type); };
    entry.loop("single", pair, half, 1, [&](const Number &single) {
      Value left{valueAt(single * 2)}, right{valueAt(single * 2 + 1)};
      to.store(single, calls.combine(call, left, right, false)[0]);
    });
    entry.when(hasBit(count, 0), [&] { to.store(half, valueAt(count - 1)); });
    entry.set(count, count - half);
  }

  Entry &entry;
  FusedCalls calls;
  const Fusion &fusion;
  StageArrays arrays;
  /// One for each type that is folded.
  std::deque<SplitArray> scratch;
  Cut::Piece piece{0, 0};
  Cell row;
};

} // namespace

void runRowsInLanes(Entry &entry) { RowRunner(entry).run(); }

} // namespace brcc::lowering
