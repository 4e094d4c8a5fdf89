// Which schedule a dispatch gets.
#pragma once

#include "codegen/schedule/Plan.h"

#include <memory>

namespace brcc {

class Family;

/// The simplest schedule. It takes any kernel, and is quick to choose and build. That of a
/// situation that is not dense takes any launch.
Schedule plainSchedule(const ir::Kernel &kernel, const Situation &situation, bool checked);

/// What the passes can make of a kernel. Finding out runs them.
struct Prospects {
  explicit Prospects(const ir::Kernel &kernel);

  /// Of the optimised kernel.
  ir::Effects effects;
  bool runsInLanes = false;
  /// Its loops do enough besides scattered gathers, which lanes only slow down.
  bool gainsByLanes = false;
  /// The size of the kernel in lanes.
  uint64_t sizeInLanes = 0;
  bool jams = false;
  /// Jammed rows also run in lanes, and a row may then run twice.
  bool jamsInLanes = false;
  /// Neighbouring rows are likely to gather some of the same elements.
  bool gathersAcrossRows = false;
  /// Holds the optimised kernel, for the families.
  std::shared_ptr<ir::Module> arena;
  std::vector<std::shared_ptr<const Family>> families;
};

/// What keeps a faster schedule from a kernel.
struct Obstacle {
  ir::Range where;
  /// A clause for users, such as "the loop can end early".
  std::string reason;
};

struct Choice {
  /// A few that are worth timing, and at least one. The first is expected to be fastest.
  std::vector<Schedule> schedules;
  std::vector<Obstacle> obstacles;
};

/// `forcesLanes` uses lanes wherever they are possible.
Choice fastSchedules(const ir::Kernel &kernel, const Prospects &prospects,
                     const Situation &situation, const Target &target, bool forcesLanes);

/// Whether the schedule would give the right result in this situation.
bool isLegal(const ir::Kernel &kernel, const Prospects &prospects, const Situation &situation,
             const Schedule &schedule);

/// Whether an element's loops may take tens of thousands of turns.
bool mayTakeManyTurns(const Prospects &prospects);

} // namespace brcc
