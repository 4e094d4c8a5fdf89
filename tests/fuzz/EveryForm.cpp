#include "tests/fuzz/EveryForm.h"
#include "codegen/choose/Choose.h"
#include "codegen/emit/OpenCL.h"
#include "codegen/lower/Lower.h"
#include "ir/Terms.h"

namespace brcc {
namespace {

Work workOf(const ir::Kernel &kernel) {
  geometry::Shape shape{512, 512, 1, 1};
  return {{.extent = shape, .origin = {}, .shape = shape},
          {kernel.function->parameters.size(), geometry::denseView(shape)}};
}

std::vector<Situation> situationsOf(const ir::Kernel &kernel, const Work &work) {
  if (!kernel.isReduction())
    return {{Task::Map, true, work.domain.extent, {}, &work},
            {Task::Map, false, {64, 1, 1, 1}, {}, &work}};
  std::vector<Situation> situations{{Task::Fold, true, {}, {1, 64, 1}},
                                    {Task::Fold, true, {}, {1, 64, 64}}};
  if (kernel.function->parameters.size() == 2)
    situations.push_back({Task::Scan, true, {}, {1, 64, 1}});
  return situations;
}

} // namespace

std::string everyFormOf(const ir::Module &module, bool wide, size_t candidate) {
  ir::Module arena;
  std::vector<const ir::Function *> entries;
  for (const ir::Kernel *launched : ir::launchedKernels(module)) {
    const ir::Kernel &kernel = *launched;
    Prospects prospects(kernel);
    std::set<Schedule> schedules;
    Work work = workOf(kernel);
    for (const Situation &situation : situationsOf(kernel, work)) {
      schedules.insert({plainSchedule(kernel, situation, false),
                        plainSchedule(kernel, situation, kernel.checked != nullptr)});
      for (bool isCpu : {false, true}) {
        const std::vector<Schedule> offered =
            fastSchedules(kernel, prospects, situation, {isCpu, isCpu}, true).schedules;
        schedules.insert(offered[candidate % offered.size()]);
      }
    }
    for (Schedule schedule : schedules) {
      schedule.wide = wide;
      entries.push_back(lower(arena, kernel, schedule, {}).entry);
    }
  }
  return opencl::print(module, entries, {wide}).source;
}

} // namespace brcc
