#include "ranks/library.h"
#include "ranks/rows.h"

#include <numeric>

namespace brook::detail::ranks {
namespace {

Region asOneRow(const Region &region) {
  return region.buffer ? reshaped(region, rowOf(countOf(region.view))) : Region{};
}

const Region &largerOf(const Pairs &pairs) {
  return pairs.values.elementSize > pairs.keys.elementSize ? pairs.values : pairs.keys;
}

} // namespace

LocalPairs::LocalPairs(const Context &context, const Pairs &pairs, const char *operation)
    : whole{asOneRow(pairs.keys), asOneRow(pairs.values)},
      areAlike(splitOf(largerOf(whole)).isSmall()), held(rowsToWrite(context, largerOf(whole))),
      context_(context), operation_(operation) {}

Pairs LocalPairs::read(const Spans &elements) const {
  const Purpose purpose{"rows", operation_};
  Region keys = readRows(context_, whole.keys, elements, purpose);
  return {std::move(keys),
          whole.values.buffer ? readRows(context_, whole.values, elements, purpose) : Region{}};
}

Pairs LocalPairs::joined(const Pairs &own, bool hasKeys) const {
  const auto join = [&](const Region &part, const Region &model) {
    return joinRegions(context_, part, model.elementSize, areAlike, operation_);
  };
  Region keys = hasKeys ? join(own.keys, whole.keys) : Region{};
  return {std::move(keys), whole.values.buffer ? join(own.values, whole.values) : Region{}};
}

unsigned scanSharedCounts(const Context &context, const Region &counts) {
  const Region all = asOneRow(counts);
  const bool areAlike = splitOf(all).isSmall();
  const Region own =
      readRows(context, all, rowsToWrite(context, all), {"rows", "a vout"}, Start::Anywhere);
  const unsigned sum = own.buffer ? context.local.scanCounts(cloneRegion(context.local, own)) : 0;
  const std::vector<unsigned> sums = areAlike ? std::vector{sum} : context.team.gatherValues(sum);
  const auto sumOfFirst = [&](size_t ranks) -> unsigned {
    return std::min<Word>(std::accumulate(sums.begin(), sums.begin() + ranks, Word{0}), UINT_MAX);
  };
  const unsigned before = sumOfFirst(areAlike ? 0 : context.team.rank());
  writeRows(context, all, "a vout", [&](const Region &place, Span rows) {
    const Region longer = context.allocateLocal(rowOf(rows.size() + 1), sizeof before),
                 rest = partOf(longer, {1, rows.size() + 1});
    context.local.upload(partOf(longer, {0, 1}), &before);
    copyRegion(rest, own);
    context.local.scanCounts(longer);
    copyRegion(place, rest);
  });
  return sumOfFirst(sums.size());
}

Region sharedSequence(const Context &context, Word count) {
  const Region numbers = context.allocateShared(rowOf(count), sizeof(unsigned));
  writeRows(context, numbers, "a vout", [&](const Region &place, Span rows) {
    std::vector<unsigned> own(rows.size());
    std::iota(own.begin(), own.end(), rows.start);
    context.local.upload(place, own.data());
  });
  return numbers;
}

Pairs compactShared(const Context &context, const Pairs &pairs, abi::Scalar keyType) {
  const LocalPairs parts(context, pairs, "compact");
  const Pairs own = parts.read(parts.held);
  return parts.joined(own.keys.buffer ? context.local.compact(own, keyType) : own, false);
}

} // namespace brook::detail::ranks
