// What the chooser offers for the last kernel of a text.
#pragma once

#include "codegen/choose/Choose.h"
#include "compiled.h"

inline const brcc::Target largeGpu{.computeUnits = 100, .localBytes = 48 << 10};
inline const brcc::Target wideCpu{
    .isCpu = true, .prefersLanes = true, .computeUnits = 2, .localBytes = 512 << 10};

struct Offers : Compiled {
  /// Every stream has the launch's shape until a test changes `work`.
  Offers(const std::string &text, const brcc::geometry::Shape &shape)
      : Compiled(text),
        work{{shape, {}, shape},
             std::vector(kernel().parameters.size(), brcc::geometry::denseView(shape))} {}

  brcc::Situation situation() const {
    return {brcc::Task::Map, true, work.domain.extent, {}, &work};
  }

  brcc::Choice on(const brcc::Target &target) const {
    return fastSchedules(analysis.module.kernels.back(), prospects, situation(), target, false);
  }

  /// How the first choice shares its work, if it does so in this way.
  template <class Way> std::optional<Way> best(const brcc::Target &target) const {
    brcc::Schedule first = on(target).schedules[0];
    const Way *way = std::get_if<Way>(&first.sharing);
    return way ? std::optional(*way) : std::nullopt;
  }

  bool allows(const brcc::Schedule &schedule) const {
    return isLegal(analysis.module.kernels.back(), prospects, situation(), schedule);
  }

  /// Each obstacle as "line: reason", on a line of its own.
  std::string obstacles() const {
    std::string text;
    for (const brcc::Obstacle &each : on(largeGpu).obstacles)
      text += std::to_string(analysis.module.positions[each.where.first].line) + ": " +
              each.reason + '\n';
    return text;
  }

  brcc::Work work;
  brcc::Prospects prospects{analysis.module.kernels.back()};
};
