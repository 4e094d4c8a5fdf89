#include "launch/tickets.h"

#include "base/error.h"
#include "base/parameters.h"
#include "launch/execute.h"

#include <algorithm>
#include <climits>

namespace brook::detail {
namespace {

/// The counter, and the word that is set if it wraps.
constexpr Word headerWords = 2;
constexpr Word mostItems = UINT_MAX - 1;

const Region &partOf(const Launch &launch, unsigned vout, Role role) {
  return launch.bindings[findPart(launch.kernel, vout, role).value()].region;
}

Region slice(const Region &region, Word start, Word count) {
  return {region.buffer, subView(region.view, {start}, rowOf(count)), region.elementSize};
}

Word pushesTo(const Launch &launch, unsigned vout) {
  const Bytes header = downloaded(slice(partOf(launch, vout, Role::VoutTickets), 0, headerWords));
  if (load<unsigned>(&header[sizeof(unsigned)]) != 0)
    refusePushes(launch.kernel.parameters[vout]);
  return load<unsigned>(header.data());
}

/// `room` is the number of items, for each parameter that is a vout.
void bindTickets(Backend &backend, Launch &launch, const std::vector<Word> &room) {
  for (unsigned i = 0; i < room.size(); ++i) {
    const abi::Parameter &parameter = launch.kernel.parameters[i];
    Region &region = launch.bindings[i].region;
    if (parameter.role == Role::VoutItems) {
      region = allocateRegion(backend, rowOf(room[parameter.source]), parameter.type.size);
    } else if (parameter.role == Role::VoutTickets) {
      region =
          allocateRegion(backend, rowOf(headerWords + room[parameter.source]), sizeof(unsigned));
      backend.zero(*region.buffer, headerWords * sizeof(unsigned));
    }
  }
}

} // namespace

Log runWithTickets(Backend &backend, Launch &launch) {
  const Shape shape = std::to_array(launch.domain.shape);
  if (countOf(shape) > mostItems)
    fail("a kernel with a vout and a scatter or a group runs at most ", mostItems, " elements");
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

  std::vector<Word> room(parameters,
                         std::max<Word>(countOf(std::to_array(launch.domain.extent)), 4096));
  while (true) {
    bindTickets(backend, launch, room);
    Log log = perform(backend, launch);
    bool fitted = true;
    for (unsigned i = 0; i < parameters; ++i) {
      const Word pushes = launch.kernel.parameters[i].role == Role::Vout ? pushesTo(launch, i) : 0;
      fitted &= pushes <= room[i];
      // The next run may push a few more.
      room[i] = std::max(room[i], std::min(pushes + pushes / 4, mostItems));
    }
    if (fitted)
      return log;
    for (unsigned i = 0; i < parameters; ++i)
      if (before[i].buffer)
        copyRegion(launch.bindings[i].region, before[i]);
  }
}

std::optional<Region> itemsInOrder(const Launch &launch, unsigned vout) {
  const Region &room = partOf(launch, vout, Role::VoutItems);
  const Word count = pushesTo(launch, vout);
  if (count > countOf(room.view))
    return std::nullopt;
  Backend &backend = room.backend();
  if (count == 0)
    return allocateRegion(backend, rowOf(0), room.elementSize);
  // An element's tickets rise with its pushes, and the sort is stable.
  const Region owners = slice(partOf(launch, vout, Role::VoutTickets), headerWords, count);
  return backend.sort({cloneRegion(backend, owners), slice(room, 0, count)}, abi::Scalar::UInt)
      .values;
}

void refusePushes(const abi::Parameter &vout) {
  fail("it pushes more than ", mostItems, " items to '", vout.name, "'");
}

} // namespace brook::detail
