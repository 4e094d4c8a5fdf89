// What the library's functions share: checking their streams, and delivering their errors.
#pragma once

#include "stream/state.h"

#include <functional>

namespace brook::detail {

using Streams = std::initializer_list<const stream *>;

/// As with a kernel, the outputs receive the inputs' errors, or else what `action` throws.
void runOperation(const char *name, Streams inputs, Streams outputs,
                  const std::function<void()> &action);

void requireSameShape(const StreamState &a, const char *aName, const StreamState &b,
                      const char *bName);
/// The same shape and the same element type.
void requireLike(const StreamState &a, const char *aName, const StreamState &b, const char *bName);
void requireScalars(const StreamState &state, const char *name);
/// Sorting and compaction count in 32 bits.
void requireCountable(const StreamState &state);

/// Gives a stream the elements of a dense region that nothing else uses.
void adopt(const StreamState &state, const Region &elements);

} // namespace brook::detail
