// Folds by key. A rank takes the runs that start in its share. How a run is grouped depends on
// where it lies among the blocks of codegen/lower/KeyedScan.h, but only up to the largest block
// that it could fill. So padding in front, to the same place in such a block, keeps every bit.
#include "codegen/lower/KeyedScan.h"
#include "ranks/library.h"
#include "ranks/rows.h"

#include <algorithm>

namespace brook::detail::ranks {
namespace {

bool areEqualKeys(abi::Scalar type, size_t size, const std::byte *a, const std::byte *b) {
  return withScalarType(type, [&]<class T>(T) {
    for (size_t at = 0; at < size; at += sizeof(T))
      if (load<T>(a + at) != load<T>(b + at))
        return false;
    return true;
  });
}

/// The number of the first key that differs from the one before, or else of the keys.
int64_t firstHeadIn(const Region &keys, abi::Scalar type) {
  const int64_t count = countOf(keys.view);
  const size_t size = keys.elementSize;
  for (Span some{0, std::min<int64_t>(count, 1024)}; some.size() > 1;
       some = {some.end - 1, std::min(count, 4 * some.end)}) {
    const Bytes bytes = downloaded(partOf(keys, some));
    for (int64_t i = 1; i < some.size(); ++i)
      if (!areEqualKeys(type, size, &bytes[(i - 1) * size], &bytes[i * size]))
        return some.start + i;
  }
  return count;
}

Spans runsOfRanks(const Context &context, const LocalPairs &parts, const KeyedFold &fold) {
  Spans searched = parts.held;
  for (Span &each : searched)
    each.start -= !each.empty() && each.start > 0;
  const Region keys =
      readRows(context, parts.whole.keys, searched, {"rows", fold.name()}, Start::Anywhere);
  const Span own = parts.held[context.team.rank()];
  const std::vector<int64_t> heads = context.team.gatherValues(
      own.start == 0 ? 0 : searched[context.team.rank()].start + firstHeadIn(keys, fold.keyType));
  Spans runs(heads.size());
  int64_t end = countOf(parts.whole.keys.view);
  for (size_t rank = runs.size(); rank-- > 0;) {
    const int64_t start =
        heads[rank] < parts.held[rank].end && !parts.held[rank].empty() ? heads[rank] : end;
    runs[rank] = {start, std::exchange(end, start)};
  }
  return runs;
}

Region withRoomInFront(const Region &region, int64_t padding) {
  const int64_t count = padding + countOf(region.view);
  const Region longer = allocateRegion(region.backend(), rowOf(count), region.elementSize);
  copyRegion(partOf(longer, {padding, count}), region);
  return longer;
}

/// Each element of the padding is a run of its own. So the operator, which may assert or print,
/// never sees it.
Pairs withPadding(const Pairs &pairs, int64_t padding, abi::Scalar keyType) {
  const size_t size = pairs.keys.elementSize;
  Bytes keys(padding * size);
  const bool startsWithZero =
      areEqualKeys(keyType, size, keys.data(), downloaded(partOf(pairs.keys, {0, 1})).data());
  for (int64_t i = padding - (startsWithZero ? 1 : 2); i >= 0; i -= 2)
    std::fill_n(&keys[i * size], size, std::byte{0x3f});
  const Pairs longer{withRoomInFront(pairs.keys, padding), withRoomInFront(pairs.values, padding)};
  Backend &backend = pairs.keys.backend();
  backend.upload(partOf(longer.keys, {0, padding}), keys.data());
  backend.fill(partOf(longer.values, {0, padding}), Bytes(pairs.values.elementSize));
  return longer;
}

} // namespace

Pairs foldSharedRuns(Launcher &launcher, const KeyedFold &fold) {
  const Context &context = launcher.context;
  const LocalPairs parts(context, fold.pairs, fold.name());
  const int64_t count = countOf(parts.whole.keys.view);
  const Spans runs = parts.areAlike ? parts.held : runsOfRanks(context, parts, fold);
  // A run's total is what lies before the next head.
  Spans taken = runs;
  for (Span &each : taken)
    each.end += !fold.scans && !each.empty() && each.end < count;
  Pairs own = parts.read(taken);
  const Span elements = taken[context.team.rank()];
  if (elements.empty())
    return parts.joined(own, !fold.scans);

  int64_t block = 1;
  while (block * brcc::keyed::blockSize <= elements.size())
    block *= brcc::keyed::blockSize;
  const int64_t padding = elements.start % block;
  if (padding != 0)
    own = withPadding(own, padding, fold.keyType);
  FoldedRuns folded =
      context.local.foldRuns({fold.operation, own, fold.keyType, fold.scans}, launcher.mode);
  for (Finding &finding : folded.log.findings)
    finding.record.element += elements.start - padding;
  launcher.keep(std::move(folded.log), parts.areAlike);
  const Span kept(padding,
                  countOf(folded.pairs.values.view) - (elements != runs[context.team.rank()]));
  return parts.joined(
      {fold.scans ? Region{} : partOf(folded.pairs.keys, kept), partOf(folded.pairs.values, kept)},
      !fold.scans);
}

} // namespace brook::detail::ranks
