#include "opencl/specialiser.h"

#include "base/settings.h"

#include <algorithm>
#include <utility>

namespace brook::detail {
namespace {

/// A kernel is seldom launched only once, so its first launch counts as this many.
constexpr double expectedLaunches = 8;

brcc::Work workOf(const Launch &launch) {
  brcc::Work work{launch.domain, {}, launch.blocks};
  work.views.reserve(launch.bindings.size());
  for (const Binding &binding : launch.bindings)
    work.views.push_back(binding.region.view);
  if (launch.scan)
    work.scan = launch.scan->first.empty() ? brcc::ScanKind::Inclusive : brcc::ScanKind::Exclusive;
  return work;
}

bool isBuilt(const BuiltPlan &built) {
  return std::ranges::all_of(built.forms, &DeviceForm::isBuilt);
}

double buildSecondsOf(const BuiltPlan &built) {
  double seconds = 0;
  for (auto form = built.forms.begin(); form != built.forms.end(); ++form)
    if (std::find(built.forms.begin(), form, *form) == form)
      seconds += (*form)->buildSeconds();
  return seconds;
}

BuiltPlan build(BuiltPlan built) {
  for (DeviceForm *form : built.forms)
    form->build();
  return built;
}

} // namespace

BuiltPlan Specialiser::planWith(const Launch &launch, const brcc::Work &work, const Mode &mode,
                                bool fast) {
  const Kernel &kernel = launch.kernel;
  const brcc::Target &target = queue_.device.target;
  const auto choose = [&](const brcc::Situation &situation) {
    return fast ? brcc::fastSchedule(kernel.code, kernel.prospects(), situation, target,
                                     settings().lanes == true)
                : brcc::plainSchedule(kernel.code, situation, mode.check);
  };
  BuiltPlan built{brcc::planLaunch(kernel.code, work, target, std::cref(choose)), {}, fast};
  built.forms.reserve(built.plan.steps.size());
  for (const brcc::Step &step : built.plan.steps)
    built.forms.push_back(&forms_.find(kernel, step.schedule, mode.optimiser));
  return built;
}

BuiltPlan Specialiser::prepare(const Launch &launch, const Mode &mode) {
  const Kernel &kernel = launch.kernel;
  const brcc::Work work = workOf(launch);
  BuiltPlan plain = planWith(launch, work, mode, false);
  if (mode.check || mode.specialising == Specialising::Never)
    return build(std::move(plain));

  const Account account = accountOf(kernel);
  const double seconds =
      account.correction *
          brcc::plainSeconds(kernel.cost, countOf(launch.domain.extent), queue_.device.target) +
      brcc::dispatchSeconds * static_cast<double>(plain.forms.size() - 1);
  const bool atOnce = mode.specialising == Specialising::AtOnce;
  // No form would make a small launch cheaper.
  const bool isSmall = seconds < brcc::dispatchSeconds && (isBuilt(plain) || !account.hasFastForm);
  if (atOnce || !isSmall) {
    BuiltPlan fast;
    try {
      fast = planWith(launch, work, mode, true);
      if (std::ranges::none_of(fast.forms, [](DeviceForm *form) { return form->failed.load(); }) &&
          (isBuilt(fast) || atOnce || repays(kernel, seconds, plain, fast))) {
        if (!isBuilt(fast)) {
          build(fast);
          const std::lock_guard lock(mutex_);
          accounts_[&kernel].seconds = 0;
          accounts_[&kernel].hasFastForm = true;
        }
        charge(nullptr, seconds);
        return fast;
      }
    } catch (const std::runtime_error &error) {
      // If the plain form fails too, the fault is not the fast one's.
      build(plain);
      giveUp(kernel, fast, error.what());
    }
  }
  plain = build(std::move(plain));
  if (!isSmall || kernel.cost.isGuess)
    charge(&kernel, seconds);
  return plain;
}

bool Specialiser::repays(const Kernel &kernel, double seconds, const BuiltPlan &plain,
                         const BuiltPlan &fast) {
  const double price = buildSecondsOf(fast);
  if (price == 0)
    return true;
  if (isBuilt(plain))
    return accountOf(kernel).seconds + seconds >= price;
  // One of the two must be built, so only the difference counts.
  return seconds * expectedLaunches >= price - buildSecondsOf(plain);
}

Specialiser::Account Specialiser::accountOf(const Kernel &kernel) {
  const std::lock_guard lock(mutex_);
  return accounts_[&kernel];
}

void Specialiser::charge(const Kernel *plain, double seconds) {
  const std::lock_guard lock(mutex_);
  if (unmeasured_.empty()) {
    // Fast launches matter only as a part of the waits for plain ones.
    if (!plain)
      return;
    unmeasuredSince_ = profile::Clock::now();
  }
  unmeasured_[plain] += seconds;
  if (plain)
    accounts_[plain].seconds += seconds;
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

void Specialiser::giveUp(const Kernel &kernel, const BuiltPlan &fast, const std::string &cause) {
  for (DeviceForm *form : fast.forms)
    form->failed = !form->isBuilt();
  const std::lock_guard lock(mutex_);
  if (!std::exchange(accounts_[&kernel].warned, true))
    say(text("warning: ", formatKernel(kernel),
             " runs in its plain form, which is slower, because a fast one failed: ", cause));
}

} // namespace brook::detail
