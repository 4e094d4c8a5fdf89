#include "ranks/windows.h"
#include "base/large_stack.h"
#include "base/settings.h"
#include "codegen/analysis/Reach.h"
#include "codegen/analysis/ValueSet.h"
#include "codegen/passes/Windows.h"
#include "ir/Atomics.h"

#include <algorithm>
#include <numeric>

namespace brook::detail::ranks {
namespace {

using Meeting = Window::Meeting;

constexpr size_t launchesOfKernel = 64;
/// Fewer elements would not hide a message, or repay two more launches.
constexpr Word fewestToOverlap = 1 << 16;
/// Indices from here on need a long. A window that wraps adds the extent to them.
constexpr Word longExtent = Word{1} << 30;

Box wholeBoxOf(const Shape &extent) {
  return {Span(0, extent[0]), Span(0, extent[1]), Span(0, extent[2]), Span(0, extent[3])};
}

double volumeOf(const Box &box) {
  double volume = 1;
  for (const Span span : box)
    volume *= static_cast<double>(span.size());
  return volume;
}

/// The shortest span that holds them all, if it may run past the end.
Span spanRound(const Spans &indices, int64_t extent) {
  Span best = hullOf(indices);
  for (size_t i = 1; i < indices.size(); ++i)
    if (const Span round{indices[i].start, indices[i - 1].end + extent}; round.size() < best.size())
      best = round;
  return best;
}

class Planner {
public:
  Planner(const Context &context, const Launch &launch, const Division &division, const Mode &mode)
      : context_(context), launch_(launch), division_(division), checks_(mode.check),
        query_{launch.kernel.code,
               launch.kernel.module.code.math,
               launch.domain.shape,
               {},
               [&](unsigned i) { return launch.bindings[i].constant; }} {
    for (const Binding &binding : launch.bindings)
      query_.extents.push_back(binding.region.view.extent);
  }

  WindowPlan run() {
    std::vector<unsigned> parameters;
    for (unsigned i = 0; i < launch_.bindings.size(); ++i)
      if (hasWindow(launch_, division_, i))
        parameters.push_back(i);
    WindowPlan plan;
    if (!parameters.empty())
      onLargeStack([&] {
        for (const Span rows : division_.rows)
          reaches_.push_back(division_.isEverywhere && !reaches_.empty() ? reaches_[0]
                                                                         : reachesOf(rows));
        for (const brcc::Reaches &each : reaches_)
          constants.insert(each.constants.begin(), each.constants.end());
        for (const unsigned parameter : parameters)
          plan.windows.push_back(windowOf(parameter));
        findInterior(plan);
      });
    return plan;
  }

  /// Those that the plan depends on.
  std::set<unsigned> constants;

private:
  brcc::Reaches reachesOf(Span rows) const {
    if (rows.empty())
      return {};
    brcc::Positions positions;
    for (unsigned axis = 0; axis < 4; ++axis)
      positions[axis] = {Span(0, launch_.domain.extent[axis]) + launch_.domain.origin[axis]};
    const Span covered = division_.coverOf(rows), all(0, division_.extent);
    Spans &own = positions[division_.axis] = {covered & all, (covered + all.end) & all,
                                              (covered - all.end) & all};
    std::erase_if(own, [](Span each) { return each.empty(); });
    return brcc::findReaches(query_, positions);
  }

  bool mayBePartial(const Region &region) const {
    if (division_.isEverywhere && splitOf(region).isSmall())
      return false;
    return std::ranges::max(region.view.extent) < longExtent ||
           (!checks_ && brcc::takesLongWindows(launch_.kernel.code));
  }

  Box boxOf(const Window &window, const brcc::Reaches &reaches) const {
    const Region &region = launch_.bindings[window.parameter].region;
    const auto found = reaches.streams.find(window.parameter);
    if (found == reaches.streams.end())
      return {};
    Box box = wholeBoxOf(region.view.extent);
    if (!mayBePartial(region))
      return box;
    for (unsigned axis = 0; axis < 4; ++axis)
      box[axis] = hullOf(found->second.indices[axis]);
    if (launch_.kernel.parameters[window.parameter].role == Role::Gather &&
        !context_.anyIsReference && region.bytes() == region.buffer->bytes &&
        region.view.extent[window.axis] < longExtent)
      box[window.axis] =
          spanRound(found->second.indices[window.axis], region.view.extent[window.axis]);
    return box;
  }

  /// Its rows would come to much more than one copy of the stream, and its blocks would not.
  bool prefersBlocks(const Window &window, const Box &whole) const {
    constexpr double muchMore = 1.5;
    double inBlocks = 0, inRows = 0;
    for (const Box &box : window.boxes) {
      if (!whole[window.axis].contains(box[window.axis]))
        return false;
      inBlocks += volumeOf(box);
      inRows += volumeOf(whole) * static_cast<double>(box[window.axis].size()) /
                static_cast<double>(whole[window.axis].size());
    }
    const Binding &binding = launch_.bindings[window.parameter];
    return launch_.kernel.parameters[window.parameter].role == Role::Gather &&
           !splitOf(binding.region).isSmall() &&
           inRows > muchMore * std::max(inBlocks, volumeOf(whole));
  }

  const char *reasonToReplicate(const Window &window, unsigned rank) const {
    if (reaches_[rank].gaveUp)
      return "the kernel is too large to follow";
    if (!mayBePartial(launch_.bindings[window.parameter].region))
      return division_.isEverywhere ? "it is small" : "its indices need 64 bits";
    const uint64_t sources = reaches_[rank].streams.at(window.parameter).sources[window.axis];
    return (sources & brcc::ValueSet::fromData) != 0 ? "its index depends on data"
           : (sources & brcc::ValueSet::fromLoop) != 0
               ? "its index changes in a loop, and is not that loop's counter"
               : "one rank's elements reach all of it";
  }

  void findMeeting(Window &window) const {
    const Region &region = launch_.bindings[window.parameter].region;
    brcc::Reach all;
    Spans rows;
    for (unsigned rank = 0; rank < reaches_.size(); ++rank) {
      if (window.isUntouched(rank))
        continue;
      const brcc::Reach &reach = reaches_[rank].streams.at(window.parameter);
      all.reads |= reach.reads;
      all.stores |= reach.stores;
      all.atomics.insert(reach.atomics.begin(), reach.atomics.end());
      if (!window.written[rank].empty())
        rows.push_back(window.written[rank]);
    }
    std::ranges::sort(rows);
    if (std::ranges::adjacent_find(rows, [](Span a, Span b) { return a.end > b.start; }) ==
        rows.end())
      return;
    const bool cutsElements = std::ranges::any_of(splitOf(region).shares(), [&](Span share) {
      return share.start % region.elementSize != 0;
    });
    window.atomic = all.atomics.empty() ? ir::Atomic{} : *all.atomics.begin();
    const bool addsUp = window.atomic == ir::Atomic::Add || window.atomic == ir::Atomic::Xor;
    const bool combines = all.atomics.size() == 1 && !all.stores && !ir::exchanges(window.atomic) &&
                          !launch_.kernel.effects.usesRace && !(addsUp && all.reads);
    window.meeting = cutsElements          ? Meeting::InTurn
                     : all.atomics.empty() ? Meeting::Changes
                     : combines            ? Meeting::Combined
                                           : Meeting::InTurn;
  }

  Window windowOf(unsigned parameter) const {
    const Shape &extent = launch_.bindings[parameter].region.view.extent;
    const Role role = launch_.kernel.parameters[parameter].role;
    const Box whole = wholeBoxOf(extent);
    Window window{parameter, slowestAxis(extent)};
    for (const brcc::Reaches &reaches : reaches_)
      window.boxes.push_back(boxOf(window, reaches));
    window.inBlocks = prefersBlocks(window, whole);
    for (unsigned rank = 0; rank < reaches_.size(); ++rank) {
      Box &box = window.boxes[rank];
      for (unsigned axis = 0; axis < 4 && !division_.rows[rank].empty(); ++axis) {
        if (axis != window.axis && !window.inBlocks)
          box[axis] = whole[axis];
        if (box[axis] != whole[axis] && axis <= window.axis)
          window.partialAxes |= 1U << axis;
      }
      if (box == whole && !window.isUntouched(rank))
        window.reason = reasonToReplicate(window, rank);
      window.written.push_back(window.isUntouched(rank)
                                   ? Span{}
                                   : reaches_[rank].streams.at(parameter).written[window.axis]);
    }
    if (role == Role::VoutTickets)
      window.meeting = Meeting::InTurn;
    else if (isScatter(role) && !division_.isEverywhere)
      findMeeting(window);
    return window;
  }

  /// Nothing unless the rows need only what this rank owns.
  std::optional<Spans> rowsWithinShares(const WindowPlan &plan, Span rows) const {
    const brcc::Reaches reaches = reachesOf(rows);
    if (!std::ranges::includes(constants, reaches.constants))
      return {};
    Spans needed;
    for (const Window &window : plan.windows) {
      const Region &region = launch_.bindings[window.parameter].region;
      const SplitBuffer &buffer = splitOf(region);
      const Span own = needed.emplace_back(boxOf(window, reaches)[window.axis]);
      if (!buffer.isSmall() && !buffer.ownShare().contains(bytesOfRows(region, window.axis, own)))
        return {};
    }
    return needed;
  }

  void findInterior(WindowPlan &plan) const {
    const Kernel &kernel = launch_.kernel;
    const Span own = division_.rows[context_.team.rank()];
    const Word row = countOf(launch_.domain.extent) / launch_.domain.extent[division_.axis];
    const auto isHalo = [&](const Window &window) {
      return kernel.parameters[window.parameter].role == Role::Gather && !window.inBlocks;
    };
    if (division_.isEverywhere || kernel.code.fusion || kernel.code.isReduction() ||
        kernel.effects.reports || checks_ || !std::ranges::all_of(plan.windows, isHalo) ||
        row * own.size() < std::min(fewestToOverlap, settings().replicatedBytes))
      return;
    // The interior should start a buffer, as the rank's rows do.
    constexpr Word alignedElements = 128;
    int64_t step = std::lcm(division_.granule, alignedElements / std::gcd(alignedElements, row));
    step = step * 8 <= own.size() ? step : division_.granule;
    const int64_t middle = own.start + own.size() / 2 / step * step;
    const auto leastRim = [&](auto half) -> std::optional<int64_t> {
      for (int64_t rim = 0; rim <= own.size() / 4; rim = std::max(2 * rim, step))
        if (rowsWithinShares(plan, half(rim)))
          return rim;
      return {};
    };
    const auto before = leastRim([&](int64_t rim) { return Span{own.start + rim, middle}; });
    const auto after = leastRim([&](int64_t rim) { return Span{middle, own.end - rim}; });
    if (!before || !after)
      return;
    const Span interior{own.start + *before, own.end - *after};
    if (std::optional<Spans> needed = rowsWithinShares(plan, interior)) {
      plan.interior = interior;
      plan.interiorRows = std::move(*needed);
    }
  }

  const Context &context_;
  const Launch &launch_;
  const Division &division_;
  const bool checks_;
  brcc::ReachQuery query_;
  /// For each rank.
  std::vector<brcc::Reaches> reaches_;
};

} // namespace

bool hasWindow(const Launch &launch, const Division &division, unsigned parameter) {
  const Role role = launch.kernel.parameters[parameter].role;
  return (role == Role::Gather || isScatter(role)) &&
         std::ranges::count(division.operands, parameter, &Operand::parameter) == 0;
}

std::shared_ptr<const WindowPlan> WindowPlanner::planFor(const Launch &launch,
                                                         const Division &division, const Mode &mode,
                                                         bool &isNew) {
  if (std::exchange(epoch_, context_.team.epoch()) != context_.team.epoch())
    known_.clear();
  Known wanted{launch.domain, {}, division.rows, {}, mode.check};
  for (unsigned i = 0; i < launch.bindings.size(); ++i) {
    wanted.views.push_back(launch.bindings[i].region.view);
    if (hasWindow(launch, division, i))
      wanted.shares.push_back(splitOf(launch.bindings[i].region).shares());
  }
  const auto keepsValue = [&](const auto &constant) {
    const auto &[number, bytes] = constant;
    const auto *given = static_cast<const std::byte *>(launch.bindings[number].constant);
    return std::ranges::all_of(
        componentsOf(launch.kernel.parameters[number].type), [&](Component each) {
          return std::memcmp(given + each.offset, &constant.second[each.offset], each.size()) == 0;
        });
  };
  std::deque<Known> &recent = known_[&launch.kernel];
  const auto found = std::ranges::find_if(recent, [&](const Known &each) {
    return each.domain == wanted.domain && each.views == wanted.views && each.rows == wanted.rows &&
           each.shares == wanted.shares && each.check == wanted.check &&
           std::ranges::all_of(each.constants, keepsValue);
  });
  isNew = found == recent.end();
  if (!isNew)
    return found->plan;

  Planner planner(context_, launch, division, mode);
  wanted.plan = std::make_shared<WindowPlan>(planner.run());
  for (const unsigned number : planner.constants) {
    const auto *bytes = static_cast<const std::byte *>(launch.bindings[number].constant);
    wanted.constants[number].assign(bytes, bytes + launch.kernel.parameters[number].type.size);
  }
  recent.resize(std::min(recent.size(), launchesOfKernel - 1));
  return recent.emplace_front(std::move(wanted)).plan;
}

} // namespace brook::detail::ranks
