// BRT_VERIFY: a second opinion on each launch, and a verdict where the two differ.
#pragma once

#include "debug/compare.h"

namespace brook::detail {

/// Arranges the closing line, if verifying is on.
void startVerifying();

/// Runs a launch on its back end and on the reference back end, and reports any difference.
Log runVerified(Backend &backend, const Launch &launch, const Mode &mode);

/// Counts a sort or a compaction that the caller has compared, and reports it if it differed.
void recordVerdict(const char *operation, const Backend &device, bool agreed,
                   const Leeways &leeways = {});

/// Counts a fused launch that the caller has compared with its calls. `difference` is empty if
/// they agreed.
void recordFusedVerdict(const std::string &calls, const Backend &device,
                        const std::string &difference);

} // namespace brook::detail
