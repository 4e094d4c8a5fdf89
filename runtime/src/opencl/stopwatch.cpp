#include "opencl/stopwatch.h"

#include "codegen/choose/Cost.h"

namespace brook::detail {

// A device's failure is for the program's own next call to report.
bool Stopwatch::hasStopped() const {
  try {
    return events_.empty() || isComplete(events_.back().get());
  } catch (const Error &) {
    return true;
  }
}

// The real gaps between dispatches may hold the host's delays and other threads' work.
std::optional<double> Stopwatch::seconds() const {
  if (events_.empty())
    return std::nullopt;
  double total = static_cast<double>(events_.size() - 1) * brcc::dispatchSeconds / 2;
  try {
    for (const OwnedEvent &event : events_) {
      const auto stamp = [&](cl_profiling_info key) {
        return CL_INFO(cl_ulong, clGetEventProfilingInfo, event.get(), key);
      };
      const cl_ulong start = stamp(CL_PROFILING_COMMAND_START);
      const cl_ulong end = stamp(CL_PROFILING_COMMAND_END);
      // Rusticl 22 has no clock, and says that every command takes a nanosecond.
      if (end <= start + 1)
        return std::nullopt;
      total += 1e-9 * static_cast<double>(end - start);
    }
  } catch (const Error &) {
    return std::nullopt;
  }
  return total;
}

} // namespace brook::detail
