#include "ranks/scatters.h"

#include <algorithm>
#include <cmath>

namespace brook::detail::ranks {
namespace {

template <class T> T combinedOnHost(ir::Atomic atomic, T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (atomic == ir::Atomic::Add)
      return a + b;
    // A NaN loses, and -0 is below 0.
    const bool isBelow = std::is_lt(std::strong_order(b, a));
    return std::isnan(a) || (!std::isnan(b) && isBelow == (atomic == ir::Atomic::Min)) ? b : a;
  } else {
    switch (atomic) {
    case ir::Atomic::Min: return std::min(a, b);
    case ir::Atomic::Max: return std::max(a, b);
    case ir::Atomic::And: return a & b;
    case ir::Atomic::Or: return a | b;
    case ir::Atomic::Xor: return a ^ b;
    default: return static_cast<T>(static_cast<Word>(a) + static_cast<Word>(b));
    }
  }
}

} // namespace

ScatterMerge::ScatterMerge(const Context &context, const Window &window,
                           const abi::ElementType &type, Spans bytes, const Purpose &purpose)
    : context_(context), window_(window), components_(componentsOf(type)), bytes_(std::move(bytes)),
      purpose_(purpose), neutral_(type.size) {
  for (const Component &each : components_)
    if (each.isFloating())
      withScalarType(each.scalar, [&]<class T>(T zero) {
        const auto minusZero = static_cast<T>(-zero);
        std::memcpy(&neutral_[each.offset], &minusZero, sizeof minusZero);
      });
}

bool ScatterMerge::addsUp() const {
  return window_.meeting == Window::Meeting::Combined &&
         (window_.atomic == ir::Atomic::Add || window_.atomic == ir::Atomic::Xor);
}

void ScatterMerge::findContested() {
  Spans parts;
  for (unsigned rank = 0; rank < bytes_.size(); ++rank)
    if (const Span part = bytes_[rank] & holding_.buffer->ownShare();
        rank != context_.team.rank() && !part.empty())
      parts.push_back(part);
  std::ranges::sort(parts);
  for (const Span part : parts)
    if (!contested_.empty() && contested_.back().bytes.touches(part))
      contested_.back().bytes = contested_.back().bytes | part;
    else
      contested_.push_back({part});
}

const Holding &ScatterMerge::hold(Exchange &exchange, SplitBuffer &buffer) {
  return holding_ = addsUp() ? exchange.reserve(buffer, bytes_, false)
                             : exchange.readToWrite(buffer, bytes_, purpose_);
}

void ScatterMerge::prepare() {
  findContested();
  for (Contested &each : contested_)
    if (window_.meeting == Window::Meeting::Changes)
      each.before = downloaded(holding_.buffer->home().bytes(each.bytes));
  const auto [below, above] = bytes_[context_.team.rank()].without(holding_.buffer->ownShare());
  for (const Span others : {below, above}) {
    if (!addsUp() || others.empty())
      continue;
    const Placed placed =
        holding_.room().place(others.start, denseView(rowOf(others.size() / neutral_.size())),
                              neutral_.size(), Start::Anywhere);
    context_.local.fill(placed.region, neutral_);
    placed.store();
  }
}

/// One element. Where `own` is not null, this rank's changes win, as a later element's would.
void ScatterMerge::take(std::byte *result, const std::byte *theirs, const std::byte *before,
                        const std::byte *own) const {
  for (const Component &each : components_) {
    const size_t at = each.offset, size = each.size();
    if (before && std::memcmp(theirs + at, before + at, size) == 0)
      continue;
    if (window_.meeting == Window::Meeting::Combined)
      withScalarType(each.scalar, [&]<class T>(T) {
        const T value = combinedOnHost(window_.atomic, load<T>(result + at), load<T>(theirs + at));
        std::memcpy(result + at, &value, sizeof value);
      });
    else if (!own || std::memcmp(own + at, before + at, size) == 0)
      std::memcpy(result + at, theirs + at, size);
  }
}

void ScatterMerge::merge() {
  SplitBuffer &buffer = *holding_.buffer;
  const unsigned rank = context_.team.rank();
  for (Contested &each : contested_) {
    each.result = downloaded(buffer.home().bytes(each.bytes));
    if (!each.before.empty())
      each.own = each.result;
  }
  Exchange exchange(context_);
  exchange.expectMessages(purpose_);
  for (unsigned peer = 0; peer < bytes_.size(); ++peer) {
    const Span sent = bytes_[rank] & buffer.shares()[peer],
               received = bytes_[peer] & buffer.ownShare();
    if (peer == rank)
      continue;
    exchange.send(peer, sent.size(), [&, sent] { return holding_.bytes(sent); }, purpose_);
    exchange.receive(peer, received.size(), [&, received, peer](const std::byte *theirs) {
      Contested &part = *std::ranges::find_if(
          contested_, [&](const Contested &each) { return each.bytes.contains(received); });
      for (int64_t done = 0; done < received.size(); done += std::ssize(neutral_)) {
        const size_t at = received.start - part.bytes.start + done;
        const std::byte *before = part.before.empty() ? nullptr : &part.before[at];
        take(&part.result[at], theirs + done, addsUp() ? neutral_.data() : before,
             before && peer < rank ? &part.own[at] : nullptr);
      }
    });
  }
  exchange.run();
  for (const Contested &each : contested_)
    context_.local.upload(buffer.home().bytes(each.bytes), each.result.data());
  buffer.noteWritten(hullOf(bytes_));
}

} // namespace brook::detail::ranks
