#include "opencl/specialiser.h"

#include "base/settings.h"
#include "opencl/dispatcher.h"

#include <algorithm>
#include <utility>

namespace brook::detail {
namespace {

/// A kernel is seldom launched only once, so its first launch counts as this many.
constexpr double expectedLaunches = 8;
/// What it takes to lower a form and load its binary from the cache.
constexpr double loadSeconds = 0.02;
/// Under BRT_OPT=2, the rivals of a launch that takes this long need not be paid for.
constexpr double eagerSeconds = 100e-6;
/// Past so many sets of loop bounds with forms of their own, others get the general forms.
constexpr size_t mostCompiledBounds = 8;
/// Asking the driver about an event costs a good part of a small launch.
constexpr std::chrono::microseconds betweenReads(200);

/// No form would make such a launch cheaper.
bool isSmall(double seconds) { return seconds < brcc::dispatchSeconds; }

/// What cannot even be lowered fails at once.
double priceOf(const DevicePlan &plan) {
  try {
    return plan.buildSeconds();
  } catch (const std::exception &) {
    return 0;
  }
}

} // namespace

Specialiser::Specialiser(Queue &queue, const Kernel &kernel)
    : queue_(queue), kernel_(kernel), forms_(queue, kernel),
      meter_(coldSecondsOf(queue.device), kernel.cost.operations.isGuess()),
      fastTarget_(queue.device.target) {
  if (settings().profile)
    report_.emplace(kernel);
}

Log Specialiser::run(Backend &backend, const Launch &launch, const Mode &mode) {
  for (;;) {
    std::unique_lock lock(mutex_);
    Pick picked = pick(launch, mode);
    lock.unlock();
    Stopwatch *stopwatch = picked.timing ? &picked.timing->stopwatch : nullptr;
    const auto keepTiming = [&] {
      if (stopwatch) {
        const std::lock_guard again(mutex_);
        timings_.push_back(std::move(*picked.timing));
      }
    };
    try {
      Log log = dispatchPlan(backend, queue_.device, launch, mode, *picked.plan, stopwatch);
      log.candidate = picked.candidate;
      keepTiming();
      return log;
    } catch (const std::exception &error) {
      if (stopwatch)
        stopwatch->clear();
      keepTiming();
      const auto *refused = dynamic_cast<const Refused *>(&error);
      if (!refused || !picked.plan->isSpecialised)
        throw;
      lock.lock();
      if (report_)
        report_->retract(*picked.plan);
      DeviceForm &form = *picked.plan->forms[refused->step];
      form.program().retire();
      giveUp(form, error.what());
      if (refused->leftTrace)
        throw;
    }
  }
}

KnownLaunch &Specialiser::recall(const Launch &launch, const Mode &mode) {
  KnownLaunch &known = recent_.find(launch, mode);
  const brcc::Target &target = queue_.device.target;
  if (!known.takeBounds(launch) && known.plain)
    return known;
  if (!known.plain)
    known.plain = LaunchPlanner{forms_, kernel_, known.work, target, mode}.plain();
  known.estimate = brcc::plainSeconds(kernel_.cost, known.work, known.plain->plan, target);
  if (known.shapeClass && !known.candidates.areLegalFor(kernel_, known.work)) {
    known.shapeClass = nullptr;
    known.runsFast = false;
  }
  return known;
}

Specialiser::Pick Specialiser::pick(const Launch &launch, const Mode &mode) {
  if (!timings_.empty() && profile::Clock::now() - lastRead_ > betweenReads)
    readStopwatches();
  KnownLaunch &known = recall(launch, mode);
  if (mode.check || mode.specialising == Specialising::Never)
    return pickPlain(known, mode.check ? PlainReason::Checked : PlainReason::Asked);

  const double seconds = meter_.corrected(known.estimate);
  if (mode.specialising == Specialising::WhenItPays && isSmall(seconds) && !known.runsFast &&
      !kernel_.isFused() && (known.plain->isBuilt() || !hasFastForm_))
    return pickPlain(known, PlainReason::Small);
  PlainReason reason = PlainReason::Failed;
  try {
    if (std::optional<Pick> picked = pickFast(known, mode, seconds))
      return std::move(*picked);
    if (known.shapeClass->contest.firstFrom(0))
      reason = PlainReason::Unpaid;
  } catch (const std::exception &error) {
    failure_ = error.what();
  }
  if (kernel_.isFused())
    fail(failure_);
  // If the plain form fails too, the fault is not the fast one's.
  Pick picked = pickPlain(known, reason);
  if (reason == PlainReason::Failed && !std::exchange(warned_, true))
    say(text("warning: ", formatKernel(kernel_),
             " runs in its plain form, which is slower, because a fast one failed: ", failure_));
  return picked;
}

Specialiser::Pick Specialiser::pickPlain(KnownLaunch &known, PlainReason reason) {
  known.plain->build();
  if (report_)
    report_->countPlain(reason);
  Pick picked{known.plain};
  const bool mayGrow = reason == PlainReason::Unpaid ||
                       (reason == PlainReason::Small && kernel_.cost.operations.isGuess());
  if (mayGrow && meter_.count(known.estimate))
    picked.timing.emplace(nullptr, 0, known.estimate);
  return picked;
}

std::optional<Specialiser::Pick> Specialiser::pickFast(KnownLaunch &known, const Mode &mode,
                                                       double seconds) {
  while (hasCandidates(known, mode)) {
    const std::optional<Contest::Turn> turn = turnFor(known, mode, seconds);
    if (!turn)
      break;
    const std::shared_ptr<DevicePlan> &plan = known.candidates.plans[turn->candidate];
    try {
      if (!plan->isBuilt())
        meter_.restart();
      plan->build();
    } catch (const std::exception &error) {
      if (turn->sample)
        known.shapeClass->contest.record(*turn->sample, std::nullopt);
      DeviceForm &form = *plan->forms[plan->blocks.size()];
      // A rival that needs smaller groups should not make the leader's smaller.
      if (turn->candidate == 0 && shrinksGroups(form))
        known.shapeClass = nullptr;
      else
        giveUp(form, error.what());
      continue;
    }
    known.runsFast = hasFastForm_ = true;
    if (report_)
      report_->count(*plan);
    Pick picked{plan, static_cast<unsigned>(turn->candidate)};
    if (turn->sample)
      picked.timing.emplace(known.shapeClass, *turn->sample);
    return picked;
  }
  return std::nullopt;
}

bool Specialiser::hasCandidates(KnownLaunch &known, const Mode &mode) {
  const auto &plans = known.candidates.plans;
  const auto anyIsLeft = [&] {
    Contest &contest = known.shapeClass->contest;
    for (size_t i = 0; !failure_.empty() && i < plans.size(); ++i)
      if (plans[i]->hasFailed() && contest.standingOf(i) != Contest::Standing::Failed)
        contest.disqualify(i);
    return contest.firstFrom(0).has_value();
  };
  if (!known.shapeClass)
    planFast(known, mode, kernel_.prospects());
  if (anyIsLeft())
    return true;
  if (!std::ranges::all_of(plans, &DevicePlan::shares))
    return false;
  brcc::Prospects unshared = kernel_.prospects();
  unshared.families.clear();
  planFast(known, mode, unshared);
  return anyIsLeft();
}

void Specialiser::planFast(KnownLaunch &known, const Mode &mode, const brcc::Prospects &prospects) {
  known.shapeClass = nullptr;
  known.candidates = LaunchPlanner{forms_, kernel_, known.work, fastTarget_, mode}.fast(prospects);
  if (const auto &bounds = known.work.loopBounds; !bounds.empty()) {
    brcc::Work general = known.work;
    general.loopBounds.clear();
    if (!compiledBounds_.contains(bounds) && !known.candidates.areLegalFor(kernel_, general)) {
      if (compiledBounds_.size() < mostCompiledBounds)
        compiledBounds_.insert(bounds);
      else
        known.candidates =
            LaunchPlanner{forms_, kernel_, general, fastTarget_, mode}.fast(prospects);
    }
  }
  if (report_)
    report_->add(known.candidates.obstacles);
  const ShapeClass::Key key(known.work, known.candidates);
  known.shapeClass =
      &classes_.try_emplace(key, queue_.device, key, known.work, mode.tuning == Tuning::Timed)
           .first->second;
}

std::optional<Contest::Turn> Specialiser::turnFor(KnownLaunch &known, const Mode &mode,
                                                  double seconds) {
  ShapeClass &shapeClass = *known.shapeClass;
  Contest &contest = shapeClass.contest;
  const auto &plans = known.candidates.plans;
  const bool atOnce = mode.specialising == Specialising::AtOnce;
  const size_t wanted = mode.tuning == Tuning::Timed    ? contest.leader()
                        : mode.tuning == Tuning::InTurn ? shapeClass.launches++
                                                        : mode.candidate;
  const size_t first = contest.firstFrom(wanted).value();
  if (!atOnce && !kernel_.isFused() && !plans[first]->isBuilt() &&
      !repays(seconds, *known.plain, *plans[first])) {
    // Another class of shapes may have paid for a rival.
    for (size_t i = 0; i < plans.size(); ++i)
      if (plans[i]->isBuilt() && !plans[i]->hasFailed())
        return Contest::Turn{i};
    return std::nullopt;
  }
  if (mode.tuning != Tuning::Timed || isSmall(seconds) || contest.isOver())
    return Contest::Turn{first};
  const auto price = [&](size_t candidate, double budget) {
    const DevicePlan &plan = *plans[candidate];
    if (plan.isBuilt() || (atOnce && seconds >= eagerSeconds))
      return 0.0;
    return budget < loadSeconds ? loadSeconds : std::max(priceOf(plan), loadSeconds);
  };
  return contest.next(known.estimate + brcc::dispatchSeconds, std::cref(price));
}

bool Specialiser::repays(double seconds, const DevicePlan &plain, const DevicePlan &fast) const {
  const double price = priceOf(fast);
  if (price == 0)
    return true;
  if (plain.isBuilt())
    return meter_.spent() + seconds >= price;
  // One of the two must be built, so only the difference counts.
  return seconds * expectedLaunches >= price - priceOf(plain);
}

bool Specialiser::shrinksGroups(const DeviceForm &form) {
  if (!form.groupLimit || *form.groupLimit == 0 || *form.groupLimit >= fastTarget_.largestGroup)
    return false;
  fastTarget_.largestGroup = *form.groupLimit;
  return true;
}

void Specialiser::giveUp(DeviceForm &form, const std::string &cause) {
  form.failure = failure_ = cause;
  // Whoever asks for a candidate must learn that another one ran.
  if (settings().choosesCandidate)
    say(text("warning: a candidate of ", formatKernel(kernel_), " failed: ", cause));
}

void Specialiser::readStopwatches() {
  lastRead_ = profile::Clock::now();
  while (!timings_.empty() && timings_.front().stopwatch.hasStopped()) {
    const Timing timing = std::move(timings_.front());
    timings_.pop_front();
    const std::optional<double> seconds = timing.stopwatch.seconds();
    if (ShapeClass *shapeClass = timing.shapeClass) {
      shapeClass->contest.record(timing.sample, seconds);
      if (shapeClass->contest.isOver())
        shapeClass->save();
    } else if (seconds) {
      meter_.record(timing.estimate, *seconds);
    }
  }
}

void Specialiser::settle() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock)
    return;
  readStopwatches();
  for (auto &[key, shapeClass] : classes_)
    shapeClass.save();
}

std::string Specialiser::report() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !report_)
    return "";
  std::vector<const ShapeClass *> classes;
  classes.reserve(classes_.size());
  for (const auto &[key, shapeClass] : classes_)
    classes.push_back(&shapeClass);
  return report_->print(classes, failure_);
}

Specialiser &Specialisers::of(const Kernel &kernel) {
  const std::lock_guard lock(mutex_);
  const auto [place, isNew] = specialisers_.try_emplace(&kernel, queue_, kernel);
  if (isNew)
    all_.push_back(&place->second);
  return place->second;
}

std::vector<Specialiser *> Specialisers::all() {
  const std::lock_guard lock(mutex_);
  return all_;
}

} // namespace brook::detail
