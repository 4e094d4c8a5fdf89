// The device's time for the dispatches of one launch, read later and without waiting.
#pragma once

#include "opencl/api.h"

#include <optional>
#include <vector>

namespace brook::detail {

class Stopwatch {
public:
  void add(OwnedEvent event) { events_.push_back(std::move(event)); }
  void clear() { events_.clear(); }

  /// The dispatches have ended, well or not.
  bool hasStopped() const;
  /// Nothing if the driver cannot tell.
  std::optional<double> seconds() const;

private:
  std::vector<OwnedEvent> events_;
};

} // namespace brook::detail
