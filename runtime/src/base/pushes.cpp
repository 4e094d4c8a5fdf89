#include "base/pushes.h"

#include "base/error.h"

namespace brook::detail {
namespace {

const Region &partOf(const Launch &launch, unsigned vout, Role role) {
  return launch.bindings[findPart(launch.kernel, vout, role).value()].region;
}

Region slice(const Region &region, Word start, Word count) {
  return {region.buffer, subView(region.view, {start}, rowOf(count)), region.elementSize};
}

} // namespace

Word pushesTo(const Launch &launch, unsigned vout) {
  const Bytes header =
      downloaded(slice(partOf(launch, vout, Role::VoutTickets), 0, ticketHeaderWords));
  if (load<unsigned>(&header[sizeof(unsigned)]) != 0)
    refusePushes(launch.kernel.parameters[vout]);
  return load<unsigned>(header.data());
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
  const Region owners = slice(partOf(launch, vout, Role::VoutTickets), ticketHeaderWords, count);
  return backend.sort({cloneRegion(backend, owners), slice(room, 0, count)}, abi::Scalar::UInt)
      .values;
}

void refusePushes(const Parameter &vout) {
  fail("it pushes more than ", mostPushes, " items to '", vout.name, "'");
}

} // namespace brook::detail
