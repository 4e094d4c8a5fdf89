// Computes a reduction's terms inside its fold, so that they need no stream.
#pragma once

#include "launch/fused_kernel.h"

namespace brook::detail {

/// Runs the two launches as one, and says whether it could. The last operand of `terms`, which is
/// the first of `fold`, has no buffer. Unlike the queue, it does not wait for a build to pay.
bool tryFusedTerms(Backend &backend, const Launch &terms, const Launch &fold);

} // namespace brook::detail
