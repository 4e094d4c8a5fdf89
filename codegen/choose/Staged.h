// The schedules of fused kernels that run in stages. They follow from the footprint alone, so a
// fusion can be judged before it is made.
#pragma once

#include "codegen/choose/Family.h"
#include "ir/Fusion.h"

namespace brcc {

/// What a device does in a second, over all its compute units.
struct Throughput {
  /// `bytes` is what the launches move: less than a CPU's cache holds moves faster.
  Throughput(const Target &target, double bytes);

  /// Beyond the cost of a dispatch. The shorter of the two partly hides behind the longer.
  double secondsFor(double movedBytes, double doneOperations) const;

  double bytes, operations;
};

// The likely winner comes first. There are none if the stages do not fit the device.
/// `blocks` is the shape of the rows' results.
std::vector<Schedule> rowSchedules(const ir::Fusion::Footprint &footprint,
                                   const geometry::Shape &shape, const geometry::Shape &blocks,
                                   const Target &target, const Schedule &base);
/// Their times are in seconds.
std::vector<Candidate> tileCandidates(const ir::Fusion::Footprint &footprint,
                                      const geometry::Shape &shape, const Target &target,
                                      const Schedule &base);

/// Throws LoweringFailure if there is none.
std::vector<Schedule> stagedSchedules(const ir::Fusion &fusion, const Work &work,
                                      const Target &target, const Schedule &base);
bool isLegalInStages(const ir::Fusion &fusion, const Work &work, const Schedule &schedule);

} // namespace brcc
