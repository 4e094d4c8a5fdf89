#include "opencl/specialiser.h"

#include "base/settings.h"

#include <algorithm>
#include <utility>

namespace brook::detail {
namespace {

/// A kernel is seldom launched only once, so its first launch counts as this many.
constexpr double expectedLaunches = 8;

bool weighsForms(const Mode &mode) {
  return !mode.check && mode.specialising == Specialising::WhenItPays;
}

/// No form would make such a launch cheaper.
bool isSmall(double seconds) { return seconds < brcc::dispatchSeconds; }

} // namespace

DevicePlan Specialiser::planWith(const Launch &launch, const brcc::Work &work, const Mode &mode,
                                 bool fast) {
  const Kernel &kernel = launch.kernel;
  brcc::Target target = queue_.device.target;
  if (fast)
    target.largestGroup = std::min(target.largestGroup, accountOf(kernel).largestGroup);
  const auto chooser = [&](const brcc::Situation &situation) {
    return fast ? brcc::fastSchedule(kernel.code, kernel.prospects(), situation, target,
                                     settings().lanes == true)
                : brcc::plainSchedule(kernel.code, situation, mode.check);
  };
  DevicePlan built{brcc::planLaunch(kernel.code, work, target, std::cref(chooser)), fast};
  built.forms.reserve(built.plan.steps.size());
  for (const brcc::Step &step : built.plan.steps)
    built.forms.push_back(&forms_.find(kernel, step.schedule, mode.optimiser));
  return built;
}

std::shared_ptr<const DevicePlan> Specialiser::prepare(const Launch &launch, const Mode &mode) {
  if (auto plan = repeated(launch, mode))
    return plan;
  auto plan = std::make_shared<DevicePlan>(choose(launch, mode));
  plan->build();
  const std::lock_guard lock(mutex_);
  recent_[&launch.kernel].keep(launch, mode, plan);
  if (weighsForms(mode))
    charge(launch.kernel, *plan, accounts_[&launch.kernel].correction * plan->plainSeconds);
  return plan;
}

std::shared_ptr<const DevicePlan> Specialiser::repeated(const Launch &launch, const Mode &mode) {
  const std::lock_guard lock(mutex_);
  auto plan = recent_[&launch.kernel].find(launch, mode);
  if (!plan || !weighsForms(mode))
    return plan;
  const double seconds = accounts_[&launch.kernel].correction * plan->plainSeconds;
  if (!plan->isSpecialised && !isSmall(seconds))
    return nullptr;
  charge(launch.kernel, *plan, seconds);
  return plan;
}

DevicePlan Specialiser::choose(const Launch &launch, const Mode &mode) {
  const Kernel &kernel = launch.kernel;
  const brcc::Work work = workOf(launch);
  DevicePlan plain = planWith(launch, work, mode, false);
  if (mode.check || mode.specialising == Specialising::Never)
    return plain;

  const Account account = accountOf(kernel);
  plain.plainSeconds = brcc::plainSeconds(kernel.cost, plain.plan, queue_.device.target);
  const double seconds = account.correction * plain.plainSeconds;
  const bool atOnce = mode.specialising == Specialising::AtOnce;
  if (!atOnce && isSmall(seconds) && (plain.isBuilt() || !account.hasFastForm))
    return plain;
  DevicePlan fast;
  try {
    fast = planWith(launch, work, mode, true);
    fast.plainSeconds = plain.plainSeconds;
    if (fast.isBuilt())
      return fast;
    if (std::ranges::any_of(fast.forms, [](DeviceForm *form) { return form->failed.load(); }) ||
        !(atOnce || repays(kernel, seconds, plain, fast)))
      return plain;
    fast.build();
    const std::lock_guard lock(mutex_);
    accounts_[&kernel].seconds = 0;
    accounts_[&kernel].hasFastForm = true;
    return fast;
  } catch (const std::exception &error) {
    if (shrinksGroups(kernel, fast))
      return choose(launch, mode);
    // If the plain form fails too, the fault is not the fast one's.
    plain.build();
    giveUp(kernel, fast, error.what());
    return plain;
  }
}

bool Specialiser::repays(const Kernel &kernel, double seconds, const DevicePlan &plain,
                         const DevicePlan &fast) {
  const double price = fast.buildSeconds();
  if (price == 0)
    return true;
  if (plain.isBuilt())
    return accountOf(kernel).seconds + seconds >= price;
  // One of the two must be built, so only the difference counts.
  return seconds * expectedLaunches >= price - plain.buildSeconds();
}

Specialiser::Account Specialiser::accountOf(const Kernel &kernel) {
  const std::lock_guard lock(mutex_);
  return accounts_[&kernel];
}

void Specialiser::charge(const Kernel &kernel, const DevicePlan &plan, double seconds) {
  if (isSmall(seconds) && !kernel.cost.isGuess)
    return;
  if (unmeasured_.empty()) {
    // Fast launches matter only as a part of the waits for plain ones.
    if (plan.isSpecialised)
      return;
    unmeasuredSince_ = profile::Clock::now();
  }
  unmeasured_[plan.isSpecialised ? nullptr : &kernel] += seconds;
  if (!plan.isSpecialised)
    accounts_[&kernel].seconds += seconds;
}

// The launches took at least as long as the wait, and at most as long as has passed since the
// first.
void Specialiser::noteWait(double seconds) {
  const std::lock_guard lock(mutex_);
  double estimated = 0;
  for (const auto &[kernel, charged] : unmeasured_)
    estimated += charged;
  if (estimated == 0)
    return;
  const std::chrono::duration<double> passed = profile::Clock::now() - unmeasuredSince_;
  const double factor = std::min(std::max(estimated, seconds), passed.count()) / estimated;
  for (const auto &[kernel, charged] : unmeasured_)
    if (kernel && kernel->cost.isGuess) {
      Account &account = accounts_[kernel];
      account.seconds += charged * (factor - 1);
      account.correction = std::clamp(account.correction * factor, 1e-3, 1e9);
    }
  unmeasured_.clear();
}

bool Specialiser::shrinksGroups(const Kernel &kernel, const DevicePlan &fast) {
  for (const DeviceForm *form : fast.forms)
    if (const size_t limit = form->groupLimit; limit > 0 && limit < form->schedule.group) {
      const std::lock_guard lock(mutex_);
      size_t &largest = accounts_[&kernel].largestGroup;
      largest = std::min(largest, limit);
      return true;
    }
  return false;
}

void Specialiser::giveUp(const Kernel &kernel, const DevicePlan &fast, const std::string &cause) {
  for (DeviceForm *form : fast.forms)
    form->failed = !form->isBuilt();
  const std::lock_guard lock(mutex_);
  if (!std::exchange(accounts_[&kernel].warned, true))
    say(text("warning: ", formatKernel(kernel),
             " runs in its plain form, which is slower, because a fast one failed: ", cause));
}

} // namespace brook::detail
