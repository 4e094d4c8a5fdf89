// A team of a group's members runs all stages on a row, or on a piece of one. Each keeps its
// elements' values in registers, and only the totals of their runs meet in local memory. Elements
// past the end run on zeros, and touch no stream.
#include "codegen/lower/Operator.h"
#include "codegen/lower/Stages.h"

#include <algorithm>

namespace brcc::lowering {
namespace {

using namespace ir;
using What = WorkItemQuery::What;

/// The most totals that one member folds between two barriers.
constexpr unsigned radix = 16;

class TeamRunner {
public:
  TeamRunner(Entry &entry, const StagedRows &way)
      : entry(entry), way(way), group(entry.schedule.group), calls(entry), fusion(calls.fusion),
        member(entry.let("member", workItem(What::InGroup, 0))),
        team(entry.let("team", member / way.team)), place(entry.let("place", member % way.team)),
        cells(size_t{way.turns} * way.run) {
    entry.requireGroup({group, 1, 1});
    Cut cut(entry);
    Number wanted = entry.let("wanted", workItem(What::Group, 0) * (group / way.team) + team);
    number = entry.let("number", least(wanted, cut.pieces() - 1));
    Cut::Piece piece = cut.pieceAt(number);
    start = piece.start;
    size = entry.let("present", choose(wanted < cut.pieces(), piece.size, 0));
    for (const Fusion::Call &call : fusion.calls)
      if (call.folds())
        declareTotals(call.function->find(Role::Reduce)->type);
  }

  void run() {
    if (fusion.footprint.usesPosition)
      locateCells();
    for (unsigned stage = 0; stage < fusion.stages(); ++stage) {
      for (unsigned value : calls.loadedIn(stage, true))
        row.values[value] =
            calls.saved(calls.nameOf(value), {entry.element(fusion.values[value].loaded, number)});
      calls.runStage(stage, true, row);
      for (unsigned value : calls.loadedIn(stage, false))
        load(value);
      for (Cell &cell : cells)
        calls.runStage(stage, false, cell,
                       [&](const Fusion::Link &link) { return row.values.at(link.from); });
      for (unsigned value : calls.stored(false))
        if (fusion.values[value].stage == stage)
          store(value);
      for (const Fusion::Call &call : fusion.calls)
        if (call.stage == stage && call.folds())
          row.values[call.linkOf(Role::Reduce).to] = fold(call);
    }
    entry.when(equal(place, 0) && size > 0, [&] {
      for (unsigned value : calls.stored(true))
        entry.set(entry.element(fusion.values[value].stored, number), row.values.at(value)[0]);
    });
  }

private:
  /// One array for each level of the tree. Folds of one type take turns at them.
  struct Totals {
    Type type;
    std::vector<GroupElements> levels;
  };

  /// How many totals a team has at each level, and how many of them a member folds.
  std::vector<std::pair<unsigned, unsigned>> levels() const {
    std::vector<std::pair<unsigned, unsigned>> all;
    if (way.team == 1)
      return all;
    all.emplace_back(way.team * way.turns, way.turns);
    for (unsigned count = way.team; count > 1; count /= all.back().second)
      all.emplace_back(count, std::min(count, radix));
    return all;
  }

  void declareTotals(const Type &type) {
    if (std::ranges::count(totals, type, &Totals::type) != 0)
      return;
    totals.push_back({type});
    for (auto [count, folded] : levels())
      totals.back().levels.emplace_back(entry, "totals", type, count * (group / way.team));
  }

  /// Within the piece.
  Number offsetOf(size_t cell) const {
    return (place + cell / way.run * way.team) * way.run + cell % way.run;
  }

  Number isPresent(const Number &offset) const { return way.isFull ? truth(true) : offset < size; }

  void locateCells() {
    for (size_t first = 0; first < cells.size(); first += way.vector) {
      Position at = positionOf(entry, start + offsetOf(first));
      for (unsigned i = 0; i < way.vector; ++i)
        cells[first + i].at = {at[0] + i, at[1], at[2], at[3]};
    }
  }

  void load(unsigned value) {
    unsigned operand = fusion.values[value].loaded;
    for (size_t first = 0; first < cells.size(); first += way.vector) {
      Value own = calls.saved(calls.nameOf(value), Value(way.vector, zero(calls.typeOf(value))));
      entry.when(isPresent(offsetOf(first)), [&] {
        Number at = start + offsetOf(first);
        if (way.vector == 1)
          return entry.set(own[0], entry.element(operand, at));
        Expr loaded = entry.loadRun(operand, at, way.vector);
        for (unsigned i = 0; i < way.vector; ++i)
          entry.set(own[i], element(loaded, Number(i)));
      });
      for (unsigned i = 0; i < way.vector; ++i)
        cells[first + i].values[value] = {own[i]};
    }
  }

  void store(unsigned value) {
    unsigned operand = fusion.values[value].stored;
    for (size_t first = 0; first < cells.size(); first += way.vector)
      entry.when(isPresent(offsetOf(first)), [&] {
        Number at = start + offsetOf(first);
        if (way.vector == 1)
          return entry.set(entry.element(operand, at), cells[first].values.at(value)[0]);
        Expr results = entry.unset("results", calls.typeOf(value), way.vector);
        for (unsigned i = 0; i < way.vector; ++i)
          entry.set(element(results, Number(i)), cells[first + i].values.at(value)[0]);
        entry.storeRun(operand, at, results);
      });
  }

  /// Folds adjacent values, each of which stands for `span` elements. The first starts at `offset`,
  /// and those that start past the piece are left out. So many of them are present together.
  Value foldPresent(const Fusion::Call &call, std::span<const Value> values, const Number &offset,
                    unsigned span, unsigned together = 1) {
    if (values.size() == 1)
      return values[0];
    size_t half = values.size() / 2;
    Number middle = offset + half * span;
    Value left = foldPresent(call, values.first(half), offset, span, together);
    Value total = calls.combine(
        call, left, foldPresent(call, values.subspan(half), middle, span, together), false);
    if (half >= together)
      entry.when(!isPresent(middle), [&] { entry.set(total[0], left[0]); });
    return total;
  }

  /// Every member of the team gets the result.
  Value fold(const Fusion::Call &call) {
    const Type &type = call.function->find(Role::Reduce)->type;
    std::vector<Value> own;
    for (size_t first = 0; first < cells.size(); first += way.run) {
      std::vector<Value> run;
      run.reserve(way.run);
      for (unsigned i = 0; i < way.run; ++i)
        run.push_back(
            {calls.converted(cells[first + i].values.at(call.linkOf(Role::Input).from)[0], type)});
      own.push_back(foldPresent(call, run, offsetOf(first), 1, way.vector));
    }
    if (way.team == 1)
      return foldPresent(call, own, 0, way.run);

    const auto &arrays = std::ranges::find(totals, type, &Totals::type)->levels;
    const auto sizes = levels();
    for (unsigned turn = 0; turn < way.turns; ++turn)
      entry.set(arrays[0][(team * way.turns + turn) * way.team + place][0], own[turn][0]);
    unsigned span = way.run;
    auto foldFrom = [&](size_t level, const Number &part) {
      auto [count, folded] = sizes[level];
      std::vector<Value> parts;
      parts.reserve(folded);
      for (unsigned i = 0; i < folded; ++i)
        parts.push_back(calls.saved("part", arrays[level][team * count + part * folded + i]));
      return foldPresent(call, parts, part * (folded * span), span);
    };
    for (size_t level = 0; level + 1 < sizes.size(); span *= sizes[level++].second) {
      entry.localBarrier();
      unsigned next = sizes[level + 1].first;
      entry.when(next == way.team ? truth(true) : place < next, [&] {
        entry.set(arrays[level + 1][team * next + place][0], foldFrom(level, place)[0]);
      });
    }
    entry.localBarrier();
    return foldFrom(sizes.size() - 1, 0);
  }

  Entry &entry;
  const StagedRows &way;
  const unsigned group;
  FusedCalls calls;
  const Fusion &fusion;
  /// The member's number in its group, its team's, and its own in that.
  const Number member, team, place;
  /// Of the piece. A team that has none repeats the last, with a size of 0.
  Number number = 0, start = 0, size = 0;
  std::vector<Cell> cells;
  Cell row;
  std::vector<Totals> totals;
};

} // namespace

void runRowsInGroups(Entry &entry, const StagedRows &way) { TeamRunner(entry, way).run(); }

} // namespace brcc::lowering
