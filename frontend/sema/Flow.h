// Checks on a whole function, made on its IR.
#pragma once

#include "frontend/source/Source.h"

#include <unordered_set>

namespace brcc {

/// A missing `return`, a divergent `syncGroup()`, and the limits on size.
void checkFlow(const ir::Function &function, uint32_t closingBrace,
               std::array<unsigned, 3> groupSize, Diagnostics &diagnostics);

/// Comparisons and loops that cannot do what they seem to.
void warnAboutValues(const ir::Function &function, const Source &source, Diagnostics &diagnostics);

/// Those, and parameters and variables that are never used or never set.
void warnAbout(const ir::Function &function, const std::unordered_set<const ir::Variable *> &used,
               const Source &source, Diagnostics &diagnostics);

} // namespace brcc
