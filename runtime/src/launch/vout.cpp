#include "launch/vout.h"

#include "launch/execute.h"
#include "launch/tickets.h"

#include <brook/StreamOperators.h>

#include <climits>

namespace brook::detail {
namespace {

/// Runs the kernel for its cursors alone.
void countPushes(Backend &backend, const Launch &launch) {
  Launch rehearsal = launch;
  for (unsigned i = 0; i < launch.bindings.size(); ++i) {
    const Role role = launch.kernel.parameters[i].role;
    if (role == Role::Output)
      rehearsal.bindings[i].region = cloneRegion(backend, launch.bindings[i].region);
  }
  // The real run reports. Checking stays on here only so that an endless loop ends.
  backend.run(rehearsal, configuredMode());
}

/// Sentinels where the components are floating-point, and zeros elsewhere.
Bytes padding(const abi::ElementType &type, Word count) {
  const float single = getSentinel();
  const double wide = single;
  Bytes bytes(count * type.size);
  for (const Component &component : componentsOf(type))
    for (Word i = 0; i < count && component.isFloating(); ++i) {
      std::byte *place = &bytes[i * type.size + component.offset];
      if (component.scalar == abi::Scalar::Float)
        std::memcpy(place, &single, sizeof single);
      else
        std::memcpy(place, &wide, sizeof wide);
    }
  return bytes;
}

/// Room for whole rows of the launch, of which the view covers the items.
Region allocateItems(Backend &backend, const abi::ElementType &type, Word count, Word width) {
  Region items = allocateRegion(backend, rowOf(roundUp(count, width)), type.size);
  const Word rest = items.view.extent[0] - count;
  if (rest != 0)
    backend.upload({items.buffer, subView(items.view, {count}, rowOf(rest)), type.size},
                   padding(type, rest).data());
  items.view = denseView(rowOf(count));
  return items;
}

Word rowLength(const Launch &launch) { return std::max<Word>(launch.domain.shape[0], 1); }

Region itemsFor(const Call &call, Backend &backend, const Launch &launch, unsigned vout,
                Word count) {
  return allocateItems(backend, launch.kernel.parameters[vout].type, count,
                       call.stream(vout)->rank == 1 ? 1 : rowLength(launch));
}

void executeWithTickets(const Call &call, Backend &backend, Launch &launch) {
  publish(launch, runWithTickets(backend, launch));
  for (unsigned i = 0; i < call.size(); ++i) {
    if (call.role(i) != Role::VoutItems)
      continue;
    const unsigned vout = launch.kernel.parameters[i].source;
    Region ordered = itemsInOrder(launch, vout).value();
    if (call.stream(vout)->rank > 1) {
      const Region rows = itemsFor(call, backend, launch, vout, countOf(ordered.view));
      copyRegion(rows, ordered);
      ordered = rows;
    }
    launch.bindings[i].region = ordered;
  }
}

} // namespace

void executeWithVouts(const Call &call, Backend &backend, Launch &launch) {
  const auto &parameters = launch.kernel.parameters;
  const bool runs = countOf(launch.domain.extent) != 0;
  if (runs && findParameter(launch.kernel, Role::VoutTickets))
    return executeWithTickets(call, backend, launch);
  for (unsigned i = 0; i < parameters.size(); ++i) {
    if (parameters[i].role == Role::VoutCursor)
      launch.bindings[i].region = zeroedRegion(backend, launch.domain.shape, sizeof(unsigned));
    else if (parameters[i].role == Role::VoutItems)
      launch.bindings[i].region = allocateRegion(backend, rowOf(0), parameters[i].type.size);
  }
  if (!runs)
    return;
  countPushes(backend, launch);

  std::vector<unsigned> totals(parameters.size());
  for (unsigned i = 0; i < parameters.size(); ++i)
    if (parameters[i].role == Role::VoutCursor)
      totals[parameters[i].source] = backend.scanCounts(launch.bindings[i].region);
  for (unsigned i = 0; i < parameters.size(); ++i) {
    if (parameters[i].role != Role::VoutItems)
      continue;
    const unsigned source = parameters[i].source;
    if (totals[source] == UINT_MAX)
      refusePushes(parameters[source]);
    launch.bindings[i].region = itemsFor(call, backend, launch, source, totals[source]);
  }
  execute(backend, launch);
}

void commitVouts(const Call &call, const Launch &launch) {
  for (unsigned i = 0; i < call.size(); ++i) {
    if (call.role(i) != Role::VoutItems)
      continue;
    StreamState &state = *call.stream(call.kernel.parameters[i].source);
    Region items = launch.bindings[i].region;
    if (state.rank > 1) {
      const Word width = rowLength(launch);
      items.view = denseView({width, divideUp(countOf(items.view), width), 1, 1});
      state.rank = 2;
    }
    state.view = items.view;
    state.storage = std::make_shared<Storage>(std::move(items));
  }
}

} // namespace brook::detail
