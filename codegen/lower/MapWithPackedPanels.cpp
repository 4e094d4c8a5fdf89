// One work-item takes a whole tile. It packs panels that fit the cache, and runs a few vectors of
// elements through all of a panel's turns while their state stays in registers.
#include "codegen/lower/LaneRunner.h"
#include "codegen/lower/PackedPanel.h"

#include <deque>

namespace brcc::lowering {
namespace {

using namespace ir;

void append(std::vector<Expr> &to, const std::vector<Expr> &more) {
  to.insert(to.end(), more.begin(), more.end());
}

class PackedTile {
public:
  explicit PackedTile(PanelTile &tile)
      : tile(tile), entry(tile.entry), schedule(tile.schedule), panels(tile.panels),
        stripWidth(laneCount * schedule.columns),
        columns(entry.let("columns", (tile.width + (stripWidth - 1)) / stripWidth * stripWidth)),
        rows(entry.let("rows",
                       (tile.height + (schedule.rows - 1)) / schedule.rows * schedule.rows)) {}

  void run() {
    for (const Sweep &each : tile.sweeps.each) {
      sweep = &each;
      packed.clear();
      std::vector<PanelLayout> layouts = tile.layoutsOf(each);
      for (size_t i = 0; i < layouts.size(); ++i)
        packed.emplace_back(tile, each.operands[i], layouts[i]);
      each.turn ? runSweep() : packAll(zero(Scalar::UInt), 1);
    }
    runOnEachElement(*tile.sweeps.after, false);
    entry.emit(statement(Stmt::Kind::FlushStores));
  }

private:
  /// Of an element's state. The elements that share registers lie together.
  Number indexOf(const Number &strip, const Number &row, const Number &column) const {
    return (strip * panels.rows + row) * stripWidth + column;
  }
  Number indexOf(const Number &row, const Number &column) const {
    return indexOf(column / stripWidth, row, column % stripWidth);
  }

  void packAll(const Number &start, const Number &turns) {
    for (PackedPanel &each : packed)
      each.pack(start, {columns, rows, turns});
  }

  void runVector(LaneRunner &runner, const Function &part, bool starts, const Number &row,
                 const Number &column) {
    std::vector<Expr> more;
    for (const SplitArray *each : results)
      append(more, each->lanesAt(indexOf(row, column)));
    for (size_t i = 0; !sweep->turn && i < packed.size(); ++i)
      append(more, packed[i].argumentsAt({column, row, 0}));
    std::vector<std::vector<Expr>> set;
    for (size_t i = 0; starts && i < state.size(); ++i)
      append(more, set.emplace_back(zeroLanes(entry, state[i]->name, state[i]->type)));
    runner.runVector(part, more);
    for (size_t i = 0; i < set.size(); ++i)
      state[i]->storeLanes(indexOf(row, column), set[i]);
    if (!starts)
      runner.storeOutputs();
  }

  void runOne(const Function &part, bool starts, const Number &row, const Number &column) {
    std::vector<Expr> more, set;
    more.reserve(results.size());
    for (const SplitArray *each : results)
      more.push_back(each->valueAt(indexOf(row, column)));
    for (size_t i = 0; !sweep->turn && i < packed.size(); ++i)
      more.push_back(packed[i].valueAt({column, row, 0}));
    for (size_t i = 0; starts && i < state.size(); ++i)
      more.push_back(set.emplace_back(entry.variable(state[i]->name, zero(state[i]->type))));
    const Element found = tile.elements.locate(tile.positionAt(column, row));
    if (!starts)
      return tile.elements.run(part, {found}, more);
    tile.elements.runUnstored(part, {found}, more);
    for (size_t i = 0; i < set.size(); ++i)
      state[i]->store(indexOf(row, column), set[i]);
  }

  /// The output that a row's vectors are aligned for, so that their stores can bypass the cache.
  /// The elements before them run one by one, so they must be cheap.
  std::optional<unsigned> outputToAlign(const Function &part) const {
    constexpr uint64_t largestPart = 48;
    if (sweep->turn || !schedule.light || part.effects.size > largestPart ||
        part.effects.approximate)
      return {};
    for (unsigned stream : tile.elements.streams())
      if (const Variable &each = *entry.parameters[stream];
          each.overwritten && each.type.size() % 4 == 0)
        return stream;
    return {};
  }

  Expr placeOf(unsigned stream, const Number &column, const Number &row) {
    return tile.elements.locate(tile.positionAt(column, row)).places[stream];
  }

  /// Runs the elements of a row before the first aligned one, and returns their count.
  Number runUnaligned(const Function &part, unsigned output, const Number &row) {
    Number count = entry.variable("unaligned", Number(0));
    entry.when(entry.bypassesCache(), [&] {
      // The cache lines that a row shares with other tiles must be read before they are written.
      constexpr unsigned rowsAhead = 8;
      Number later = entry.let("later", least(row + rowsAhead, tile.height - 1));
      for (unsigned isLast : {0, 1}) {
        Expr end = placeOf(output, isLast ? tile.width - 1 : 0, later);
        entry.when(!equal((Number(end.operands[0]) + isLast) % laneCount, 0),
                   [&] { entry.emit(statement(Stmt::Kind::Prefetch, {end, Number(0)})); });
      }
      Number first = placeOf(output, 0, row).operands[0];
      entry.set(count, least((laneCount - first % laneCount) % laneCount, tile.width));
    });
    entry.loop("column", count, [&](const Number &column) { runOne(part, false, row, column); });
    return count;
  }

  /// The part that `starts` a sweep sets its state; the last part stores the outputs.
  void runOnEachElement(const Function &part, bool starts) {
    const Function &alone = tile.optimised(part), &together = inLanes(entry, alone);
    const std::optional<unsigned> aligned = outputToAlign(alone);
    entry.loop("row", tile.height, [&](const Number &row) {
      const Position first = tile.positionAt(0, row);
      Number x = entry.variable("x", first[0] + (aligned ? runUnaligned(alone, *aligned, row) : 0));
      LaneRunner runner(entry, tile.elements, x);
      runner.addRow(first);
      entry.loopWhile(x + laneCount <= first[0] + tile.width, [&] {
        runVector(runner, together, starts, row, entry.let("column", x - first[0]));
        entry.set(x, x + laneCount);
      });
      entry.loop("column", x - first[0], tile.width, 1,
                 [&](const Number &column) { runOne(alone, starts, row, column); });
    });
  }

  void start() {
    state.clear();
    for (const SweepState &each : sweep->state)
      state.push_back(&arrays.emplace_back(entry, each.parameter->name + "_state",
                                           each.parameter->type, panels.columns * panels.rows));
    // Whole strips and rows take their turns, even where they reach past the launch.
    entry.loop("row", rows, [&](const Number &row) {
      Number first = choose(row < tile.height, tile.width / laneCount * laneCount, 0);
      entry.loop("column", first, columns, laneCount, [&](const Number &column) {
        for (const SplitArray *each : state)
          each->storeLanes(indexOf(row, column), zeroLanes(entry, each->name, each->type));
      });
    });
    runOnEachElement(*sweep->before, true);
  }

  Number turnsOfTile() {
    Number turns = tile.valueOf(*sweep->turns, tile.symbolsAt(0, 0, 0));
    if (!sweep->isConditional || !sweep->reached)
      return turns;
    Number reached = entry.variable("reached", truth(false));
    entry.loop("row", tile.height, [&](const Number &row) {
      entry.loop("column", 0, columns, laneCount, [&](const Number &column) {
        Expr marks = state[*sweep->reached]->lanesAt(indexOf(row, column))[0];
        entry.set(reached,
                  reached || node(Op::AnyLane, Scalar::Bool, {convert(marks, Scalar::Bool)}));
      });
    });
    return choose(reached, turns, 0);
  }

  /// Takes a panel's turns for the vectors of one strip in a few rows.
  void takeTurns(const Function &turn, const Number &start, const Number &turns,
                 const Number &strip, const Number &top) {
    struct Held {
      Number row, column;
      std::vector<std::vector<Expr>> state;
    };
    std::vector<Held> held;
    for (unsigned row = 0; row < schedule.rows; ++row)
      for (unsigned column = 0; column < stripWidth; column += laneCount) {
        Held &added = held.emplace_back(Held{top + row, column});
        for (const SplitArray *each : state)
          added.state.push_back(each->lanesAt(indexOf(strip, added.row, column)));
      }
    auto takeTurn = [&](const Number &within) {
      for (const Held &each : held) {
        std::vector<Expr> arguments = tile.constantsAndGathers();
        std::vector<Number> symbols = tile.symbolsAt(strip * stripWidth + each.column, each.row,
                                                     start + within.as(Scalar::UInt));
        symbols[0] = countingLanes(symbols[0]);
        arguments.insert(arguments.end(), symbols.begin(), symbols.end());
        for (const std::vector<Expr> &vectors : each.state)
          append(arguments, vectors);
        for (const PackedPanel &panel : packed)
          append(arguments, panel.argumentsAt(start, strip, {each.column, each.row, within}));
        entry.call(turn, std::move(arguments));
      }
    };
    // Counting costs as much as a light turn of one vector.
    constexpr unsigned unrolled = 8, largestUnrolled = 40;
    Number first = 0;
    if (held.size() == 1 && turn.effects.size <= largestUnrolled) {
      first = entry.let("unrolled", turns - turns % unrolled);
      entry.loop("some", 0, first, unrolled, [&](const Number &some) {
        entry.unrolled("one", unrolled, [&](const Number &one) { takeTurn(some + one); });
      });
    }
    entry.loop("turn", first, turns, 1, takeTurn);
    for (const Held &each : held)
      for (size_t i = 0; i < state.size(); ++i)
        if (sweep->state[i].changes)
          state[i]->storeLanes(indexOf(strip, each.row, each.column), each.state[i]);
  }

  void runSweep() {
    const Function &turn = inLanes(entry, tile.optimised(*sweep->turn));
    start();
    Number all = entry.let("turns", turnsOfTile()),
           done = entry.variable("done", zero(Scalar::UInt));
    entry.loopWhile(done < all, [&] {
      Number turns = entry.let("in_panel", least(all - done, panels.depth).as(Scalar::Index));
      packAll(done, turns);
      // A strip of the panels stays in the nearest cache while all rows pass it.
      entry.loop("strip", columns / stripWidth, [&](const Number &strip) {
        entry.loop("top", 0, rows, schedule.rows,
                   [&](const Number &top) { takeTurns(turn, done, turns, strip, top); });
      });
      entry.set(done, done + turns.as(Scalar::UInt));
    });
    for (size_t i = 0; i < state.size(); ++i)
      if (sweep->state[i].changes)
        results.push_back(state[i]);
  }

  PanelTile &tile;
  Entry &entry;
  const Schedule &schedule;
  const Panels &panels;
  const unsigned stripWidth;
  /// The part of the tile that lies inside the launch, rounded up to what is taken at a time.
  const Number columns, rows;
  std::deque<SplitArray> arrays;
  std::vector<const SplitArray *> results, state;
  const Sweep *sweep = nullptr;
  std::deque<PackedPanel> packed;
};

} // namespace

void mapWithPackedPanels(PanelTile &tile) { PackedTile(tile).run(); }

} // namespace brcc::lowering
