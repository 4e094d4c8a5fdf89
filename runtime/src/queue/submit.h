// Where calls enter the runtime.
#pragma once

#include "launch/call.h"

namespace brook::detail {

/// Runs a call, now or with the ones after it. Its errors go to its streams, or end the program.
void submit(CheckedCall checked);

/// If the calls that wait compute a compaction's flags, runs them as one launch that stores a byte
/// for each flag. It gives those as the keys, with the values.
std::optional<Pairs> narrowFlags(const stream &flags, const stream &values);

} // namespace brook::detail
