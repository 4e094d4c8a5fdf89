// One round of messages, which brings each rank the bytes that it is about to use, or takes those
// that it has written to their owners. Every rank says what all ranks need.
#pragma once

#include "ranks/split_buffer.h"

namespace brook::detail::ranks {

/// Where a rank keeps the bytes that it asked for: beside its share, or if they lie far from that,
/// in memory of their own.
struct Holding {
  Room &room() const { return temporary ? *temporary : buffer->home(); }
  Region bytes(Span part) const { return room().bytes(part + shift); }
  Placed rows(const Region &whole, unsigned axis, Span rows, Start where) const;

  SplitBuffer *buffer = nullptr;
  std::shared_ptr<Room> temporary{};
  /// They may lie once round the ring.
  int64_t shift = 0;
};

/// A view of the elements in a box. Its offset counts from that of `view`.
View viewOfBox(const View &view, const Box &box);

class Exchange {
public:
  explicit Exchange(const Context &context) : context_(context), rank_(context.team.rank()) {}

  // Until `start`, any of these may move a buffer's home.

  Holding read(SplitBuffer &buffer, const Spans &wanted, const Purpose &purpose);
  /// For bytes that the ranks will also write.
  Holding readToWrite(SplitBuffer &buffer, const Spans &wanted, const Purpose &purpose);
  /// For bytes that they will overwrite. `coversAll` says that none of the buffer's remain.
  Holding reserve(SplitBuffer &buffer, const Spans &wanted, bool coversAll);
  /// A dense copy of each rank's box. It may run a round of its own, and so comes before the
  /// others.
  Region readBlocks(const Region &whole, const std::vector<Box> &boxes, const Purpose &purpose);
  /// The written bytes of different ranks lie apart.
  void writeBack(const Holding &holding, const Spans &written, const Purpose &purpose);

  using Delivery = std::function<void(const std::byte *)>;
  /// Every rank must say if any will send.
  void expectMessages(const Purpose &purpose);
  void send(unsigned peer, Word bytes, std::function<Region()> source, const Purpose &purpose);
  void receive(unsigned peer, Word bytes, Delivery deliver);

  bool hasMessages() const { return hasMessages_; }
  /// Whether some rank awaits bytes of the buffer.
  bool brings(const SplitBuffer &buffer) const {
    return std::ranges::count(awaited_, &buffer) != 0;
  }
  /// Work that is enqueued between these two overlaps with the messages.
  void start();
  void finish(Fence *work = nullptr);
  void run() {
    start();
    finish();
  }

private:
  struct Outgoing {
    unsigned peer;
    Word bytes;
    std::function<Region()> source;
  };
  struct Incoming {
    unsigned peer;
    Word bytes;
    Delivery deliver;
  };
  struct Replication {
    SplitBuffer *buffer;
    std::span<std::byte> bytes{};
  };

  Holding hold(SplitBuffer &buffer, Span wanted, int64_t shift, bool isNear) const;
  Holding fetch(SplitBuffer &buffer, const Spans &wanted, const Purpose &purpose, bool mayShift);
  bool tryReplicating(SplitBuffer &buffer, const Spans &wanted, const Purpose &purpose);
  void request(unsigned rank, const Holding &holding, Span missing, const Purpose &purpose);
  void replicate(const Replication &replication) const;

  const Context &context_;
  const unsigned rank_;
  bool hasMessages_ = false;
  std::vector<const SplitBuffer *> awaited_;
  std::vector<Outgoing> outgoing_;
  std::vector<Incoming> incoming_;
  std::vector<Message> receives_;
  std::vector<Replication> replications_;
};

} // namespace brook::detail::ranks
