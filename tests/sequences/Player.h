// Plays a random program of calls, transfers, views, swaps and dying handles on one device.
#pragma once

#include "tests/sequences/Proxy.h"

namespace sequences {

/// Something that the program saw.
struct Sight {
  /// The steps since the sight before.
  std::string steps;
  bool hasError;
  /// With all NaNs alike.
  Bytes bytes;
};

/// The steps follow from the seed alone. `isLarge` allows shapes that an interpreter is too slow
/// for.
std::vector<Sight> play(unsigned seed, Backend &backend, const Sabotage &sabotage, bool isLarge);

} // namespace sequences
