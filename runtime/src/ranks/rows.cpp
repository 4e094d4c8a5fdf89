#include "ranks/rows.h"

#include <algorithm>

namespace brook::detail::ranks {

Spans rowsToWrite(const Context &context, const Region &region) {
  const unsigned axis = slowestAxis(region.view.extent);
  return splitOf(region).isSmall() ? Spans(context.team.size(), Span(0, region.view.extent[axis]))
                                   : ownedRows(region, axis);
}

void writeRows(const Context &context, const Region &to, const char *operation,
               const RowWriter &write) {
  SplitBuffer &buffer = splitOf(to);
  const unsigned axis = slowestAxis(to.view.extent);
  const Spans rows = rowsToWrite(context, to), bytes = bytesOfRows(to, axis, rows);
  const Purpose purpose{"rows across a cut", operation};
  Exchange before(context);
  // What lies in a view's gaps goes back to its owner too.
  const Holding holding = isContiguous(to.view) || buffer.isSmall()
                              ? before.reserve(buffer, bytes, to.bytes() == buffer.bytes)
                              : before.readToWrite(buffer, bytes, purpose);
  before.run();
  // A rank that has no room says so while the others still can fail with it.
  if (buffer.isBlank() && !buffer.isSmall())
    context.team.agree();
  if (const Span own = rows[context.team.rank()]; !own.empty()) {
    const Placed placed = holding.rows(to, axis, own, Start::Anywhere);
    write(placed.region, own);
    context.team.noteWrite();
    placed.store();
  }
  if (buffer.isSmall())
    return buffer.noteWrittenEverywhere(bytes[0]);
  Exchange after(context);
  after.writeBack(holding, bytes, purpose);
  after.run();
}

Region readRows(const Context &context, const Region &from, const Spans &rows,
                const Purpose &purpose, Start where) {
  const unsigned axis = slowestAxis(from.view.extent);
  Exchange exchange(context);
  const Holding holding = exchange.read(splitOf(from), bytesOfRows(from, axis, rows), purpose);
  exchange.run();
  const Span own = rows[context.team.rank()];
  return own.empty() ? Region{nullptr, View{}, from.elementSize}
                     : holding.rows(from, axis, own, where).region;
}

Region joinRegions(const Context &context, const Region &own, unsigned elementSize, bool areAlike,
                   const char *operation) {
  const Word count = countOf(own.view);
  if (areAlike) {
    const Region all = context.allocateShared(rowOf(count), elementSize);
    if (count != 0)
      writeRows(context, all, operation,
                [&](const Region &place, Span rows) { copyRegion(place, partOf(own, rows)); });
    return all;
  }
  Spans bytes;
  for (const Word each : context.team.gatherValues(count))
    bytes.push_back(Span(0, each * elementSize) + (bytes.empty() ? 0 : bytes.back().end));
  const Region all = context.allocateShared(rowOf(bytes.back().end / elementSize), elementSize);
  if (bytes.back().end == 0)
    return all;
  SplitBuffer &buffer = splitOf(all);
  buffer.makeRoom({});
  Region from = own.view.offset == 0 ? own : cloneRegion(context.local, own);
  Exchange exchange(context);
  exchange.writeBack({&buffer, std::make_shared<Room>(from.buffer, bytes[context.team.rank()])},
                     bytes, {"results", operation});
  exchange.run();
  return all;
}

void uploadRows(const Context &context, const Region &to, const void *source) {
  const Word rowBytes = to.bytes() / to.view.extent[slowestAxis(to.view.extent)];
  writeRows(context, to, "a copy from the host", [&](const Region &place, Span rows) {
    context.local.upload(place, static_cast<const std::byte *>(source) + rows.start * rowBytes);
  });
}

void downloadRows(const Context &context, const Region &from, void *destination) {
  auto *const host = static_cast<std::byte *>(destination);
  if (static_cast<SplitBuffer &>(*from.buffer).isBlank())
    return void(std::memset(host, 0, from.bytes()));
  SplitBuffer &buffer = splitOf(from);
  const unsigned axis = slowestAxis(from.view.extent);
  const Span all(0, from.view.extent[axis]), bytes = bytesOf(from);
  if (std::ranges::all_of(buffer.valid(), [&](Span held) { return held.contains(bytes); }))
    return context.local.download(Holding{&buffer}.rows(from, axis, all, Start::Anywhere).region,
                                  host, Wait::Yes);

  const Purpose purpose{"streams", "the host"};
  Spans parts = buffer.shares();
  Region own;
  if (isContiguous(from.view)) {
    own = buffer.home().bytes(bytes & buffer.ownShare());
    for (Span &part : parts)
      part = (part & bytes) - bytes.start;
  } else {
    parts = ownedRows(from, axis);
    own = readRows(context, from, parts, purpose, Start::Anywhere);
    const int64_t rowBytes = from.bytes() / all.size();
    for (Span &part : parts)
      part = {part.start * rowBytes, part.end * rowBytes};
  }
  if (own.bytes() != 0)
    context.local.download(own, host + parts[context.team.rank()].start, Wait::Yes);
  context.ledger.countOccasion(purpose);
  context.ledger.countMessages(purpose, parts.size() - 1, own.bytes());
  context.team.agree();
  context.team.gatherParts(host, parts);
}

void copyRows(const Context &context, const Region &to, const Region &from) {
  const Region own =
      readRows(context, from, rowsToWrite(context, to), {"rows", "a copy"}, Start::Anywhere);
  writeRows(context, to, "a copy", [&](const Region &place, Span) { copyRegion(place, own); });
}

} // namespace brook::detail::ranks
