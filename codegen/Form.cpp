#include "codegen/Form.h"
#include "codegen/analysis/Affine.h"
#include "codegen/emit/OpenCL.h"
#include "support/Text.h"

namespace brcc {

Form::Form(const ir::Module &module, const ir::Kernel &kernel, const Schedule &schedule,
           const Target &target, const StepObserver &observe)
    : lowered(lower(arena, kernel, schedule, target, observe)) {
  opencl::Printed printed = opencl::print(module, {lowered.entry}, {schedule.wide, target});
  source = std::move(printed.source);
  name = std::move(printed.entryNames[0]);
}

std::string describeSchedule(const ir::Module &module, const ir::Kernel &kernel,
                             const Schedule &schedule) {
  std::string text = print(schedule);
  for (const IndexedAccess &access :
       indexedAccessesOf(*kernel.function).value_or(std::vector<IndexedAccess>())) {
    text += cat("access ", access.stream->name);
    for (const std::optional<Affine> &index : access.indices)
      text += cat('[', index ? print(*index) : "?", ']');
    text += access.range.first == 0
                ? "\n"
                : cat(" in line ", module.positions[access.range.first].line, '\n');
  }
  return text;
}

} // namespace brcc
