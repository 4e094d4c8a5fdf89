#include "ranks/exchange.h"
#include "base/profile.h"

#include <algorithm>

namespace brook::detail::ranks {
namespace {

bool isNear(SplitBuffer &buffer, unsigned rank, Span wanted) {
  return wanted.empty() || buffer.isSmall() || wanted.touches(buffer.valid()[rank]);
}

/// The way round the ring that adds least to what the rank holds.
int64_t bestShift(SplitBuffer &buffer, unsigned rank, Span wanted) {
  const Span held = buffer.valid()[rank];
  const int64_t size = buffer.whole().end;
  const auto growth = [&](int64_t shift) {
    return std::max(wanted.end + shift, held.end) - std::min(wanted.start + shift, held.start);
  };
  if (wanted.empty() || wanted == buffer.whole() ||
      (buffer.isSmall() && buffer.whole().contains(wanted)))
    return 0;
  return std::ranges::min({int64_t{0}, -size, size}, {}, growth);
}

} // namespace

Placed Holding::rows(const Region &whole, unsigned axis, Span rows, Start where) const {
  return room().place(bytesOfRows(whole, axis, rows).start + shift,
                      viewOfRows(whole.view, axis, rows.size()), whole.elementSize, where);
}

View viewOfBox(const View &view, const Box &box) {
  Shape start{}, extent{};
  for (unsigned axis = 0; axis < 4; ++axis) {
    start[axis] = box[axis].start;
    extent[axis] = box[axis].size();
  }
  return subView(view, start, extent);
}

Holding Exchange::hold(SplitBuffer &buffer, Span wanted, int64_t shift, bool isNear) const {
  buffer.makeRoom(isNear && !wanted.empty() ? wanted + shift : Span{});
  if (isNear)
    return {&buffer, nullptr, shift};
  return {&buffer, std::make_shared<Room>(context_.local.allocate(wanted.size()), wanted)};
}

void Exchange::expectMessages(const Purpose &purpose) {
  hasMessages_ = true;
  context_.ledger.countOccasion(purpose);
}

void Exchange::send(unsigned peer, Word bytes, std::function<Region()> source,
                    const Purpose &purpose) {
  if (bytes == 0)
    return;
  outgoing_.push_back({peer, bytes, std::move(source)});
  context_.ledger.countMessages(purpose, peer != rank_, bytes);
}

void Exchange::receive(unsigned peer, Word bytes, Delivery deliver) {
  if (bytes != 0)
    incoming_.push_back({peer, bytes, std::move(deliver)});
}

/// `missing` says where the bytes lie in that rank's room.
void Exchange::request(unsigned rank, const Holding &holding, Span missing,
                       const Purpose &purpose) {
  SplitBuffer &buffer = *holding.buffer;
  const int64_t size = buffer.whole().end;
  for (int64_t lap = missing.start - (missing.start % size + size) % size;
       !missing.empty() && lap < missing.end; lap += size) {
    const Span own = (missing - lap) & buffer.ownShare();
    send(rank, own.size(), [&buffer, own] { return buffer.home().bytes(own); }, purpose);
    for (unsigned owner = 0; rank == rank_ && owner < buffer.shares().size(); ++owner) {
      const Span part = missing & (buffer.shares()[owner] + lap);
      receive(owner, part.size(), [&local = context_.local, holding, part](const std::byte *data) {
        local.upload(holding.room().bytes(part), data);
      });
    }
  }
}

bool Exchange::tryReplicating(SplitBuffer &buffer, const Spans &wanted, const Purpose &purpose) {
  const Span whole = buffer.whole();
  Spans &valid = buffer.valid();
  if (buffer.isBlank() || std::ranges::count(wanted, whole) != std::ssize(wanted) ||
      std::ranges::any_of(valid, [&](Span held) { return held.contains(whole); }))
    return false;
  buffer.makeRoom(whole);
  std::ranges::fill(valid, whole);
  replications_.push_back({&buffer});
  expectMessages(purpose);
  context_.ledger.countMessages(purpose, valid.size() - 1, buffer.ownShare().size());
  return true;
}

Holding Exchange::fetch(SplitBuffer &buffer, const Spans &wanted, const Purpose &purpose,
                        bool mayShift) {
  if (tryReplicating(buffer, wanted, purpose)) {
    awaited_.push_back(&buffer);
    return {&buffer};
  }
  const auto shiftOf = [&](unsigned rank) {
    return mayShift ? bestShift(buffer, rank, wanted[rank]) : 0;
  };
  const int64_t ownShift = shiftOf(rank_);
  Holding holding =
      hold(buffer, wanted[rank_], ownShift, isNear(buffer, rank_, wanted[rank_] + ownShift));
  bool lacks = false;
  for (unsigned rank = 0; rank < wanted.size(); ++rank) {
    const Span near = wanted[rank] + shiftOf(rank);
    std::pair missing(wanted[rank], Span{});
    if (Span &held = buffer.valid()[rank]; isNear(buffer, rank, near)) {
      missing = (held | near).without(held);
      held = held | near;
    }
    if (buffer.isBlank())
      continue;
    lacks |= !missing.first.empty() || !missing.second.empty();
    request(rank, holding, missing.first, purpose);
    request(rank, holding, missing.second, purpose);
  }
  if (lacks) {
    awaited_.push_back(&buffer);
    expectMessages(purpose);
  }
  buffer.writeZerosIfBlank();
  if (buffer.isBlank() && holding.temporary)
    context_.local.zero(*holding.bytes({}).buffer, wanted[rank_].size());
  return holding;
}

Holding Exchange::read(SplitBuffer &buffer, const Spans &wanted, const Purpose &purpose) {
  return fetch(buffer, wanted, purpose, true);
}

Holding Exchange::readToWrite(SplitBuffer &buffer, const Spans &wanted, const Purpose &purpose) {
  return fetch(buffer, wanted, purpose, false);
}

Holding Exchange::reserve(SplitBuffer &buffer, const Spans &wanted, bool coversAll) {
  Holding holding = hold(buffer, wanted[rank_], 0, isNear(buffer, rank_, wanted[rank_]));
  if (!coversAll)
    buffer.writeZerosIfBlank();
  return holding;
}

Region Exchange::readBlocks(const Region &whole, const std::vector<Box> &boxes,
                            const Purpose &purpose) {
  SplitBuffer &buffer = splitOf(whole);
  if (const auto &known = buffer.blocks(); known && known->view == whole.view &&
                                           known->boxes == boxes &&
                                           known->own.elementSize == whole.elementSize)
    return known->own;
  buffer.blocks().reset();
  const unsigned axis = slowestAxis(whole.view.extent);
  const Spans owned = ownedRows(whole, axis);
  Exchange wholeRows(context_);
  const Holding holding = wholeRows.read(buffer, bytesOfRows(whole, axis, owned), purpose);
  if (wholeRows.hasMessages())
    wholeRows.run();

  const Region own =
      context_.allocateLocal(viewOfBox(whole.view, boxes[rank_]).extent, whole.elementSize);
  const auto partOf = [&](Box box, unsigned owner) {
    box[axis] = box[axis] & owned[owner];
    return box;
  };
  const auto sourceFor = [holding, whole, axis](Box part) {
    Region rows = holding.rows(whole, axis, part[axis], Start::Anywhere).region;
    part[axis] = part[axis] - part[axis].start;
    rows.view = viewOfBox(rows.view, part);
    return rows;
  };
  for (unsigned peer = 0; peer < boxes.size(); ++peer) {
    const Box sent = partOf(boxes[peer], rank_);
    Box received = partOf(boxes[rank_], peer);
    for (unsigned each = 0; each < 4; ++each)
      received[each] = received[each] - boxes[rank_][each].start;
    const Region place{own.buffer, viewOfBox(own.view, received), own.elementSize};
    if (peer == rank_ && place.bytes() != 0)
      copyRegion(place, sourceFor(sent));
    if (peer == rank_)
      continue;
    send(
        peer, countOf(viewOfBox(whole.view, sent)) * whole.elementSize,
        [=] { return sourceFor(sent); }, purpose);
    receive(peer, place.bytes(),
            [place](const std::byte *data) { place.backend().upload(place, data); });
  }
  expectMessages(purpose);
  buffer.blocks() = {whole.view, boxes, own};
  return own;
}

void Exchange::writeBack(const Holding &holding, const Spans &written, const Purpose &purpose) {
  SplitBuffer &buffer = *holding.buffer;
  bool strays = false;
  for (unsigned peer = 0; peer < written.size(); ++peer) {
    const Span sent = written[rank_] & buffer.shares()[peer],
               received = written[peer] & buffer.ownShare();
    strays |= !buffer.shares()[peer].contains(written[peer]);
    if (peer == rank_ && holding.temporary && !sent.empty())
      copyRegion(buffer.home().bytes(sent), holding.bytes(sent));
    if (peer == rank_)
      continue;
    send(peer, sent.size(), [=] { return holding.bytes(sent); }, purpose);
    receive(peer, received.size(),
            [&local = context_.local, &buffer, received](const std::byte *data) {
              local.upload(buffer.home().bytes(received), data);
            });
  }
  if (strays)
    expectMessages(purpose);
  buffer.noteWritten(hullOf(written));
}

void Exchange::start() {
  if (!hasMessages_)
    return;
  Team &team = context_.team;
  std::vector<Message> sends;
  for (const auto &[peer, bytes, source] : outgoing_) {
    sends.push_back({peer, team.stage(bytes)});
    context_.local.download(source(), sends.back().bytes.data(), Wait::Yes);
  }
  for (auto &[buffer, bytes] : replications_) {
    bytes = team.stage(buffer->bytes);
    if (const Span own = buffer->ownShare(); !own.empty())
      context_.local.download(buffer->home().bytes(own), &bytes[own.start], Wait::Yes);
  }
  for (const Incoming &each : incoming_)
    receives_.push_back({each.peer, team.stage(each.bytes)});
  team.post(sends, receives_);
}

void Exchange::replicate(const Replication &replication) const {
  const auto &[buffer, bytes] = replication;
  context_.team.gatherParts(bytes.data(), buffer->shares());
  const auto [before, after] =
      buffer->whole().without(buffer->isSmall() ? Span{} : buffer->ownShare());
  for (const Span part : {before, after})
    if (!part.empty())
      context_.local.upload(buffer->home().bytes(part), &bytes[part.start]);
}

void Exchange::finish(Fence *work) {
  if (!hasMessages_)
    return;
  context_.team.complete(work);
  for (const Replication &each : replications_)
    replicate(each);
  for (size_t i = 0; i < incoming_.size(); ++i)
    incoming_[i].deliver(receives_[i].bytes.data());
  context_.team.releaseStaging();
}

} // namespace brook::detail::ranks
