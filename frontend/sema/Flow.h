// Checks on a whole function, made on its IR.
#pragma once

#include "frontend/source/Source.h"

#include <unordered_set>

namespace brcc {

/// A missing `return`, and the limits on size. Returns whether it is within those.
bool checkFlow(const ir::Function &function, uint32_t closingBrace, Diagnostics &diagnostics);

/// Refuses a `syncGroup()` that only part of a group may reach. Returns what that took for granted.
ir::GroupLayout checkBarriers(const ir::Function &kernel, unsigned groupWidth,
                              Diagnostics &diagnostics);

/// The reads of shared variables and scatters that another element's write may race with, and the
/// calls that hold one.
std::unordered_set<const ir::Expr *> findRacingReads(const ir::Function &kernel);

/// Comparisons and loops that cannot do what they seem to.
void warnAboutValues(const ir::Function &function, const Source &source, Diagnostics &diagnostics);

/// Those, and parameters and variables that are never used or never set.
void warnAbout(const ir::Function &function, const std::unordered_set<const ir::Variable *> &used,
               const Source &source, Diagnostics &diagnostics);

} // namespace brcc
