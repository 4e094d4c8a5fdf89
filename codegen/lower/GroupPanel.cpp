#include "codegen/lower/GroupPanel.h"
#include "ir/Walk.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace brcc::lowering {

using namespace ir;

GroupPanel::GroupPanel(PanelTile &tile, const SweepOperand &operand, const PanelLayout &layout,
                       Number member)
    : operand(operand), layout(layout), tile(tile), entry(tile.entry), member(std::move(member)),
      direct(tile, layout.fetchRun > 1 ? symbolOf(layout.along, tile.panels) : turnSymbol,
             turnSymbol),
      runs(layout.extent[0] * layout.extent[1] * layout.extent[2] / layout.fetchRun),
      slots(geometry::divideUp(runs, tile.schedule.group)),
      panel(entry.unset(operand.gather->name + "_panel", operand.value.type,
                        layout.count * (tile.panels.alternates ? 2 : 1), Space::Group)) {
  Type all = operand.value.type;
  all.extents = {slots * layout.fetchRun};
  fetched = entry.variable(operand.gather->name + "_fetched", zero(all));
}

Expr GroupPanel::at(const Number &side, const PanelPlace &place) const {
  Number offset = 0;
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    if (layout.extent[dimension] > 1)
      offset = offset + place[dimension] * layout.stride[dimension];
  if (layout.skewed)
    offset = offset + (offset >> std::countr_zero(memoryBanks)) * raggedRun;
  return element(panel, side * layout.count + offset);
}

// Adjacent members take adjacent runs. Where the panel lies the other way, they go on to the next
// line after one cache line's worth, which spreads their stores over the banks.
PanelPlace GroupPanel::placeOf(const Number &run) const {
  const unsigned inLine = layout.extent[layout.along] / layout.fetchRun;
  const unsigned together =
      layout.along == layout.innermost ? inLine : std::gcd(inLine, memoryBanks / layout.fetchRun);
  PanelPlace place{0, 0, 0};
  Number rest = run / together;
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    if (dimension != layout.along) {
      place[dimension] = (rest % layout.extent[dimension]).as(Scalar::Index);
      rest = rest / layout.extent[dimension];
    }
  Number further = together == inLine ? Number(zero(Scalar::UInt)) : rest * together;
  place[layout.along] = ((further + run % together) * layout.fetchRun).as(Scalar::Index);
  for (Number &coordinate : place)
    coordinate = entry.let("at", coordinate);
  return place;
}

void GroupPanel::forEachRun(const std::function<void(const Number &, const PanelPlace &)> &body) {
  entry.unrolled("slot", slots, [&](const Number &slot) {
    Number run = entry.let("run", member + slot.as(Scalar::UInt) * tile.schedule.group);
    const PanelPlace place = placeOf(run);
    entry.when(runs % tile.schedule.group == 0 ? truth(true) : run < runs,
               [&] { body(slot, place); });
  });
}

// A run beyond the launch is never used, so it may as well be one that lies inside the gather.
std::vector<Number> GroupPanel::symbolsAt(PanelPlace place, const Number &start,
                                          const Number &within) const {
  if (!place[panel::columns].is(0))
    place[panel::columns] = choose(place[panel::columns] < tile.width, place[panel::columns], 0);
  if (!place[panel::rows].is(0))
    place[panel::rows] = choose(place[panel::rows] < tile.height, place[panel::rows], 0);
  place[layout.along] = place[layout.along] + within;
  return tile.symbolsAt(place[panel::columns], place[panel::rows],
                        start.as(Scalar::UInt) + place[panel::turns].as(Scalar::UInt));
}

Number GroupPanel::isAligned(const Expr &access, const std::vector<Number> &symbols) const {
  const unsigned gather = entry.kernel.function->numberOf(access.variable);
  const Expr &last = access.operands.back();
  const std::optional<DirectLoads::Slopes> slopes = direct.slopesOf(last);
  if (!slopes)
    return truth(false);
  Expr bits = Number(tile.valueOf(slopes->across, symbols)).as(Scalar::UInt) * tile.panels.depth;
  auto include = [&](const Number &number) {
    bits = binary(Op::BitOr, bits, number.as(Scalar::UInt));
  };
  include(tile.valueOf(last.operands[0], symbols));
  include(entry.offsetOf(gather));
  for (unsigned axis = 1; axis < access.variable->rank; ++axis)
    include(entry.strideOf(gather, axis));
  return equal(Number(bits) & (layout.fetchRun - 1), 0);
}

Number GroupPanel::mayFetchDirectly(const Number &start, const Number &further) {
  Number may = entry.variable(operand.gather->name + "_is_direct", truth(true));
  forEachRun([&](const Number &, const PanelPlace &place) {
    const std::vector<Number> symbols = symbolsAt(place, start, 0);
    forEachNode(operand.value, [&](const Expr &part) {
      if (direct.slopesOf(part))
        entry.set(may, may && direct.staysInside(part, symbols, layout.fetchRun - 1, further));
      if (loadsRun(part))
        entry.set(may, may && isAligned(part, symbols));
    });
  });
  return may;
}

void GroupPanel::fetch(const Number &start, bool isDirect) {
  forEachRun(
      [&](const Number &slot, const PanelPlace &place) { fetchRun(slot, place, start, isDirect); });
}

// A member that has fetched all that is wanted repeats its first run, which needs no branch.
void GroupPanel::fetchFirst(const Number &start, const Number &turns, bool isDirect) {
  const PanelPlace first = placeOf(member);
  forEachRun([&](const Number &slot, PanelPlace place) {
    Number isWanted = entry.let("is_wanted", place[panel::turns] < turns);
    for (unsigned dimension = 0; dimension < 3; ++dimension)
      if (!place[dimension].is(0))
        place[dimension] =
            entry.let("wanted", choose(isWanted, place[dimension], first[dimension]));
    fetchRun(slot, place, start, isDirect);
  });
}

void GroupPanel::fetchRun(const Number &slot, const PanelPlace &place, const Number &start,
                          bool isDirect) {
  std::vector<std::pair<Expr, Expr>> loaded;
  forEachNode(operand.value, [&](const Expr &part) {
    if (isDirect && loadsRun(part))
      loaded.emplace_back(part, entry.loadRun(entry.kernel.function->numberOf(part.variable),
                                              direct.offsetOf(part, symbolsAt(place, start, 0)),
                                              layout.fetchRun));
  });
  entry.unrolled("i", layout.fetchRun, [&](const Number &i) {
    std::function<Expr(const Expr &)> unclamped = [&](const Expr &part) -> Expr {
      for (const auto &[access, run] : loaded)
        if (sameTree(access, part))
          return element(run, i);
      Expr changed = part;
      std::ranges::transform(part.operands, changed.operands.begin(), unclamped);
      return direct.slopesOf(part) ? convert(std::move(changed.operands[0]), Scalar::Index)
                                   : changed;
    };
    entry.set(element(fetched, slot * layout.fetchRun + i),
              tile.valueOf(isDirect ? unclamped(operand.value) : operand.value,
                           symbolsAt(place, start, i)));
  });
}

void GroupPanel::stage(const Number &side) {
  const unsigned count = layout.fetchRun;
  const bool storesRuns =
      count > 1 && layout.along == layout.innermost && operand.value.type.isScalar();
  forEachRun([&](const Number &slot, const PanelPlace &first) {
    Expr run = storesRuns ? entry.unset("run", operand.value.type, count) : Expr();
    entry.unrolled("i", count, [&](const Number &i) {
      PanelPlace place = first;
      place[layout.along] = place[layout.along] + i;
      entry.set(storesRuns ? element(run, i) : at(side, place), element(fetched, slot * count + i));
    });
    if (storesRuns)
      entry.storeRun(at(side, first), run);
  });
}

} // namespace brcc::lowering
