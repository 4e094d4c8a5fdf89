#include "opencl/plans.h"

#include "base/settings.h"

#include <algorithm>
#include <utility>

namespace brook::detail {
namespace {

Word elementsOf(const brcc::Situation &situation) {
  const auto [outer, length, inner] = situation.fold;
  return situation.task == brcc::Task::Map ? countOf(situation.extent) : outer * length * inner;
}

} // namespace

bool DevicePlan::isBuilt() const { return std::ranges::all_of(forms, &DeviceForm::isBuilt); }

bool DevicePlan::hasFailed() const {
  return std::ranges::any_of(forms, [](const DeviceForm *form) { return !form->failure.empty(); });
}

bool DevicePlan::shares() const { return forms[0]->schedule.sharing.index() != 0; }

double DevicePlan::buildSeconds() const {
  double seconds = 0;
  for (auto form = forms.begin(); form != forms.end(); ++form)
    if (std::find(forms.begin(), form, *form) == form)
      seconds += (*form)->buildSeconds();
  return seconds;
}

void DevicePlan::build() {
  for (size_t i = blocks.size(); i < forms.size(); ++i) {
    forms[i]->build();
    blocks.push_back(forms[i]->lowered().packSizes(plan.steps[i]));
  }
}

bool Candidates::areLegalFor(const Kernel &kernel, const brcc::Work &work) const {
  brcc::Situation changed = situation;
  changed.work = &work;
  return std::ranges::all_of(plans, [&](const auto &plan) {
    return !plan->shares() ||
           brcc::isLegal(kernel.code, kernel.prospects(), changed, plan->forms[0]->schedule);
  });
}

std::shared_ptr<DevicePlan> LaunchPlanner::planWith(const brcc::Chooser &chooser,
                                                    bool isFast) const {
  auto made =
      std::make_shared<DevicePlan>(brcc::planLaunch(kernel.code, work, target, chooser), isFast);
  made->forms.reserve(made->plan.steps.size());
  for (const brcc::Step &step : made->plan.steps)
    made->forms.push_back(&forms.find(step.schedule, mode.optimiser));
  return made;
}

std::shared_ptr<DevicePlan> LaunchPlanner::plain() const {
  return planWith(
      [this](const brcc::Situation &situation) {
        return brcc::plainSchedule(kernel.code, situation, mode.check);
      },
      false);
}

// Candidate n takes the nth schedule in each of its large steps. The small ones, which end a fold,
// are not worth more builds.
Candidates LaunchPlanner::fast(const brcc::Prospects &prospects) const {
  constexpr Word smallPart = 8;
  const auto choiceFor = [&](const brcc::Situation &situation) {
    return brcc::fastSchedules(kernel.code, prospects, situation, target, settings().lanes == true);
  };
  Candidates candidates;
  std::optional<brcc::Choice> first;
  for (size_t number = 0, count = 1; number < count; ++number) {
    bool isFirstStep = true;
    const auto chooser = [&](const brcc::Situation &situation) {
      if (!first) {
        first = choiceFor(situation);
        candidates.obstacles = first->obstacles;
        candidates.situation = situation;
        candidates.situation.work = nullptr;
      }
      const std::vector<brcc::Schedule> schedules =
          std::exchange(isFirstStep, false) ? first->schedules : choiceFor(situation).schedules;
      if (elementsOf(situation) < elementsOf(candidates.situation) / smallPart)
        return schedules[0];
      count = std::max(count, schedules.size());
      return schedules[number < schedules.size() ? number : 0];
    };
    std::shared_ptr<DevicePlan> plan = planWith(chooser, true);
    if (std::ranges::none_of(candidates.plans,
                             [&](const auto &other) { return other->forms == plan->forms; }))
      candidates.plans.push_back(std::move(plan));
  }
  return candidates;
}

} // namespace brook::detail
