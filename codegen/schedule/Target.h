// What a device reported of itself, with its driver's known faults.
#pragma once

#include "support/Geometry.h"

#include <cstdint>

namespace brcc {

/// The runtime's self-test looks for the first four, which Mesa 22's llvmpipe has.
struct DriverFaults {
  /// It ends a work-item's loops after about 65,535 turns in all.
  bool limitsTurns = false;
  /// It copies structs as words, and rounds their addresses down to fit.
  bool damagesNarrowStructs = false;
  /// It misplaces a struct with gaps that is nested, is an argument, or lies beside an array.
  bool losesPaddedStructs = false;
  /// It is wrong about whether a widened int is less than a constant.
  bool misordersLongs = false;
  /// After a barrier that a group may skip, it can send all work-items the way of the first.
  bool followsFirstItem = false;
  /// Its vectoriser of work-items can mix up their private variables.
  bool misvectorises = false;
};

/// Which of OpenCL's extensions for atomics on 64 bits a device has.
enum class WideAtomics : uint8_t { None, Base, Extended };

/// The defaults are those of a small GPU with a good driver.
struct Target {
  bool isCpu = false;
  /// Its driver is known to run vectors of 16 rightly, and gains by them.
  bool prefersLanes = false;
  unsigned computeUnits = 1;
  size_t largestGroup = 256;
  /// The most work-items of a group in x, y and z.
  geometry::Size3 groupLimits{256, 256, 64};
  DriverFaults faults;
  /// The local memory of one group. The default is what OpenCL promises.
  uint64_t localBytes = 32 << 10;
  /// The floats in one of a CPU's vector registers.
  unsigned nativeLanes = 8;
  /// Its driver is one of those that the project is tested on.
  bool isTested = true;
  WideAtomics wideAtomics = WideAtomics::Extended;
  /// It promises to round quotients and square roots of floats correctly.
  bool roundsCorrectly = true;
  /// It has neither denormals nor an fma instruction. brcc's math could not give the same bits
  /// there, and would take minutes to build.
  bool needsVendorMath = false;
  /// Where it stands for several ranks' devices: what a round of halos takes, however few.
  double exchangeSeconds = 0;
};

} // namespace brcc
