#include "opencl/plans.h"

#include <algorithm>

namespace brook::detail {
namespace {

/// Enough for the levels of a multigrid, and few enough to search one by one.
constexpr size_t plansOfOneKernel = 16;

brcc::ScanKind scanKindOf(const Launch &launch) {
  if (!launch.scan)
    return brcc::ScanKind::None;
  return launch.scan->first.empty() ? brcc::ScanKind::Inclusive : brcc::ScanKind::Exclusive;
}

const View &viewOf(const Binding &binding) { return binding.region.view; }

} // namespace

brcc::Work workOf(const Launch &launch) {
  brcc::Work work{launch.domain, std::vector<View>(launch.bindings.size()), launch.blocks,
                  scanKindOf(launch)};
  std::ranges::transform(launch.bindings, work.views.begin(), viewOf);
  return work;
}

bool DevicePlan::isBuilt() const { return std::ranges::all_of(forms, &DeviceForm::isBuilt); }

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

bool RecentPlans::Entry::serves(const Launch &launch, const Mode &asked) const {
  return work.domain == launch.domain && work.blocks == launch.blocks &&
         work.scan == scanKindOf(launch) &&
         std::ranges::equal(work.views, launch.bindings, {}, {}, viewOf) &&
         mode.specialising == asked.specialising && mode.optimiser == asked.optimiser &&
         mode.check == asked.check;
}

std::shared_ptr<const DevicePlan> RecentPlans::find(const Launch &launch, const Mode &mode) const {
  for (const Entry &entry : entries_)
    if (entry.serves(launch, mode))
      return entry.plan;
  return nullptr;
}

void RecentPlans::keep(const Launch &launch, const Mode &mode,
                       std::shared_ptr<const DevicePlan> plan) {
  const auto known =
      std::ranges::find_if(entries_, [&](const Entry &each) { return each.serves(launch, mode); });
  if (known != entries_.end())
    known->plan = std::move(plan);
  else if (entries_.size() < plansOfOneKernel)
    entries_.push_back({workOf(launch), mode, std::move(plan)});
  else
    entries_[oldest_++ % plansOfOneKernel] = {workOf(launch), mode, std::move(plan)};
}

} // namespace brook::detail
