// Loads without clamps, for a box of values whose indices are affine in its two symbols.
#pragma once

#include "codegen/lower/PanelTile.h"

namespace brcc::lowering {

class DirectLoads {
public:
  /// Adjacent values differ in the symbol `along`, and lines of them in `across`. These may be one.
  DirectLoads(PanelTile &tile, unsigned along, unsigned across)
      : tile(tile), along(tile.sweeps.symbols[along]), across(tile.sweeps.symbols[across]) {}

  /// The factors of an index, as formulas.
  struct Slopes {
    ir::Expr along, across;
  };
  /// Nothing unless it is a clamp of an affine index that moves within the box.
  std::optional<Slopes> slopesOf(const ir::Expr &index) const;
  /// Whether it is an access whose adjacent values lie side by side.
  bool isAdjacent(const ir::Expr &access) const;
  /// Whether an index with slopes is in range from these symbols on, for so many further values
  /// and lines.
  Number staysInside(const ir::Expr &clamp, const std::vector<Number> &symbols,
                     const Number &values, const Number &lines) const;
  /// Whether the operand is just an access whose adjacent values lie side by side, and all of its
  /// indices with slopes stay inside.
  Number canLoad(const SweepOperand &operand, const std::vector<Number> &symbols,
                 const Number &values, const Number &lines) const;
  /// Within the gather's buffer, if all indices with slopes stay inside.
  Number offsetOf(const ir::Expr &access, const std::vector<Number> &symbols) const;

private:
  ir::Expr withoutClamps(ir::Expr formula) const;

  PanelTile &tile;
  const ir::Variable *along, *across;
};

} // namespace brcc::lowering
