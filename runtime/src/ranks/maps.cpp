// Maps, and the launches whose streams keep them from being divided as they are.
#include "ranks/launcher.h"
#include "ranks/rows.h"

#include <algorithm>

namespace brook::detail::ranks {
namespace {

bool sharesBuffer(const Launch &launch, unsigned one, unsigned other) {
  return one != other && launch.bindings[one].region.buffer == launch.bindings[other].region.buffer;
}

/// A clause for the profile; null if the ranks can share the launch.
const char *reasonForOneRank(const Launch &launch, const Mode &mode) {
  if (mode.check && mayReport(launch.kernel, SiteKind::ScatterRace))
    return "BRT_CHECK looks for races among all elements";
  for (unsigned i = 0; i < launch.bindings.size(); ++i)
    for (unsigned other = 0; other < launch.bindings.size(); ++other)
      if (launch.kernel.parameters[i].role == Role::Scatter && sharesBuffer(launch, i, other))
        return "a scatter's stream is also another argument";
  return nullptr;
}

void runOnFirstRank(Launcher &launcher, const Launch &launch, const char *reason) {
  const Context &context = launcher.context;
  const Purpose purpose{"whole streams on rank 0", launch.kernel.name, nullptr, reason};
  const auto onFirstRank = [&](const SplitBuffer &buffer) {
    Spans bytes(context.team.size());
    bytes[0] = buffer.whole();
    return bytes;
  };
  struct Held {
    Holding holding;
    bool isWritten = false;
    Placed placed{};
  };
  // In the order of the parameters, which unlike that of addresses is the same on all ranks.
  std::vector<Held> held;
  const auto heldFor = [&](const Region &region) {
    return std::ranges::find(held, region.buffer.get(),
                             [](const Held &each) -> Buffer * { return each.holding.buffer; });
  };
  Exchange arrivals(context), departures(context);
  for (unsigned i = 0; i < launch.bindings.size(); ++i) {
    const Region &region = launch.bindings[i].region;
    if (!region.buffer)
      continue;
    if (heldFor(region) == held.end())
      held.push_back(
          {arrivals.readToWrite(splitOf(region), onFirstRank(splitOf(region)), purpose)});
    heldFor(region)->isWritten |= isWritten(launch.kernel.parameters[i].role);
  }
  arrivals.run();
  if (context.team.rank() == 0) {
    for (Held &each : held)
      each.placed = each.holding.room().place(0, denseView(rowOf(each.holding.buffer->bytes)), 1,
                                              Start::First);
    Launch whole = launch;
    for (auto &[region, constant] : whole.bindings)
      if (region.buffer)
        region.buffer = heldFor(region)->placed.region.buffer;
    launcher.runLocal(whole, false);
    context.team.noteWrite();
    for (const Held &each : held)
      if (each.isWritten)
        each.placed.store();
  }
  context.team.agree();
  launch.isUnderWay = true;
  for (const Held &each : held)
    if (each.isWritten)
      departures.writeBack(each.holding, onFirstRank(*each.holding.buffer), purpose);
  departures.run();
}

} // namespace

void runMap(Launcher &launcher, Launch launch) {
  if (const char *reason = reasonForOneRank(launch, launcher.mode))
    return runOnFirstRank(launcher, launch, reason);

  // The rows of two outputs in one buffer may interleave, so the later one goes by way of a copy.
  const Context &context = launcher.context;
  std::vector<std::pair<Region, Region>> detours;
  for (unsigned i = launch.bindings.size(); i-- > 0;)
    for (unsigned earlier = 0; earlier < i; ++earlier)
      if (isOutput(launch.kernel.parameters[i].role) &&
          isOutput(launch.kernel.parameters[earlier].role) && sharesBuffer(launch, i, earlier)) {
        Region &output = launch.bindings[i].region;
        const Region copy = context.allocateShared(output.view.extent, output.elementSize);
        copyRows(context, copy, output);
        detours.emplace(detours.begin(), std::exchange(output, copy), copy);
      }
  const Division division = divideMap(context, launch);
  launcher.run(launch, division);
  for (const auto &[output, copy] : detours)
    copyRows(context, output, copy);
}

} // namespace brook::detail::ranks
