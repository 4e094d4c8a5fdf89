// One operand's panel in local memory. Each member fetches its share into registers, where the
// loads can be under way while the group works on the panel before.
#pragma once

#include "codegen/lower/DirectLoads.h"

namespace brcc::lowering {

class GroupPanel {
public:
  /// `member` is a uint.
  GroupPanel(PanelTile &tile, const SweepOperand &operand, const PanelLayout &layout,
             Number member);

  /// Whether this member's affine indices stay in range and aligned, in the whole panels from the
  /// turn `start` to the one that starts `further` turns later.
  Number mayFetchDirectly(const Number &start, const Number &further);
  /// For the panel that starts at this turn. A direct fetch drops clamps, and loads whole runs.
  void fetch(const Number &start, bool isDirect);
  /// The same, where only so many of the panel's turns are wanted.
  void fetchFirst(const Number &start, const Number &turns, bool isDirect);
  /// Puts what was fetched into one of the two sides.
  void stage(const Number &side);

  /// The place of one value.
  ir::Expr at(const Number &side, const PanelPlace &place) const;

  const SweepOperand &operand;
  const PanelLayout layout;

private:
  bool loadsRun(const ir::Expr &access) const {
    return layout.fetchRun > 1 && direct.isAdjacent(access);
  }
  Number isAligned(const ir::Expr &access, const std::vector<Number> &symbols) const;
  void fetchRun(const Number &slot, const PanelPlace &place, const Number &start, bool isDirect);
  PanelPlace placeOf(const Number &run) const;
  void forEachRun(const std::function<void(const Number &slot, const PanelPlace &)> &body);
  std::vector<Number> symbolsAt(PanelPlace place, const Number &start, const Number &within) const;

  PanelTile &tile;
  Entry &entry;
  Number member;
  DirectLoads direct;
  unsigned runs, slots;
  ir::Expr panel, fetched;
};

} // namespace brcc::lowering
