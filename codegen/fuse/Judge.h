// Whether a group fits a device, and what it would take there. Times are good to a small factor.
#pragma once

#include "codegen/fuse/Footprint.h"

namespace brcc::fusion {

class Judge {
public:
  Judge(const Sequence &sequence, const Target &target);

  /// Of one call by itself.
  double secondsOf(size_t call) const { return facts[call].seconds; }
  /// Fills in what depends on the device. Throws Declined if the group does not fit it, or would
  /// cost a call its schedule.
  double secondsOf(Group &group) const;

private:
  CallFacts factsOf(size_t call) const;
  double bytesOf(const Group &group) const;

  const Sequence &sequence;
  const Target &target;
  std::vector<CallFacts> facts;
};

/// What a driver takes to build a fast form of a kernel whose function has this size.
double fastBuildSeconds(uint64_t size, const Target &target);

} // namespace brcc::fusion
