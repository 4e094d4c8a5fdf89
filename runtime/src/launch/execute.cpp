#include "launch/execute.h"

#include "base/kernel.h"
#include "base/profile.h"
#include "base/settings.h"
#include "debug/check.h"
#include "debug/print.h"
#include "debug/verify.h"
#include "launch/traffic.h"

namespace brook::detail {

Mode configuredMode() {
  const Settings &options = settings();
  // These choose among the fast forms, so they would mean nothing without them.
  const bool atOnce = options.optimisation == 2 || options.lanes || options.choosesCandidate;
  const bool isFixed = options.choosesCandidate ? options.candidate != 0 : !options.tunes;
  return {.specialising = options.optimisation == 0 ? Specialising::Never
                          : atOnce                  ? Specialising::AtOnce
                                                    : Specialising::WhenItPays,
          .tuning = isFixed                    ? Tuning::Off
                    : options.choosesCandidate ? Tuning::InTurn
                                               : Tuning::Timed,
          .candidate = std::max(options.candidate, 1U) - 1,
          .optimiser = options.optimisation != 0,
          .check = options.check};
}

Log perform(Backend &backend, const Launch &launch) {
  const Settings &options = settings();
  const Mode mode = configuredMode();
  if (options.profile)
    profile::count({profile::Activity::Kernel, launch.kernel.name}, trafficOf(launch));
  return options.verify && !launch.kernel.isFused() ? runVerified(backend, launch, mode)
                                                    : backend.run(launch, mode);
}

void publish(const Launch &launch, const Log &log) {
  if (!log.lines.empty() || log.droppedLines != 0)
    printLines(launch.kernel, log);
  if (!log.findings.empty() || settings().check)
    reportFindings(launch.kernel, launch.domain.shape, log.findings);
}

} // namespace brook::detail
