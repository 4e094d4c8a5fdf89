// A sample sort. Equal keys are told apart by their rank and their place there, so that the order
// is stable, and so that no rank gets them all.
#include "ranks/library.h"
#include "ranks/rows.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace brook::detail::ranks {
namespace {

/// The key as a word in the same order, its rank, and its place among that rank's sorted keys.
using Sample = std::array<Word, 3>;

Word orderOf(abi::Scalar type, const std::byte *key) {
  constexpr Word sign = Word{1} << 63;
  return withScalarType(type, [&]<class T>(T) -> Word {
    if constexpr (std::is_floating_point_v<T>) {
      using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
      const int64_t bits = load<Bits>(key);
      return bits < 0 ? ~static_cast<Word>(bits) : bits | sign;
    } else {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): these are numbers.
      return static_cast<Word>(load<T>(key)) ^ (std::is_signed_v<T> ? sign : 0);
    }
  });
}

/// For each rank, the sorted elements that go to it.
Spans destinationsOf(const Context &context, const Region &sortedKeys, abi::Scalar type) {
  constexpr Word samplesForEachRank = 32;
  const Word ranks = context.team.size(), count = countOf(sortedKeys.view),
             taken = std::min(count, samplesForEachRank * ranks);
  const Bytes keys = downloaded(sortedKeys);
  const auto sampleAt = [&](Word place) {
    return Sample{orderOf(type, &keys[place * sortedKeys.elementSize]), context.team.rank(), place};
  };
  std::string own;
  for (Word i = 0; i < taken; ++i) {
    const Sample sample = sampleAt(i * count / taken);
    own.append(reinterpret_cast<const char *>(&sample), sizeof sample);
  }
  std::vector<Sample> samples;
  for (const std::string &each : context.team.gather(own))
    for (size_t at = 0; at < each.size(); at += sizeof(Sample))
      samples.push_back(load<Sample>(reinterpret_cast<const std::byte *>(&each[at])));
  std::ranges::sort(samples);
  const auto cutBefore = [&](Word rank) -> int64_t {
    const auto places = std::views::iota(int64_t{0}, static_cast<int64_t>(count));
    return rank == ranks ? count
                         : std::ranges::lower_bound(places, samples[rank * samples.size() / ranks],
                                                    {}, sampleAt) -
                               places.begin();
  };
  Spans destinations(ranks);
  for (Word rank = 0; rank < ranks; ++rank)
    destinations[rank] = {cutBefore(rank), cutBefore(rank + 1)};
  return destinations;
}

} // namespace

Pairs sortShared(const Context &context, const Pairs &pairs, abi::Scalar keyType) {
  const LocalPairs parts(context, pairs, "sort");
  const auto sorted = [&](const Pairs &own) {
    return countOf(own.keys.view) == 0 ? own : context.local.sort(own, keyType);
  };
  Pairs own = sorted(parts.read(parts.held));
  if (parts.areAlike)
    return parts.joined(own, true);

  const unsigned rank = context.team.rank();
  const Spans sent = destinationsOf(context, own.keys, keyType);
  Spans received;
  for (const std::string &theirs : context.team.gather(
           {reinterpret_cast<const char *>(sent.data()), sent.size() * sizeof(Span)}))
    received.push_back(
        Span{0,
             load<Span>(reinterpret_cast<const std::byte *>(&theirs[rank * sizeof(Span)])).size()} +
        (received.empty() ? 0 : received.back().end));

  const Purpose purpose{"keys and values", "sort"};
  Exchange exchange(context);
  exchange.expectMessages(purpose);
  const auto dealt = [&](const Region &from, const Region &model) {
    if (!model.buffer)
      return Region{};
    const Region to = context.allocateLocal(rowOf(received.back().end), model.elementSize);
    for (unsigned peer = 0; peer < sent.size(); ++peer) {
      const Region source = partOf(from, sent[peer]), place = partOf(to, received[peer]);
      if (peer == rank) {
        copyRegion(place, source);
        continue;
      }
      exchange.send(
          peer, source.bytes(), [from, part = sent[peer]] { return partOf(from, part); }, purpose);
      exchange.receive(peer, place.bytes(),
                       [=](const std::byte *data) { place.backend().upload(place, data); });
    }
    return to;
  };
  own = {dealt(own.keys, pairs.keys), dealt(own.values, pairs.values)};
  exchange.run();
  return parts.joined(sorted(own), true);
}

} // namespace brook::detail::ranks
