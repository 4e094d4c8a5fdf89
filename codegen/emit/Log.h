// The log through which an entry point reports and prints. It is a buffer of 32-bit words: the
// header, then a SiteRecord for each of the kernel's sites, then lines and the owners of scatters.
#pragma once

#include "support/Geometry.h"

namespace brcc {

struct LogHeader {
  unsigned turnLimit;      ///< the first loop to pass it zeroes it, which ends the others
  unsigned groupTurnLimit; ///< the same limit, never changed, for loops that hold a syncGroup()
  unsigned firstSite;
  unsigned printStart;    ///< the word where lines start
  unsigned printCapacity; ///< in words
  /// Words taken. A line is its site plus one, its element, and its values; all but the first take
  /// two words, low half first. A line that does not fit is not written, and counts as dropped.
  unsigned printUsed;
  unsigned printDropped;
};

struct SiteRecord {
  unsigned countLow;
  unsigned countHigh;
  int lowest;  ///< of the first value, saturated; starts as INT_MAX
  int highest; ///< starts as INT_MIN
  /// From the first report to arrive. An element is its row-major number within the launch's shape.
  geometry::Word element;
  geometry::Word values[3];
};

} // namespace brcc
