#include "opencl/forms.h"

#include "base/large_stack.h"
#include "base/settings.h"
#include "ir/Analysis.h"
#include "ir/Walk.h"
#include "opencl/binary_cache.h"
#include "opencl/dump.h"
#include "opencl/limits.h"

namespace brook::detail {

void DeviceForm::lower() {
  if (form_)
    return;
  std::set<const ir::Function *> shown;
  const auto show = [&](const char *step, const ir::Function &root) {
    steps_ += text("; ", step, '\n');
    for (const ir::Function *function : ir::withCallees({&root}))
      if (shown.insert(function).second)
        steps_ += ir::print(*function) + '\n';
  };
  const bool dumps = !settings().dumpFolder.empty();
  onLargeStack([&] {
    if (dumps)
      show("front end", *kernel.code.function);
    form_ = std::make_unique<brcc::Form>(kernel.module.code, kernel.code, schedule,
                                         queue_.device.target, dumps ? show : brcc::StepObserver());
  });
}

std::string buildOptions(const DeviceInfo &device, const Kernel &kernel, bool optimiser) {
  std::string options = "-w";
  if (kernel.module.code.math == ir::Math::Fast)
    options += " -cl-fast-relaxed-math";
  else if (device.target.roundsCorrectly)
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  // Oclgrind cannot run all that its own optimiser makes, nor what inlining leaves.
  if (device.platformName == "Oclgrind")
    return options + " -cl-opt-disable -Dalways_inline=noinline";
  return optimiser ? options : options + " -cl-opt-disable";
}

std::string DeviceForm::options() const { return buildOptions(queue_.device, kernel, optimiser_); }

double DeviceForm::buildSeconds() {
  if (isBuilt())
    return 0;
  if (!buildSeconds_) {
    lower();
    buildSeconds_ = CacheEntry(queue_.device, form_->source, options()).exists()
                        ? 0
                        : brcc::buildSeconds(*form_->lowered.entry, schedule, queue_.device.target);
  }
  return *buildSeconds_;
}

void DeviceForm::build() {
  if (isBuilt())
    return;
  const DeviceInfo &device = queue_.device;
  requireSupport(device, kernel, schedule.wide);
  lower();
  if (!settings().dumpFolder.empty())
    dumpName_ = dumpForm(kernel, schedule, *form_, steps_);
  auto program = std::make_unique<Program>(queue_, form_->source, options(), form_->name);
  if (const auto [x, y, z] = form_->lowered.entry->requiredGroup;
      size_t{x} * y * z > program->groupLimit())
    groupLimit = program->groupLimit();
  requireFit(device, *form_->lowered.entry, program->localBytes(), program->groupLimit());
  program_ = std::move(program);
}

std::string DeviceForm::source() {
  try {
    lower();
  } catch (const std::exception &) {
    return ""; // `build` reports it
  }
  return form_->source;
}

DeviceForm &DeviceForms::find(const brcc::Schedule &schedule, bool optimiser) {
  return forms_.try_emplace({optimiser, schedule}, queue_, kernel_, schedule, optimiser)
      .first->second;
}

} // namespace brook::detail
