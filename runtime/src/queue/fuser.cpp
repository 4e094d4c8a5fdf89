#include "queue/fuser.h"

#include "base/large_stack.h"
#include "base/profile.h"
#include "base/settings.h"
#include "codegen/choose/Staged.h"
#include "codegen/fuse/Compose.h"
#include "codegen/fuse/Judge.h"
#include "launch/execute.h"
#include "launch/run.h"

#include <algorithm>

namespace brook::detail {
namespace {

/// These bound the memory of a program that never repeats itself.
constexpr size_t mostPlans = 512, mostPatterns = 1024, mostFusedKernels = 512;
/// Planning starts once the calls have taken a few milliseconds, and then takes this share of
/// their time. For a window that has come so often, it may run up a debt.
constexpr double planningShare = 0.02, firstDebt = 40e-6, largestDebt = 0.1;
constexpr unsigned repeatsToPlan = 3;
/// For each call, where no clock may be asked.
constexpr double usualPlanningSeconds = 30e-6;
/// A window that moves data for so long is always planned.
constexpr double longWindowSeconds = 50e-6;
/// A sequence that comes once usually comes again, so its saving counts this many times.
constexpr double expectedRepeats = 8;
/// A saving that repays loading a binary from the cache.
constexpr double cachedPrice = 2e-3;
constexpr unsigned mostBuildsSpared = 3;

/// The same for each process that would build the same kernel. A wrong match only builds it early.
std::string noteFor(const Window &window, const fusion::Recipe &recipe) {
  std::string note = text("fused ", static_cast<int>(recipe.kind), ' ', recipe.footprint.piece, ' ',
                          formatCalls(kernelsOf(window, recipe.members.size())));
  for (const fusion::Operand &operand : recipe.operands)
    note += text(' ', static_cast<int>(operand.use), operand.member, '.', operand.parameter);
  return note;
}

bool holdsOnlyLoners(const Window &window) {
  return std::ranges::all_of(window.calls,
                             [](const WaitingCall &each) { return each.history->habit.isLoner(); });
}

bool writesLiveStream(const fusion::Sequence &sequence, size_t calls) {
  const fusion::Liveness liveness(sequence);
  for (const fusion::Call &call : std::span(sequence.calls).first(calls))
    for (unsigned i = 0; i < call.streams.size(); ++i)
      if (call.callee->parameters()[i]->writable && liveness.isLive(call.streams[i], calls))
        return true;
  return false;
}

} // namespace

Word bytesMovedBy(const CheckedCall &checked) {
  Word bytes = 0;
  for (unsigned i = 0; i < checked.call.size(); ++i)
    if (const StreamState *state = checked.call.stream(i))
      bytes += std::min(countOf(state->view), countOf(checked.domain.extent)) * state->type.size;
  return bytes;
}

Fuser::Fuser(Backend &backend)
    : backend_(backend), target_(*backend.fusionTarget()),
      buildsAtOnce_(configuredMode().specialising == Specialising::AtOnce),
      planningSeconds_(-firstDebt) {
  if (!settings().profile)
    return;
  report_ = std::make_shared<FusionReport>();
  profile::addSection("fusion on " + backend.name(),
                      [report = report_] { return report->print(); });
}

Fuser::Plan Fuser::makePlan(const Window &window) {
  Plan plan;
  const fusion::Sequence sequence = reader_.sequenceOf(window);
  plan.dropsKept = window.kept > 0 && !writesLiveStream(sequence, window.kept);
  if (plan.dropsKept)
    return plan;
  onLargeStack([&] {
    plan.parts = fusion::partition(sequence, target_, [&](const fusion::Recipe &recipe) {
      const auto known = patterns_.find(recipe);
      if (known != patterns_.end() && (known->second.kernel || known->second.refusal))
        return known->second.refusal;
      return built_ < mostFusedKernels ? nullptr : "the program has too many fused kernels";
    });
  });
  for (const fusion::Part &part : plan.parts)
    plan.patterns.push_back(part.group ? &patterns_[part.group->recipe] : nullptr);
  return plan;
}

void Fuser::forgetUnbuilt() {
  plans_.clear();
  if (patterns_.size() >= mostPatterns)
    std::erase_if(patterns_, [](const auto &each) { return !each.second.kernel; });
}

std::shared_ptr<const Fuser::Plan> Fuser::planFor(const Window &window) {
  double bytes = 0;
  bool isNew = false;
  for (const WaitingCall &waiting : window.calls) {
    bytes += static_cast<double>(bytesMovedBy(waiting));
    isNew |= !waiting.history->hasRun;
  }
  const double moving = brcc::Throughput(target_, bytes).secondsFor(bytes, 0);
  planningSeconds_ +=
      planningShare * (moving + static_cast<double>(window.calls.size()) * brcc::dispatchSeconds);
  const bool mayPlan =
      window.kept > 0 ||
      (!holdsOnlyLoners(window) &&
       (buildsAtOnce_ || isNew || planningSeconds_ >= 0 || moving >= longWindowSeconds));
  hasPlanned_ |= mayPlan || planningSeconds_ >= 0 || buildsAtOnce_;
  if (!hasPlanned_)
    return nullptr;
  const std::string_view signature = reader_.signatureOf(window);
  auto known = plans_.find(signature);
  if (known == plans_.end()) {
    if (plans_.size() >= mostPlans || patterns_.size() >= mostPatterns)
      forgetUnbuilt();
    known = plans_.try_emplace(std::string(signature)).first;
  }
  auto &[plan, sightings] = known->second;
  if (plan || !(mayPlan || (++sightings >= repeatsToPlan && planningSeconds_ > -largestDebt)))
    return plan;
  // What a kernel's first study takes is spent only once.
  for (const WaitingCall &waiting : window.calls)
    waiting.history->callee();
  const auto start = profile::Clock::now();
  plan = std::make_shared<const Plan>(makePlan(window));
  planningSeconds_ -= backend_.isDistributed()
                          ? usualPlanningSeconds * static_cast<double>(window.calls.size())
                          : std::chrono::duration<double>(profile::Clock::now() - start).count();
  return plan;
}

bool Fuser::dropKept(Window &window) {
  try {
    if (window.kept == 0 || !planFor(window)->dropsKept)
      return false;
  } catch (const std::exception &) {
    return false;
  }
  for (; window.kept > 0; --window.kept)
    window.calls.pop_front();
  return true;
}

void Fuser::runFirstAlone(Window &window) {
  WaitingCall waiting = std::move(window.calls.front());
  window.calls.pop_front();
  endedFused_ = false;
  if (waiting.isOptional)
    return;
  waiting.history->hasRun = waiting.history->hasRunAlone = true;
  if (waiting.isAwaited())
    window.handedBack.emplace(std::move(waiting));
  else
    runAlone(waiting);
}

void Fuser::run(Window &window, size_t spare, FlushCause cause) {
  window.kept = 0;
  const size_t count = window.calls.size(), end = std::max(count, spare + 1) - spare;
  std::shared_ptr<const Plan> plan;
  try {
    plan = count > 1 ? planFor(window) : nullptr;
  } catch (const std::exception &) {
    if (report_)
      report_->countApart(kernelsOf(window, count), currentCause());
  }
  const bool areLoners = !plan && holdsOnlyLoners(window);
  if (!plan && report_ && count > 1)
    report_->countObstacle(window.calls[0].call.kernel, window.calls[1].call.kernel,
                           areLoners ? "their last calls were not fused either"
                                     : "there was too little work to repay planning");
  if (report_ && spare == 0)
    report_->countFlush(window.calls.back().call.kernel, cause);
  while (!plan && count - window.calls.size() < end) {
    if (count == 1 || areLoners)
      window.calls[0].history->habit.noteAlone();
    runFirstAlone(window);
  }
  for (size_t i = 0; plan && i < plan->parts.size() && (i == 0 || plan->parts[i].end <= end); ++i) {
    const fusion::Part &part = plan->parts[i];
    const size_t length = part.end - part.first;
    if (report_ && part.obstacle)
      report_->countObstacle(window.calls[length - 1].call.kernel, window.calls[length].call.kernel,
                             part.obstacle);
    for (size_t member = 0; member < length; ++member)
      part.group ? window.calls[member].history->habit.noteCompany()
                 : window.calls[member].history->habit.noteAlone();
    if (!part.group || !runFused(window, part, *plan->patterns[i]))
      for (size_t left = length; left > 0; --left)
        runFirstAlone(window);
  }
}

void Fuser::countDirect(const Kernel &kernel, const char *reason) {
  if (report_)
    report_->countApart({&kernel}, reason);
}

bool Fuser::pays(const Window &window, const fusion::Part &part, Pattern &pattern) {
  const fusion::Recipe &recipe = part.group->recipe;
  const double expected = pattern.lostSeconds + expectedRepeats * part.saving;
  pattern.lostSeconds += part.saving;
  // A kernel that has not been built by itself may never have to be.
  std::set<KernelHistory *> spared;
  uint64_t size = 0;
  for (size_t i = 0; i < recipe.members.size(); ++i) {
    const WaitingCall &waiting = window.calls[i];
    KernelHistory &history = *waiting.history;
    size += history.kernel.effects.size;
    if (!history.hasRunAlone && history.buildsSpared < mostBuildsSpared && !waiting.isOptional &&
        (part.group->parts == 1 || !history.kernel.code.isReduction()))
      spared.insert(&history);
  }
  double price = fusion::fastBuildSeconds(size, target_);
  for (const KernelHistory *history : spared)
    price -= fusion::fastBuildSeconds(history->kernel.effects.size, target_);
  if (2 * expected < price) {
    if (expected >= cachedPrice && !pattern.wasBuiltBefore)
      pattern.wasBuiltBefore = backend_.findsNote(noteFor(window, recipe));
    return pattern.wasBuiltBefore.value_or(false);
  }
  for (KernelHistory *history : spared)
    ++history->buildsSpared;
  return true;
}

bool Fuser::keepsSharing(const Window &window, const fusion::Group &group,
                         const Kernel &kernel) const {
  if (group.sharing == 0)
    return true;
  static constexpr Word zero = 0;
  const std::vector<fusion::Operand> &operands = group.recipe.operands;
  brcc::Work work{group.domain, std::vector<View>(kernel.parameters.size())};
  for (size_t i = 0; i < operands.size(); ++i)
    if (const StreamState *state =
            window.calls[operands[i].member].call.stream(operands[i].parameter))
      work.views[i] = state->view;
  work.loopBounds = kernel.loopBounds.valuesOf([&](unsigned i) {
    return i < operands.size() ? window.calls[operands[i].member].call.data(operands[i].parameter)
                               : &zero;
  });
  const brcc::Prospects &prospects = kernel.prospects();
  size_t sharing = 0;
  onLargeStack([&] { sharing = fusion::sharingOf(kernel.code, prospects, work, target_); });
  return sharing == group.sharing;
}

void Fuser::refuse(Pattern &pattern, const char *reason) {
  pattern.refusal = reason;
  plans_.clear();
}

bool Fuser::runFused(Window &window, const fusion::Part &part, Pattern &pattern) {
  const fusion::Group &group = *part.group;
  const size_t count = part.end - part.first;
  const auto decline = [&](const char *reason) {
    if (report_)
      report_->countApart(kernelsOf(window, count), reason);
    return false;
  };
  for (size_t i = 0; i < count; ++i)
    if (readsStreamWithError(window.calls[i].call))
      return decline("an input has an error");
  if (!pattern.kernel && !buildsAtOnce_ && !pays(window, part, pattern))
    return decline("there was too little work to repay a build");
  const bool isFirst = !pattern.kernel;
  try {
    if (isFirst && !pattern.refusal) {
      pattern.kernel = std::make_unique<FusedKernel>(group.recipe, fusion::nameOf(group.recipe));
      ++built_;
      if (!keepsSharing(window, group, pattern.kernel->kernel()))
        refuse(pattern, "one of them would lose its schedule");
    }
    if (pattern.refusal)
      return decline(pattern.refusal);
    const profile::Work work(pattern.kernel->kernel().name, group.domain.extent, count,
                             [&](size_t i) { return window.calls[i].call.site; });
    FusedLaunch launch(backend_, pattern.kernel->kernel(), group, window);
    settings().verify ? launch.verify() : launch.run();
  } catch (const fusion::Declined &declined) {
    return decline(declined.reason);
  } catch (const std::exception &) {
    say(text(
        "warning: ", formatCalls(kernelsOf(window, count)),
        " run one by one, which is slower, because their fused form failed: ", currentCause()));
    refuse(pattern, "their fused form failed");
    return decline(pattern.refusal);
  }
  if (isFirst && !pattern.wasBuiltBefore.value_or(false))
    backend_.leaveNote(noteFor(window, group.recipe));
  if (report_)
    report_->countFused(kernelsOf(window, count), group.recipe.kind);
  endedFused_ = true;
  for (size_t i = 0; i < count; ++i)
    window.calls[i].history->hasRun = true;
  if (group.keepsProducers) {
    window.calls.pop_back();
    window.kept = count - 1;
  } else {
    for (size_t i = 0; i < count; ++i)
      window.calls.pop_front();
  }
  return true;
}

} // namespace brook::detail
