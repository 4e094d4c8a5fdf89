#include "tests/fuzz/EveryForm.h"
#include "codegen/choose/Choose.h"
#include "codegen/emit/OpenCL.h"
#include "codegen/lower/Lower.h"

namespace brcc {
namespace {

std::vector<Situation> situationsOf(const ir::Kernel &kernel) {
  if (!kernel.isReduction())
    return {{Task::Map, true, {64, 64, 1, 1}}, {Task::Map, false, {64, 1, 1, 1}}};
  std::vector<Situation> situations{{Task::Fold, true, {}, {1, 64, 1}},
                                    {Task::Fold, true, {}, {1, 64, 64}}};
  if (kernel.function->parameters.size() == 2)
    situations.push_back({Task::Scan, true, {}, {1, 64, 1}});
  return situations;
}

} // namespace

std::string everyFormOf(const ir::Module &module, bool wide) {
  ir::Module arena;
  std::vector<const ir::Function *> entries;
  for (const ir::Kernel &kernel : module.kernels) {
    Prospects prospects(kernel);
    std::set<Schedule> schedules;
    for (const Situation &situation : situationsOf(kernel)) {
      schedules.insert({plainSchedule(kernel, situation, false),
                        plainSchedule(kernel, situation, kernel.checked != nullptr)});
      for (bool isCpu : {false, true})
        schedules.insert(fastSchedule(kernel, prospects, situation, {isCpu, isCpu}, true));
    }
    for (Schedule schedule : schedules) {
      schedule.wide = wide;
      entries.push_back(lower(arena, kernel, schedule, {}).entry);
    }
  }
  return opencl::print(module, entries, {wide}).source;
}

} // namespace brcc
