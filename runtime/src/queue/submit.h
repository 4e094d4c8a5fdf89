// Where calls enter the runtime.
#pragma once

#include "launch/domain.h"

namespace brook::detail {

/// Checks a call and submits it.
void launchCall(const Kernel &kernel, const abi::Argument *arguments, const DomainRequest &request);

/// Runs a call, now or with the ones after it. Its errors go to its streams, or end the program.
void submit(CheckedCall checked);

/// If the calls that wait compute a compaction's flags, runs them as one launch that stores a byte
/// for each flag. It gives those as the keys, with the values.
std::optional<Pairs> narrowFlags(const stream &flags, const stream &values);

} // namespace brook::detail
