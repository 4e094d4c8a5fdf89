// The arrays of a work-item that runs in lanes: values with an array for each scalar, and panels.
#pragma once

#include "codegen/lower/DirectLoads.h"
#include "codegen/lower/SplitArray.h"

namespace brcc::lowering {

class PackedPanel {
public:
  PackedPanel(PanelTile &tile, const SweepOperand &operand, const PanelLayout &layout);

  /// Fills so many columns, rows and turns, from the turn `start`.
  void pack(const Number &start, const PanelPlace &size);
  /// The arguments for one vector of elements, in a sweep without a loop.
  std::vector<ir::Expr> argumentsAt(const PanelPlace &place) const;
  /// The same, given the panel's first turn, the strip of columns and the column within it.
  std::vector<ir::Expr> argumentsAt(const Number &start, const Number &strip,
                                    PanelPlace place) const;
  ir::Expr valueAt(const PanelPlace &place) const;

  const PanelLayout layout;

private:
  Number indexOf(const Number &strip, const PanelPlace &place) const;
  Number indexOf(PanelPlace place) const;
  std::vector<ir::Expr> fetch(const Number &start, const PanelPlace &place) const;
  void prefetch(const Number &start, const PanelPlace &place, const Number &bytes) const;
  void packVector(const Number &start, const PanelPlace &place);
  void packTransposed(const Number &start, const PanelPlace &corner, const Number &end);
  void loadBlock(const SplitArray &block, const DirectLoads &direct, const Number &start,
                 const PanelPlace &corner);
  std::vector<Number> symbolsAt(const Number &start, const PanelPlace &place) const;
  /// Whether there is more than one square of lines to transpose.
  bool hasMoreLines() const { return layout.extent[panel::columns] > ir::laneCount; }
  unsigned transposedPiece() const;

  PanelTile &tile;
  Entry &entry;
  const SweepOperand &operand;
  const ir::Function &fetcher;
  SplitArray values;
};

} // namespace brcc::lowering
