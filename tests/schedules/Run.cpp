#include "tests/schedules/Run.h"
#include "codegen/choose/Choose.h"

#include <cstring>
#include <map>

namespace brcc::testing {

void interpret(const Lowered &lowered, const Step &step, std::span<Buffer *const> arguments) {
  interpreter::dispatch(*lowered.entry, step.schedule.wide, step.range, arguments);
}

Launch run(const ir::Kernel &kernel, Launch launch, const Plan &plan, const Target &target,
           const Device &device) {
  std::vector<Buffer *> buffers;
  buffers.reserve(launch.bufferOf.size());
  for (size_t place : launch.bufferOf)
    buffers.push_back(&launch.buffers[place]);
  std::deque<Buffer> temporaries;
  for (geometry::Word count : plan.temporaries)
    buffers.push_back(
        &temporaries.emplace_back(count * kernel.function->find(ir::Role::Reduce)->type.size()));
  if (plan.firstValue)
    temporaries[*plan.firstValue] = launch.first;

  ir::Module arena;
  std::map<Schedule, Lowered> forms;
  for (const Step &step : plan.steps) {
    if (!forms.contains(step.schedule))
      forms.emplace(step.schedule, lower(arena, kernel, step.schedule, target));
    const Lowered &lowered = forms.at(step.schedule);
    Buffer block(lowered.blockSize, true), log(8, true), watch(8, true);
    block.bytes = lowered.packSizes(step);
    for (auto [offset, size, parameter] : lowered.constants)
      std::memcpy(&block.bytes[offset], buffers[parameter]->bytes.data(), size);
    std::vector<Buffer *> arguments;
    for (auto [kind, operand] : lowered.arguments)
      switch (kind) {
      case EntryArgument::Kind::Block: arguments.push_back(&block); break;
      case EntryArgument::Kind::Operand:
        arguments.push_back(buffers[step.operands[operand].buffer]);
        break;
      case EntryArgument::Kind::Log: arguments.push_back(&log); break;
      case EntryArgument::Kind::Watch: arguments.push_back(&watch); break;
      }
    device(lowered, step, arguments);
  }
  return launch;
}

Plan plainPlan(const ir::Kernel &kernel, const Work &work, const Target &target) {
  return planLaunch(kernel, work, target, [&](const Situation &situation) {
    return plainSchedule(kernel, situation, false);
  });
}

} // namespace brcc::testing
