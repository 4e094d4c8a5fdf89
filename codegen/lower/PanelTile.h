// What both ways of sharing panels know: the kernel's sweeps, and where the tile lies.
#pragma once

#include "codegen/lower/Elements.h"
#include "codegen/passes/PanelLayout.h"
#include "codegen/passes/Rewrite.h"

namespace brcc::lowering {

/// A column, a row and a turn, counted from the start of a tile or panel.
using PanelPlace = std::array<Number, 3>;

class PanelTile {
public:
  PanelTile(Entry &entry, const Panels &panels);

  Position positionAt(const Number &column, const Number &row);
  /// The values of the symbols. `turn` is a uint.
  std::vector<Number> symbolsAt(const Number &column, const Number &row, const Number &turn);
  /// A formula, as an expression of the entry point.
  ir::Expr valueOf(const ir::Expr &formula, const std::vector<Number> &symbols) const;
  /// The first arguments of a turn or a fetcher.
  std::vector<ir::Expr> constantsAndGathers() const;
  /// One for each operand of a sweep.
  std::vector<PanelLayout> layoutsOf(const Sweep &sweep) const;
  /// A part of the kernel after the passes that run on any optimised kernel.
  const ir::Function &optimised(const ir::Function &part) const;

  Entry &entry;
  const Schedule &schedule;
  const Panels &panels;
  Elements elements;
  const Sweeps sweeps;
  /// How much of the tile lies inside the launch.
  Number width = 0, height = 0;

private:
  Position corner{0, 0, 0, 0};
  Substitution uniforms;
};

void mapWithGroupPanels(PanelTile &tile);
void mapWithPackedPanels(PanelTile &tile);

} // namespace brcc::lowering
