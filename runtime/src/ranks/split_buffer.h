// A buffer whose bytes lie on several ranks.
//
// Each rank owns one share for good, and always holds its present contents. Around that it may
// hold copies of other ranks' bytes. Every rank keeps the same account of who holds what, so
// neither side of a message has to ask. The bytes form a ring: before the first comes the last.
#pragma once

#include "ranks/ledger.h"

namespace brook::detail::ranks {

/// One rank's side of a distributed device.
struct Context {
  Region allocateShared(const Shape &shape, unsigned elementSize) const {
    return allocateRegion(shared, shape, elementSize);
  }
  Region allocateLocal(const Shape &shape, unsigned elementSize) const {
    return allocateRegion(local, shape, elementSize);
  }

  Team &team;
  Ledger &ledger;
  /// The device of all ranks, and this rank's own.
  Backend &shared, &local;
  /// Some rank has the reference back end, which takes no window that wraps round.
  bool anyIsReference = false;
  /// A local zero of each size, which nothing writes.
  mutable std::map<unsigned, Region> placeholders{};
};

/// Where a region must lie in its buffer.
enum class Start : uint8_t { Anywhere, PreferablyFirst, First };

/// Some elements in a rank's own memory.
struct Placed {
  /// Call after writing them.
  void store() const;

  Region region;
  /// If the region is a copy, the bytes that it was made from.
  Region original{};
};

/// Local memory for some of a buffer's bytes.
class Room {
public:
  Room() = default;
  Room(std::shared_ptr<Buffer> memory, Span span) : memory_(std::move(memory)), span_(span) {}

  Span span() const { return span_; }
  Region bytes(Span part) const;
  /// The view's offset is ignored; it starts at `start`.
  Placed place(int64_t start, View view, unsigned elementSize, Start where);

private:
  std::shared_ptr<Buffer> memory_;
  Span span_;
  /// The memory from each offset on, or null where the device cannot start a buffer.
  std::map<int64_t, std::shared_ptr<Buffer>> slices_;
};

using Box = std::array<Span, 4>;

class SplitBuffer final : public Buffer {
public:
  SplitBuffer(const Context &context, Word size);

  /// Cuts it along the slowest dimension of the stream that the view is part of, unless it is cut.
  void layOut(const View &view, unsigned elementSize);
  void layOut(Spans shares, unsigned elementSize);

  Span whole() const { return Span(0, bytes); }
  bool isSmall() const;
  const Spans &shares() const { return shares_; }
  Span ownShare() const { return shares_[context_.team.rank()]; }
  /// What each rank holds of the present contents.
  Spans &valid();

  /// It holds the rank's share, and whatever else was asked of `makeRoom`.
  Room &home() { return home_; }
  void makeRoom(Span span);
  /// Until the first write it holds zeros, which no rank needs to send.
  bool isBlank() const { return isBlank_; }
  void writeZerosIfBlank();

  /// One rank has written each of these bytes, and their owners have them.
  void noteWritten(Span span);
  /// All ranks have written the same to them.
  void noteWrittenEverywhere(Span span);

  /// The blocks that were last exchanged, while they are current.
  struct Blocks {
    View view;
    std::vector<Box> boxes;
    Region own;
  };
  std::optional<Blocks> &blocks();

  /// The same on all ranks; 0 until a call of the program's names it.
  Word identity = 0;

private:
  void forgetCopiesIfInDoubt();

  const Context &context_;
  Spans shares_, valid_;
  unsigned epoch_ = 0;
  /// The room beside a share grows in steps, which keep the share's start aligned.
  int64_t step_ = 1, margin_ = 0;
  Room home_;
  bool isBlank_ = true, holdsZeros_ = false;
  std::optional<Blocks> blocks_;
};

/// The region's buffer, which it lays out if need be.
SplitBuffer &splitOf(const Region &region);

/// The same number for each rank, as far as a cut at a round number allows.
Spans evenRows(Span rows, unsigned ranks);
/// The dimension that is split.
inline unsigned slowestAxis(const Shape &shape) { return leastRank(shape) - 1; }
/// The rows along an axis, at position 0 of the slower ones. Its offset is 0.
View viewOfRows(View view, unsigned axis, Word rows);
Span bytesOfRows(const Region &region, unsigned axis, Span rows);
Spans bytesOfRows(const Region &region, unsigned axis, const Spans &rows);
Span bytesOf(const Region &region);
/// For each rank, the rows that start in its share.
Spans ownedRows(const Region &region, unsigned axis);
/// Contiguous elements in another shape.
Region reshaped(Region region, const Shape &shape);

} // namespace brook::detail::ranks
