#include "launch/tickets.h"

#include "base/error.h"
#include "base/kernel.h"
#include "launch/execute.h"

#include <algorithm>

namespace brook::detail {
namespace {

/// `room` is the number of items, for each parameter that is a vout.
void bindTickets(Backend &backend, Launch &launch, const std::vector<Word> &room) {
  for (unsigned i = 0; i < room.size(); ++i) {
    const Parameter &parameter = launch.kernel.parameters[i];
    Region &region = launch.bindings[i].region;
    if (parameter.role == Role::VoutItems) {
      region = allocateRegion(backend, rowOf(room[parameter.source]), parameter.type.size);
    } else if (parameter.role == Role::VoutTickets) {
      region = allocateRegion(backend, rowOf(ticketHeaderWords + room[parameter.source]),
                              sizeof(unsigned));
      backend.zero(*region.buffer, ticketHeaderWords * sizeof(unsigned));
    }
  }
}

} // namespace

Log runWithTickets(Backend &backend, Launch &launch) {
  const Shape shape = launch.domain.shape;
  if (countOf(shape) > mostPushes)
    fail("a kernel with a vout and a scatter or a group runs at most ", mostPushes, " elements");
  const size_t parameters = launch.bindings.size();
  std::vector<Region> before(parameters);
  for (unsigned i = 0; i < parameters; ++i) {
    const Role role = launch.kernel.parameters[i].role;
    Region &region = launch.bindings[i].region;
    if (role == Role::VoutCursor)
      region = {backend.sequence(countOf(shape)).buffer, denseView(shape), sizeof(unsigned)};
    else if (role == Role::Output || role == Role::Scatter)
      before[i] = cloneRegion(backend, region);
  }

  std::vector<Word> room(parameters, std::max<Word>(countOf(launch.domain.extent), 4096));
  while (true) {
    bindTickets(backend, launch, room);
    Log log = perform(backend, launch);
    bool fitted = true;
    for (unsigned i = 0; i < parameters; ++i) {
      const Word pushes = launch.kernel.parameters[i].role == Role::Vout ? pushesTo(launch, i) : 0;
      fitted &= pushes <= room[i];
      // The next run may push a few more.
      room[i] = std::max(room[i], std::min(pushes + pushes / 4, mostPushes));
    }
    if (fitted)
      return log;
    for (unsigned i = 0; i < parameters; ++i)
      if (before[i].buffer)
        copyRegion(launch.bindings[i].region, before[i]);
  }
}

} // namespace brook::detail
