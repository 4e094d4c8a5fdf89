#pragma once

#include "stream/state.h"

#include <brook/capi.h>

struct brook_stream {
  brook::stream handle;
};

namespace brook::detail::capi {

const stream &handleOf(const brook_stream *given, const char *name = "the stream");
inline Backend &backendOf(const stream &handle) { return stateOf(handle).storage->backend(); }
/// Turns a caller's numbers round, and pads them.
Shape fastestFirst(size_t rank, const uint64_t *numbers, Word padding);

} // namespace brook::detail::capi
