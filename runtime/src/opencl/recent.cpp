#include "opencl/recent.h"

#include <algorithm>
#include <utility>

namespace brook::detail {
namespace {

/// Enough for the levels of a multigrid, and few enough to search one by one.
constexpr size_t launchesOfOneKernel = 32;

const View &viewOf(const Binding &binding) { return binding.region.view; }

/// Only the schedules of kernels with atomics ask.
std::set<unsigned> aliasedIn(const Launch &launch) {
  std::set<unsigned> aliased;
  const auto &parameters = launch.kernel.parameters;
  for (unsigned i = 0; launch.kernel.effects.atomics && i < parameters.size(); ++i)
    for (unsigned other = 0; other < i && isWritten(parameters[i].role); ++other)
      if (isWritten(parameters[other].role) &&
          launch.bindings[i].region.buffer == launch.bindings[other].region.buffer)
        aliased.insert({i, other});
  return aliased;
}

std::optional<int64_t> boundIn(const Launch &launch, const brcc::LoopBounds::Parameter &parameter) {
  return parameter.valueAt(launch.bindings[parameter.number].constant);
}

bool hasSimilarBounds(const Launch &launch, const std::map<unsigned, int64_t> &bounds) {
  return std::ranges::all_of(launch.kernel.loopBounds.parameters(), [&](const auto &parameter) {
    const auto known = bounds.find(parameter.number);
    const std::optional<int64_t> value = boundIn(launch, parameter);
    return known == bounds.end() ? !value
                                 : value && magnitudeOf(*value) == magnitudeOf(known->second);
  });
}

} // namespace

KnownLaunch::KnownLaunch(const Launch &launch, const Mode &mode)
    : work{launch.domain, std::vector<View>(launch.bindings.size()), launch.blocks,
           scanKindOf(launch.scan)},
      mode(mode) {
  std::ranges::transform(launch.bindings, work.views.begin(), viewOf);
  work.loopBounds =
      launch.kernel.loopBounds.valuesOf([&](unsigned i) { return launch.bindings[i].constant; });
  work.aliased = aliasedIn(launch);
}

bool KnownLaunch::standsFor(const Launch &launch, const Mode &asked) const {
  return work.domain == launch.domain && work.blocks == launch.blocks &&
         hasSimilarBounds(launch, work.loopBounds) && work.scan == scanKindOf(launch.scan) &&
         std::ranges::equal(work.views, launch.bindings, {}, {}, viewOf) &&
         work.aliased == aliasedIn(launch) && mode.optimiser == asked.optimiser &&
         mode.check == asked.check;
}

bool KnownLaunch::takeBounds(const Launch &launch) {
  bool differ = false;
  for (const auto &parameter : launch.kernel.loopBounds.parameters())
    if (const std::optional<int64_t> value = boundIn(launch, parameter))
      differ |= std::exchange(work.loopBounds[parameter.number], *value) != *value;
  return differ;
}

KnownLaunch &RecentLaunches::find(const Launch &launch, const Mode &mode) {
  // Most often it is the last one again, or the one that came after that before.
  for (size_t tried = 0; tried < launches_.size(); ++tried) {
    if (launches_[latest_].standsFor(launch, mode))
      return launches_[latest_];
    latest_ = (latest_ + 1) % launches_.size();
  }
  if (launches_.size() < launchesOfOneKernel) {
    latest_ = launches_.size();
    return launches_.emplace_back(launch, mode);
  }
  latest_ = oldest_++ % launchesOfOneKernel;
  return launches_[latest_] = KnownLaunch(launch, mode);
}

} // namespace brook::detail
