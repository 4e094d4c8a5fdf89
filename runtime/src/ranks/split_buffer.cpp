#include "ranks/split_buffer.h"
#include "base/settings.h"

#include <bit>
#include <numeric>

namespace brook::detail::ranks {
namespace {

/// A share has room for halos of this fraction of its size on each side, before it must move.
constexpr int64_t marginDivisor = 32;
/// A cut may be off by this fraction of a share.
constexpr Word cutDivisor = 32;
/// Devices start buffers at multiples of this, or of less.
constexpr int64_t bufferAlignment = 512;

Word strideOf(const View &view, unsigned axis) { return axis == 0 ? 1 : view.stride[axis - 1]; }

} // namespace

void Placed::store() const {
  if (original.buffer)
    copyRegion(original, {region.buffer, denseView(original.view.extent), 1});
}

Region Room::bytes(Span part) const {
  View view = denseView(rowOf(part.size()));
  view.offset = part.start - span_.start;
  return {memory_, view, 1};
}

Placed Room::place(int64_t start, View view, unsigned elementSize, Start where) {
  constexpr size_t mostSlices = 32;
  const int64_t offset = start - span_.start;
  view.offset = 0;
  if (offset != 0 && where != Start::Anywhere) {
    if (slices_.size() >= mostSlices && !slices_.contains(offset))
      slices_.clear();
    const auto [slice, isNew] = slices_.try_emplace(offset);
    if (isNew)
      slice->second = memory_->owner.slice(memory_, offset);
    if (slice->second)
      return {{slice->second, view, elementSize}};
  }
  if (offset == 0 || (offset % elementSize == 0 && where != Start::First)) {
    view.offset = offset / elementSize;
    return {{memory_, view, elementSize}};
  }
  const Region original = bytes(Span(0, endOf(view) * elementSize) + start);
  return {{cloneRegion(memory_->owner, original).buffer, view, elementSize}, original};
}

SplitBuffer::SplitBuffer(const Context &context, Word size)
    : Buffer(context.shared, size), context_(context) {
  startedZeroed = true;
}

bool SplitBuffer::isSmall() const { return bytes <= settings().replicatedBytes; }

void SplitBuffer::layOut(const View &view, unsigned elementSize) {
  if (!shares_.empty())
    return;
  Word row = elementSize;
  for (const Word stride : view.stride)
    if (const Word size = stride * elementSize; size > row && size < bytes && bytes % size == 0)
      row = size;
  Spans shares = evenRows(Span(0, divideUp(bytes, row)), context_.team.size());
  for (Span &share : shares)
    share = Span(std::min<Word>(share.start * row, bytes), std::min<Word>(share.end * row, bytes));
  layOut(std::move(shares), elementSize);
  // A thin share would grow by much.
  if (const int64_t size = ownShare().size(); size >= 16 * static_cast<int64_t>(row))
    margin_ = std::max<int64_t>(margin_, row);
}

void SplitBuffer::layOut(Spans shares, unsigned elementSize) {
  shares_ = std::move(shares);
  valid_ = isSmall() ? Spans(shares_.size(), whole()) : shares_;
  epoch_ = context_.team.epoch();
  step_ = std::lcm<int64_t>(bufferAlignment, elementSize);
  margin_ = ownShare().size() / marginDivisor;
}

void SplitBuffer::forgetCopiesIfInDoubt() {
  if (std::exchange(epoch_, context_.team.epoch()) == context_.team.epoch())
    return;
  valid_ = shares_;
  blocks_.reset();
}

Spans &SplitBuffer::valid() {
  forgetCopiesIfInDoubt();
  return valid_;
}

std::optional<SplitBuffer::Blocks> &SplitBuffer::blocks() {
  forgetCopiesIfInDoubt();
  return blocks_;
}

void SplitBuffer::makeRoom(Span span) {
  const Span share = ownShare(), old = home_.span();
  span = span | (isSmall() ? whole() : share);
  if (old.contains(span))
    return;
  if (old.empty() && !span.contains(whole()))
    span = span | Span{share.start - margin_, share.end + margin_};
  span = span | old;
  const int64_t anchor = isSmall() || share.empty() ? 0 : share.start;
  span.start -= ((span.start - anchor) % step_ + step_) % step_;

  std::shared_ptr<Buffer> memory = context_.local.allocate(span.size());
  const bool isZeroed = memory->startedZeroed;
  Buffer *const address = memory.get();
  const auto release = [memory = std::move(memory), &ledger = context_.ledger,
                        size = span.size()](Buffer *) mutable {
    ledger.countMemory(-size);
    memory.reset();
  };
  context_.ledger.countMemory(span.size());
  Room larger(std::shared_ptr<Buffer>(address, release), span);
  if (!old.empty() && !isBlank_)
    copyRegion(larger.bytes(old), home_.bytes(old));
  const bool neededZeros = holdsZeros_;
  home_ = std::move(larger);
  holdsZeros_ = isBlank_ && isZeroed;
  if (neededZeros)
    writeZerosIfBlank();
}

void SplitBuffer::writeZerosIfBlank() {
  if (!isBlank_ || holdsZeros_ || home_.span().empty())
    return;
  context_.local.zero(*home_.bytes({}).buffer, home_.span().size());
  holdsZeros_ = true;
}

void SplitBuffer::noteWritten(Span span) {
  isBlank_ = holdsZeros_ = false;
  blocks().reset();
  for (size_t rank = 0; rank < shares_.size(); ++rank) {
    Span &held = valid_[rank];
    const auto [before, after] = held.without(shares_[rank]);
    const auto isStale = [&](Span copy) {
      return !copy.empty() && (!whole().contains(copy) || !(copy & span).empty());
    };
    if (isStale(before) || isStale(after))
      held = shares_[rank];
  }
}

void SplitBuffer::noteWrittenEverywhere(Span span) {
  isBlank_ = holdsZeros_ = false;
  blocks().reset();
  for (Span &held : valid_)
    held = span == whole() ? span : held & whole();
}

SplitBuffer &splitOf(const Region &region) {
  auto &buffer = static_cast<SplitBuffer &>(*region.buffer);
  buffer.layOut(region.view, std::max(region.elementSize, 1U));
  return buffer;
}

// Folds take blocks whose length is a power of two, and so need no rows of their neighbours.
Spans evenRows(Span rows, unsigned ranks) {
  const Word count = rows.size(),
             round = std::bit_floor(std::max<Word>(count / (ranks * cutDivisor), 1));
  const auto cut = [&](unsigned rank) -> int64_t {
    const auto exact = static_cast<Word>((static_cast<__int128>(count) * rank + ranks - 1) / ranks);
    return rows.start + (rank == ranks ? count : (exact + round / 2) / round * round);
  };
  Spans even(ranks);
  for (unsigned rank = 0; rank < ranks; ++rank)
    even[rank] = {cut(rank), cut(rank + 1)};
  return even;
}

View viewOfRows(View view, unsigned axis, Word rows) {
  view.offset = 0;
  view.extent[axis] = rows;
  for (unsigned slower = axis + 1; slower < 4; ++slower) {
    view.extent[slower] = 1;
    view.stride[slower - 1] = rows * strideOf(view, axis);
  }
  return view;
}

Span bytesOfRows(const Region &region, unsigned axis, Span rows) {
  if (rows.empty())
    return {};
  const int64_t size = region.elementSize,
                first = region.view.offset + rows.start * strideOf(region.view, axis);
  return Span(0, endOf(viewOfRows(region.view, axis, rows.size())) * size) + first * size;
}

Spans bytesOfRows(const Region &region, unsigned axis, const Spans &rows) {
  Spans bytes(rows.size());
  for (size_t rank = 0; rank < rows.size(); ++rank)
    bytes[rank] = bytesOfRows(region, axis, rows[rank]);
  return bytes;
}

Span bytesOf(const Region &region) {
  return Span(region.view.offset * region.elementSize, endOf(region.view) * region.elementSize);
}

Spans ownedRows(const Region &region, unsigned axis) {
  const int64_t first = region.view.offset * region.elementSize;
  const Word row = strideOf(region.view, axis) * region.elementSize;
  const auto rowsBefore = [&](int64_t cut) -> int64_t {
    return std::min(divideUp(std::max<int64_t>(cut - first, 0), row), region.view.extent[axis]);
  };
  Spans rows = splitOf(region).shares();
  for (Span &each : rows)
    each = {rowsBefore(each.start), rowsBefore(each.end)};
  return rows;
}

Region reshaped(Region region, const Shape &shape) {
  splitOf(region);
  const Word offset = region.view.offset;
  region.view = denseView(shape);
  region.view.offset = offset;
  return region;
}

} // namespace brook::detail::ranks
