// Runs the launches that one call of a back end comes to, and gathers what they log.
#pragma once

#include "ranks/part.h"

namespace brook::detail::ranks {

struct Launcher {
  /// Brings each rank what its rows need, runs them, and takes the results to their owners.
  void run(const Launch &launch, const Division &division);
  /// A launch on the rank's own device. With `isEverywhere`, all ranks make the same.
  void runLocal(const Launch &launch, bool isEverywhere);
  void keep(Log part, bool isEverywhere);
  /// What all ranks have logged. Only rank 0 gets the lines. A round, if the kernel can report.
  Log takeLog(const Kernel &kernel);

  const Context &context;
  WindowPlanner &planner;
  Variants &variants;
  const Mode &mode;
  Log log{};
};

void runMap(Launcher &launcher, Launch launch);
void runFold(Launcher &launcher, const Launch &launch);
void runScan(Launcher &launcher, const Launch &launch);

} // namespace brook::detail::ranks
