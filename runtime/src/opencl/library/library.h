// The algorithms that need no kernel of the user's.
#pragma once

#include "opencl/program.h"

namespace brook::detail {

class DeviceLibrary {
public:
  DeviceLibrary(Backend &backend, const DeviceInfo &device, Programs &programs)
      : backend_(backend), device_(device), programs_(programs) {}

  /// Replaces dense 32-bit counts with the sums of those before. Returns a region of one element:
  /// their total, saturated. The time counts towards `label`.
  Region scanCounts(const Region &counts, const char *label);
  Region sequence(Word count);
  Pairs sort(const Pairs &pairs, abi::Scalar keyType);
  Pairs compact(const Pairs &pairs, abi::Scalar keyType);
  /// Runs the self-test.
  brcc::DriverFaults findFaults();

private:
  static KernelArgument argument(const Region &region) { return {&region, {}}; }
  static KernelArgument argument(const Word &value) {
    return {nullptr, std::as_bytes(std::span(&value, 1))};
  }

  /// Each argument is a Region, or a Word for a `ulong`.
  template <class... Arguments>
  static void send(Program &program, const char *label, const Range &range,
                   const Arguments &...arguments) {
    program.enqueue(std::array{argument(arguments)...}, range, label);
  }

  /// For a kernel that leaves the size of its groups free.
  Range freeRange(const Program &program, Word items) const;
  /// A kernel of move.cl, for elements of this size.
  Program &mover(const char *name, unsigned elementSize);

  // sort.cpp. Values, if there are any, take four bytes.
  Pairs radixSort(const Pairs &pairs, abi::Scalar keyType);
  /// These sort by the digit at bit `shift`. The first returns false if the device cannot run it.
  bool sortTiles(const std::string &macros, const Pairs &from, const Pairs &to, Word shift);
  void sortRuns(const std::string &macros, const Pairs &from, const Pairs &to, Word shift);

  Backend &backend_;
  const DeviceInfo &device_;
  Programs &programs_;
};

/// Defines KEY as the unsigned integer of a key's size, and SIGNED and REAL as 0 or 1.
std::string keyMacros(abi::Scalar keyType);

} // namespace brook::detail
