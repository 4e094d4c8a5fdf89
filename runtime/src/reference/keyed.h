#pragma once

#include "base/backend.h"

namespace brook::detail {

/// Backend::foldRuns, for regions in host memory.
FoldedRuns foldRunsOnHost(const KeyedFold &fold, const Mode &mode);

} // namespace brook::detail
