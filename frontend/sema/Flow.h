// Checks on a whole function, made on its IR.
#pragma once

#include "frontend/source/Source.h"

#include <unordered_set>

namespace brcc {

/// Reports a missing `return` and any exceeded limit. Returns whether the function is small enough
/// to analyse with its calls expanded.
bool checkFlow(const ir::Function &function, uint32_t closingBrace, Diagnostics &diagnostics);

/// Refuses a `syncGroup()` that only part of a group may reach. Returns what the check assumed
/// about the way that groups tile the launch.
ir::GroupLayout checkBarriers(const ir::Function &kernel, unsigned groupWidth,
                              Diagnostics &diagnostics);

/// The reads of shared variables and scatters that another element's write may race with, and the
/// calls that hold one.
std::unordered_set<const ir::Expr *> findRacingReads(const ir::Function &kernel);

/// The statements that one operand needs, and then its value.
struct OperandCode {
  std::span<const ir::Stmt> statements;
  const ir::Expr *value;
};

/// One operand changes what another uses, where C++ leaves their order open.
void warnAboutOrder(const std::vector<OperandCode> &operands, Diagnostics &diagnostics);

/// Comparisons and loops that cannot do what they seem to.
void warnAboutValues(const ir::Function &function, const Source &source, Diagnostics &diagnostics);

/// Parameters and variables that are never used or never set.
void warnAboutUses(const ir::Function &function,
                   const std::unordered_set<const ir::Variable *> &used, Diagnostics &diagnostics);

} // namespace brcc
