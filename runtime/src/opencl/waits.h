// Waits for an event whose queue has been flushed.
#pragma once

#include "opencl/api.h"

namespace brook::detail {

/// An empty event is complete.
void waitFor(const OwnedEvent &event);
/// The same, but returns false if the thread is interrupted first.
bool waitUnlessInterrupted(const OwnedEvent &event, bool isCpu);

} // namespace brook::detail
