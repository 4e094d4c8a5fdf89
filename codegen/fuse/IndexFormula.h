// Works out a gather's index for each position. So it does not matter how a program spells a clamp
// or a wrap.
#pragma once

#include "codegen/fuse/Stencil.h"

namespace brcc::fusion {

/// An index is the position plus this offset, wherever that lies inside.
struct Shift {
  int offset;
  Edge edge;
};

class IndexFormulas {
public:
  IndexFormulas(const ir::Function &kernel, const geometry::Shape &shape,
                const Constants &constants)
      : kernel(kernel), shape(shape), constants(constants) {}

  /// Nothing if the formula does anything else at some position along the axis.
  std::optional<Shift> shiftOf(const ir::Expr &formula, const ir::Variable &gather,
                               const ir::Variable &position, unsigned axis);

  // What the answers so far depend on.
  bool usedShape = false;
  std::set<unsigned> usedConstants;

private:
  ir::Expr withKnownValues(ir::Expr formula, const ir::Variable &gather);
  std::optional<Shift> tryEachPosition(const ir::Expr &formula, const ir::Variable &position,
                                       unsigned axis) const;

  const ir::Function &kernel;
  const geometry::Shape &shape;
  const Constants &constants;
  /// Many reads of a stencil have one formula.
  std::vector<std::pair<ir::Expr, std::optional<Shift>>> tried;
};

} // namespace brcc::fusion
