// A compaction needs only a byte of each flag. A small kernel of the runtime's makes that, fused
// with the calls that compute the flags, so that those are never stored at their full width.
#pragma once

#include "launch/call.h"

namespace brook::detail {

/// It takes the flags and gives the bytes. Null unless the call writes the flags, as wider scalars.
const Kernel *flagNarrowerFor(const Call &call, const StreamState &flags);

/// A new stream of bytes, with the shape and the device of the flags.
stream bytesLike(const StreamState &flags);

} // namespace brook::detail
