// What maps and reductions share: finding entry points, packing their arguments, and the log.
#pragma once

#include "opencl/device_log.h"
#include "opencl/program.h"

#include <optional>

namespace brook::detail {

using abi::EntryKind;

/// Sends one launch to a device, in one or more dispatches.
class Dispatcher {
public:
  Dispatcher(Backend &backend, const DeviceInfo &device, Programs &programs, const Launch &launch,
             const Mode &mode)
      : backend(backend), device(device), launch(launch), mode(mode), programs_(programs) {}

  /// Null if the kernel has none of that kind.
  const abi::Entry *findEntry(EntryKind kind) const;
  /// The one that takes any launch: Checked, Plain or Any, as the mode asks.
  const abi::Entry &generalEntry() const;
  /// Only the general entry points notice when the driver cuts a loop short, and only they keep no
  /// arrays of elements.
  bool mayUseTunedEntries() const {
    return mode.passes && !mode.check &&
           !(device.faults.limitsTurns && launch.kernel.demands.manyTurns) &&
           !(device.faults.losesPaddedStructs && launch.kernel.demands.paddedStructs);
  }
  /// Whether the device has the local memory that an entry point needs.
  bool fits(const abi::Entry &entry, Word largestPosition) {
    return program(entry, largestPosition).localBytes() <= device.localMemory;
  }

  /// Whether the launches so far, with this one, repay building the entry point.
  bool hasEarned(const abi::Entry &entry) const;

  /// `largestPosition` bounds the numbers that the entry point makes beyond those of the streams.
  Program &program(const abi::Entry &entry, Word largestPosition);

  /// `second` is the views block or the Fold; it is empty if the entry point takes neither.
  void dispatch(const abi::Entry &entry, Program &program, const abi::Domain &domain,
                std::span<const std::byte> second, const std::vector<Binding> &bindings,
                const Range &range);

  /// Throws if the driver cut a loop short.
  Log takeLog() const;

  Backend &backend;
  const DeviceInfo &device;
  const Launch &launch;
  const Mode &mode;

private:
  Bytes argumentsBlock(const abi::Domain &domain) const;

  Programs &programs_;
  std::optional<DeviceLog> log_;
  Region cutShort_{};
};

void dispatchMap(Dispatcher &dispatcher);
void dispatchReduction(Dispatcher &dispatcher);
void dispatchScan(Dispatcher &dispatcher);

} // namespace brook::detail
