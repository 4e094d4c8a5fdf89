#pragma once

#include "base/backend.h"

namespace brook::detail {

/// The mode that the environment asks for.
Mode configuredMode();

/// Runs a launch that is not empty, and verifies it if asked to.
Log perform(Backend &backend, const Launch &launch);
/// Prints what a launch logged. Throws if that makes its results meaningless.
void publish(const Launch &launch, const Log &log);

inline void execute(Backend &backend, const Launch &launch) {
  publish(launch, perform(backend, launch));
}

} // namespace brook::detail
