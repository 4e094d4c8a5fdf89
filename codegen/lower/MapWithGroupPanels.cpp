// A group shares panels in local memory, and each of its workers keeps a few elements in registers.
// No barrier lies under a condition, which some drivers get wrong.
#include "codegen/lower/GroupPanel.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <numeric>

namespace brcc::lowering {
namespace {

using namespace ir;

/// The most nodes that are written out for the turns of a panel, and for the end of the kernel.
constexpr uint64_t largestUnrolledTurns = 16'000, largestUnrolledEnd = 6000;
constexpr unsigned mostUnrolledTurns = 32, unrolledRaggedTurns = 16;
/// Elements whose turns lie further apart than this do not share panels.
constexpr unsigned widestHole = 64;

class GroupTile {
public:
  explicit GroupTile(PanelTile &tile)
      : tile(tile), entry(tile.entry), schedule(tile.schedule), panels(tile.panels),
        across(panels.columns / schedule.columns), down(panels.rows / schedule.rows),
        held(schedule.columns * schedule.rows),
        member(entry.let("member", workItem(WorkItemQuery::What::InGroup, 0).as(Scalar::UInt))),
        works(across * down == schedule.group ? truth(true) : member < across * down),
        x(entry.let("x", (member / (panels.strip * down) * panels.strip + member % panels.strip)
                             .as(Scalar::Index))),
        y(entry.let("y", (member / panels.strip % down).as(Scalar::Index))) {}

  void run() {
    entry.requireGroup({schedule.group, 1, 1});
    for (const Sweep &each : tile.sweeps.each) {
      sweep = &each;
      shared.clear();
      std::vector<PanelLayout> layouts = tile.layoutsOf(each);
      for (size_t i = 0; i < layouts.size(); ++i)
        shared.emplace_back(tile, each.operands[i], layouts[i], member);
      if (!each.turn) {
        runOnce();
        continue;
      }
      start();
      each.turns ? runEvenly() : runRagged();
      for (size_t i = 0; i < state.size(); ++i)
        if (each.state[i].changes)
          results.push_back(state[i]);
    }
    entry.when(works, [&] { finish(); });
  }

private:
  using ElementBody = std::function<void(const Number &row, const Number &column)>;

  // Of the tile, for one of this worker's. Its runs lie a whole line of workers apart.
  Number columnOf(const Number &own) const {
    return (own / schedule.vector * across + x) * schedule.vector + own % schedule.vector;
  }
  Number rowOf(const Number &own) const {
    const unsigned run = rowRunOf(schedule);
    return (own / run * down + y) * run + own % run;
  }
  Number isInside(const Number &row, const Number &column) const {
    return columnOf(column) < tile.width && rowOf(row) < tile.height;
  }
  Element locate(const Number &row, const Number &column) const {
    return tile.elements.locate(tile.positionAt(columnOf(column), rowOf(row)));
  }
  void forEachHeld(const ElementBody &body) const {
    entry.unrolled("row", schedule.rows, [&](const Number &row) {
      entry.unrolled("column", schedule.columns, [&](const Number &column) { body(row, column); });
    });
  }
  std::vector<Expr> partsOf(const std::vector<Expr> &arrays, const Number &row,
                            const Number &column) const {
    std::vector<Expr> parts;
    parts.reserve(arrays.size());
    for (const Expr &array : arrays)
      parts.push_back(element(array, row * schedule.columns + column));
    return parts;
  }

  /// A function takes whole variables by reference, so the state goes through copies.
  void withState(const Number &row, const Number &column, bool setsAll,
                 const std::function<void(const std::vector<Expr> &)> &body) const {
    std::vector<Expr> places = partsOf(state, row, column), copies;
    copies.reserve(places.size());
    for (size_t i = 0; i < places.size(); ++i)
      copies.push_back(entry.variable(sweep->state[i].parameter->name,
                                      setsAll ? zero(places[i].type) : places[i]));
    body(copies);
    for (size_t i = 0; i < places.size(); ++i)
      if (setsAll || sweep->state[i].changes)
        entry.set(places[i], copies[i]);
  }

  void start() {
    turn = &tile.optimised(*sweep->turn);
    const Function &before = tile.optimised(*sweep->before);
    state.clear();
    for (const SweepState &each : sweep->state)
      state.push_back(entry.unset(each.parameter->name + "_held", each.parameter->type, held));
    // Without a test, a driver sees which elements start with the same values.
    const bool needsTest = before.effects.loops || sweep->reached || !sweep->turns ||
                           std::ranges::any_of(tile.elements.streams(),
                                               [&](unsigned stream) {
                                                 return !entry.parameters[stream]->overwritten;
                                               }) ||
                           !schedule.dense;
    forEachHeld([&](const Number &row, const Number &column) {
      withState(row, column, true, [&](const std::vector<Expr> &copies) {
        std::vector<Expr> more = partsOf(results, row, column);
        more.insert(more.end(), copies.begin(), copies.end());
        entry.when(needsTest ? works && isInside(row, column) : truth(true),
                   [&] { tile.elements.runUnstored(before, {locate(row, column)}, more); });
      });
    });
  }

  /// What this worker's elements need of one turn of a panel: a function of the row and column.
  std::function<Expr(const Number &, const Number &)>
  readPanel(const GroupPanel &panel, const Number &side, const Number &within) const {
    const PanelLayout &layout = panel.layout;
    const std::array<unsigned, 2> own{layout.extent[panel::columns] > 1 ? schedule.columns : 1,
                                      layout.extent[panel::rows] > 1 ? schedule.rows : 1};
    Expr values = entry.unset(panel.operand.gather->name + "_values", panel.operand.value.type,
                              own[0] * own[1]);
    entry.unrolled("first", own[0] * own[1] / layout.readRun, [&](const Number &number) {
      Number first = number * layout.readRun;
      Expr place = panel.at(side, {columnOf(first % own[0]), rowOf(first / own[0]), within});
      if (layout.readRun == 1)
        return entry.set(element(values, first), place);
      Expr run = entry.loadRun(place, layout.readRun);
      entry.unrolled("i", layout.readRun, [&](const Number &i) {
        entry.set(element(values, first + i), element(run, i));
      });
    });
    return [=](const Number &row, const Number &column) {
      return element(values, (own[1] > 1 ? row : 0) * own[0] + (own[0] > 1 ? column : 0));
    };
  }

  void callTurn(const Number &row, const Number &column, const Number &number,
                const std::vector<Expr> &operands) const {
    withState(row, column, false, [&](const std::vector<Expr> &copies) {
      std::vector<Expr> arguments = tile.constantsAndGathers();
      arguments.push_back(vectorOf(tile.positionAt(columnOf(column), rowOf(row)), Scalar::Int));
      arguments.push_back(number);
      arguments.insert(arguments.end(), copies.begin(), copies.end());
      arguments.insert(arguments.end(), operands.begin(), operands.end());
      entry.call(*turn, std::move(arguments));
    });
  }

  /// One turn of the panel that starts at turn `start`, for all of this worker's elements.
  void takeTurn(const Number &side, const Number &start, const Number &within) const {
    std::vector<std::function<Expr(const Number &, const Number &)>> readers;
    readers.reserve(shared.size());
    for (const GroupPanel &each : shared)
      readers.push_back(readPanel(each, side, within));
    forEachHeld([&](const Number &row, const Number &column) {
      std::vector<Expr> operands;
      operands.reserve(readers.size());
      for (const auto &reader : readers)
        operands.push_back(reader(row, column));
      callTurn(row, column, start + within.as(Scalar::UInt), operands);
    });
  }

  /// A power of two.
  unsigned unrolledTurns(unsigned most) const {
    const uint64_t fit =
        turn->effects.loops ? 1 : largestUnrolledTurns / (held * (turn->effects.size + 1));
    return std::bit_floor(std::clamp<uint64_t>(fit, 1, most));
  }

  void fetchAll(const Number &start, const Number &isDirect) {
    auto fetch = [&](bool directly) {
      for (GroupPanel &each : shared)
        each.fetch(start, directly);
    };
    entry.when(isDirect, [&] { fetch(true); }, [&] { fetch(false); });
  }

  Number mayFetchDirectly(const Number &start, const Number &further) {
    Number may = truth(true);
    for (GroupPanel &each : shared)
      may = may && each.mayFetchDirectly(start, further);
    return entry.let("is_direct", may);
  }

  void stageAll(const Number &side) {
    for (GroupPanel &each : shared)
      each.stage(side);
    entry.localBarrier();
  }

  Number firstSide() const {
    return panels.alternates ? Number(entry.variable("side", Number(0))) : 0;
  }
  void leavePanel(const Number &side) const {
    panels.alternates ? entry.set(side, Number(1) - side) : entry.localBarrier();
  }

  /// Whether a condition holds for any member.
  Number holdsForAny(const Number &condition) const {
    Expr flag = element(entry.unset("any", Scalar::Int, 1, Space::Group), Number(0));
    entry.when(equal(member, 0), [&] { entry.set(flag, zero(Scalar::Int)); });
    entry.localBarrier();
    entry.when(condition, [&] {
      Stmt raise = statement(Stmt::Kind::Atomic, {flag, integer(Scalar::Int, 1)});
      raise.payload = Atomic::Max;
      entry.emit(std::move(raise));
    });
    entry.localBarrier();
    return entry.let("is_any", Number(flag).as(Scalar::Bool));
  }

  void runOnce() {
    const Number none = zero(Scalar::UInt);
    fetchAll(none, mayFetchDirectly(none, none));
    stageAll(0);
    for (const GroupPanel &each : shared)
      results.push_back(
          entry.unset(each.operand.gather->name + "_held", each.operand.value.type, held));
    entry.when(works, [&] {
      for (size_t i = 0; i < shared.size(); ++i) {
        auto reader = readPanel(shared[i], 0, 0);
        forEachHeld([&](const Number &row, const Number &column) {
          entry.set(partsOf(results, row, column)[i], reader(row, column));
        });
      }
    });
  }

  Number evenTurns() const {
    Number turns = tile.valueOf(*sweep->turns, tile.symbolsAt(0, 0, 0));
    if (!sweep->isConditional || !sweep->reached)
      return turns;
    Number reached = entry.variable("reached", truth(false));
    forEachHeld([&](const Number &row, const Number &column) {
      entry.set(reached,
                reached || Number(partsOf(state, row, column)[*sweep->reached]).as(Scalar::Bool));
    });
    return choose(holdsForAny(reached), turns, 0);
  }

  void runEvenly() {
    const unsigned depth = panels.depth,
                   unrolled = std::gcd(depth, unrolledTurns(mostUnrolledTurns));
    Number turns = entry.let("turns", evenTurns());
    Number whole = entry.let("whole", turns - turns % depth);
    Number isDirect = mayFetchDirectly(0, whole - depth);
    Number start = entry.variable("start", zero(Scalar::UInt)), side = firstSide();
    auto fetch = [&](const Number &next) {
      entry.when(next < turns, [&] { fetchAll(next, isDirect && next < whole); });
    };
    fetch(start);
    entry.loopWhile(start < whole, [&] {
      stageAll(side);
      fetch(start + depth);
      entry.when(works, [&] {
        entry.loop("some", depth / unrolled, [&](const Number &some) {
          entry.unrolled("turn", unrolled,
                         [&](const Number &one) { takeTurn(side, start, some * unrolled + one); });
        });
      });
      entry.set(start, start + depth);
      leavePanel(side);
    });
    stageAll(side);
    entry.when(works, [&] {
      entry.loop("turn", (turns - whole).as(Scalar::Index),
                 [&](const Number &within) { takeTurn(side, start, within); });
    });
  }

  // The panels cover the turns from the first worker's start to the last one's end. A worker whose
  // turns lie elsewhere fetches for itself, and so do all if there is a hole between two.
  void runRagged() {
    Number first = entry.let("first", element(state[sweep->first], Number(0)));
    Number end = entry.let("end", element(state[sweep->end], Number(0)));
    Expr ends = entry.unset("ends", Scalar::Long, across + 1, Space::Group);
    entry.when(equal(member, 0), [&] { entry.set(element(ends, Number(0)), first); });
    entry.when(works, [&] { entry.set(element(ends, x + 1), end); });
    entry.localBarrier();
    Number hasHole =
        holdsForAny(works && x < tile.width && first > Number(element(ends, x)) + widestHole);
    Number low = entry.let("low", element(ends, Number(0)));
    Number high = entry.let("high", choose(hasHole, low, element(ends, tile.width)));
    Number shares = entry.let("shares", first >= low && end <= high);
    Number start = entry.variable("start", low & -static_cast<int>(raggedRun)), side = firstSide();
    Number isDirect = panels.wideLoads == 0
                          ? truth(false)
                          : mayFetchDirectly(start.as(Scalar::UInt),
                                             least(high - start, INT32_MAX).as(Scalar::UInt));
    auto fetch = [&](const Number &next) {
      entry.when(next < high, [&] {
        Number turns = entry.let("turns", least(high - next, panels.depth).as(Scalar::Index));
        auto fetchFirst = [&](bool directly) {
          for (GroupPanel &each : shared)
            each.fetchFirst(next.as(Scalar::UInt), turns, directly);
        };
        entry.when(
            isDirect && high - low < INT32_MAX - raggedRun, [&] { fetchFirst(true); },
            [&] { fetchFirst(false); });
      });
    };
    fetch(start);
    entry.loopWhile(start < high, [&] {
      stageAll(side);
      fetch(start + panels.depth);
      entry.when(shares && first < start + panels.depth && end > start, [&] {
        takeTurns(side, start.as(Scalar::UInt),
                  choose(first > start, first - start, 0).as(Scalar::Index),
                  least(end - start, panels.depth).as(Scalar::Index));
      });
      entry.set(start, start + panels.depth);
      leavePanel(side);
    });
    entry.loop("alone", choose(shares, end, first), end, 1, [&](const Number &counter) {
      std::vector<Expr> operands;
      operands.reserve(shared.size());
      for (const SweepOperand &each : sweep->operands)
        operands.push_back(tile.valueOf(each.value, tile.symbolsAt(x, 0, counter)));
      callTurn(0, 0, counter.as(Scalar::UInt), operands);
    });
  }

  /// Takes those of an aligned run of turns that are wanted.
  void takeRun(const Number &side, const Number &start, const Number &first,
               const std::function<Number(const Number &)> &isWanted) const {
    std::vector<Expr> runs(shared.size());
    for (size_t i = 0; i < shared.size(); ++i)
      if (shared[i].layout.skewed && shared[i].operand.value.type.isScalar())
        runs[i] = entry.loadRun(shared[i].at(side, {x, 0, first}), raggedRun);
    entry.unrolled("turn", raggedRun, [&](const Number &one) {
      std::vector<Expr> operands(shared.size());
      for (size_t i = 0; i < shared.size(); ++i)
        operands[i] =
            runs[i].variable ? element(runs[i], one) : shared[i].at(side, {x, 0, first + one});
      entry.when(isWanted(first + one),
                 [&] { callTurn(0, 0, start + (first + one).as(Scalar::UInt), operands); });
    });
  }

  // A long row is one chain of arithmetic, so it reads far ahead and tests nothing on the way.
  void takeTurns(const Number &side, const Number &start, const Number &from,
                 const Number &to) const {
    const unsigned batch = unrolledTurns(unrolledRaggedTurns);
    Number first = entry.let("first", from), end = entry.let("end", to);
    Number within = entry.variable("within", first & -static_cast<int>(raggedRun));
    entry.loopWhile(within < end, [&] {
      takeRun(side, start, within, [&](const Number &each) { return each >= first && each < end; });
      entry.set(within, within + raggedRun);
      entry.when(batch > raggedRun ? within + 2 * batch <= end : truth(false), [&] {
        entry.loopWhile(within + batch <= end, [&] {
          entry.unrolled("run", batch / raggedRun, [&](const Number &run) {
            takeRun(side, start, within + run * raggedRun,
                    [](const Number &) { return truth(true); });
          });
          entry.set(within, within + batch);
        });
      });
    });
  }

  void finish() {
    const Function &after = tile.optimised(*tile.sweeps.after);
    const unsigned run = schedule.dense ? schedule.vector : 1;
    auto whole = [&] {
      entry.unrolled("row", schedule.rows, [&](const Number &row) {
        entry.unrolled("run", schedule.columns / run, [&](const Number &number) {
          auto more = [&](const Number &i) { return partsOf(results, row, number * run + i); };
          Element first = locate(row, number * run);
          run > 1 ? tile.elements.runAdjacent(after, first, run, more)
                  : tile.elements.run(after, {first}, more(0));
        });
      });
    };
    // A loop cannot index registers, so it gets copies, which lie in memory.
    auto oneByOne = [&] {
      std::vector<Expr> copies;
      for (const Expr &array : results) {
        copies.push_back(entry.unset("result", array.type));
        entry.unrolled("i", held, [&](const Number &i) {
          entry.set(element(copies.back(), i), element(array, i));
        });
      }
      entry.loop("row", schedule.rows, [&](const Number &row) {
        entry.loop("column", schedule.columns, [&](const Number &column) {
          entry.when(isInside(row, column), [&] {
            tile.elements.run(after, {locate(row, column)}, partsOf(copies, row, column));
          });
        });
      });
    };
    // Every element is tested on its own where the worker's are not all inside and aligned.
    auto tested = [&] {
      forEachHeld([&](const Number &row, const Number &column) {
        entry.when(isInside(row, column), [&] {
          tile.elements.run(after, {locate(row, column)}, partsOf(results, row, column));
        });
      });
    };
    if (!schedule.dense || after.effects.loops || held * after.effects.size > largestUnrolledEnd)
      return held == 1 ? tested() : oneByOne();
    entry.when(run == 1 ? truth(false)
                        : isInside(schedule.rows - 1, schedule.columns - 1) &&
                              equal(tile.elements.width() % run, 0),
               whole, tested);
  }

  PanelTile &tile;
  Entry &entry;
  const Schedule &schedule;
  const Panels &panels;
  /// The workers in each direction, and the elements of each.
  const unsigned across, down, held;
  const Number member, works, x, y;
  /// Arrays with a value for each element that is held.
  std::vector<Expr> results, state;
  const Sweep *sweep = nullptr;
  const Function *turn = nullptr;
  std::deque<GroupPanel> shared;
};

} // namespace

void mapWithGroupPanels(PanelTile &tile) { GroupTile(tile).run(); }

} // namespace brcc::lowering
