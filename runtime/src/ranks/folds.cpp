// Reductions and scans, which keep the trees of codegen/schedule/Trees.h. Each rank folds aligned
// blocks whose length is a power of two. Their totals are few, so every rank finishes the tree.
#include "base/settings.h"
#include "codegen/schedule/Trees.h"
#include "ranks/launcher.h"
#include "ranks/rows.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace brook::detail::ranks {
namespace {

unsigned inputOf(const Launch &launch) { return *findParameter(launch.kernel, Role::Input); }
unsigned resultOf(const Launch &launch) { return *findParameter(launch.kernel, Role::Reduce); }
unsigned sizeOfResult(const Launch &launch) {
  return launch.kernel.parameters[resultOf(launch)].type.size;
}

Launch into(Launch launch, const Shape &blocks, const Region &result) {
  launch.blocks = blocks;
  launch.scan.reset();
  launch.bindings[resultOf(launch)].region = result;
  return launch;
}

class Folding {
public:
  explicit Folding(Launcher &launcher) : launcher_(launcher), context_(launcher.context) {}

  void fold(const Launch &launch) {
    const Shape &shape = launch.domain.shape;
    const unsigned axis = slowestAxis(shape), ranks = context_.team.size();
    const Word blocks = launch.blocks[axis];
    constexpr Word enoughBlocks = 8;
    const bool isSmall =
        isSlight(launch) && splitOf(launch.bindings[resultOf(launch)].region).isSmall();
    if (isSmall || blocks == shape[axis] || blocks % ranks == 0 || blocks >= enoughBlocks * ranks)
      return foldBlocks(launch, axis, shape[axis] / blocks, isSmall);

    // These axes join the slowest in the last fold.
    const brcc::AxisFold last = brcc::axisFolds(shape, launch.blocks).back();
    if (blocks == 1 && std::has_single_bit(last.length / shape[axis]))
      return foldWhole(launch, axis);
    const Launch rows = withOnlyLastFold(launch, last);
    if (blocks == 1)
      return foldWhole(rows, last.inner == 1 ? 0 : 1);
    const Region input = reshaped(rows.bindings[inputOf(rows)].region,
                                  rowOf(last.outer * last.length * last.inner)),
                 result = reshaped(launch.bindings[resultOf(launch)].region,
                                   rowOf(last.outer * last.inner));
    for (Word block = 0; block < blocks; ++block) {
      const auto own = [&](const Region &all, Word size) {
        return partOf(all, Span(0, size) + block * size);
      };
      const Shape each = shapeOfRows(last.inner, last.length);
      fold(into(over(rows, reshaped(own(input, countOf(each)), each)), rowOf(last.inner),
                own(result, last.inner)));
    }
  }

  void scan(const Launch &given);

private:
  static Shape shapeOfRows(Word inner, Word rows) {
    return inner == 1 ? rowOf(rows) : Shape{inner, rows, 1, 1};
  }

  /// The reduction's operator over other elements.
  Launch over(const Launch &launch, const Region &input) const {
    const Shape &shape = input.view.extent;
    Launch plain{launcher_.variants.operatorOf(launch.kernel),
                 {shape, {}, shape},
                 launch.bindings,
                 launch.blocks,
                 launch.scan};
    plain.bindings[inputOf(launch)].region = input;
    return plain;
  }

  void foldBlocks(const Launch &launch, unsigned axis, Word blockRows, bool isEverywhere) {
    launcher_.run(launch, divideFold(context_, launch, axis, blockRows, isEverywhere));
  }

  /// Into a buffer whose shares are the ranks' own results.
  Region foldIntoTemporary(const Launch &launch, const Shape &blocks, unsigned axis,
                           Word blockRows) {
    const Region totals = context_.allocateShared(blocks, sizeOfResult(launch));
    const int64_t rowBytes = totals.bytes() / blocks[axis];
    Spans shares = dealtOut(context_, launch, axis, blockRows);
    for (Span &share : shares)
      share = Span(divideUp(share.start, blockRows) * rowBytes,
                   divideUp(share.end, blockRows) * rowBytes);
    static_cast<SplitBuffer &>(*totals.buffer).layOut(std::move(shares), totals.elementSize);
    foldBlocks(into(launch, blocks, totals), axis, blockRows, false);
    return totals;
  }

  /// Blocks that end at the cuts need no rows of a neighbour's, but may be too many.
  Word blockRowsFor(const Launch &launch, unsigned axis, Word bytesOfTotal) const {
    constexpr Word fewBytes = 16 << 10;
    const Word rows = launch.domain.shape[axis];
    Word cuts = std::bit_ceil(rows);
    for (const Span held : dealtOut(context_, launch, axis, 1))
      cuts |= static_cast<Word>(held.start) == rows ? 0 : held.start;
    Word length = cuts & -cuts;
    while (rows / length * bytesOfTotal > fewBytes && length * length < rows)
      length *= 2;
    return length;
  }

  /// The slowest axis folds into one result, and its rows are aligned pieces of that fold.
  void foldWhole(const Launch &launch, unsigned axis) {
    const Region &result = launch.bindings[resultOf(launch)].region;
    const Word blockRows = blockRowsFor(launch, axis, result.bytes());
    Shape blocks = launch.blocks;
    blocks[axis] = divideUp(launch.domain.shape[axis], blockRows);
    if (blocks[axis] == 1)
      return foldBlocks(launch, axis, launch.domain.shape[axis], false);
    const Region totals = foldIntoTemporary(launch, blocks, axis, blockRows);
    const Launch rest = over(launch, totals);
    Division everywhere = divideFold(context_, rest, axis, blocks[axis], true);
    everywhere.traffic = "totals";
    launcher_.run(rest, everywhere);
  }

  /// Does the folds before the last. What is left is rows of `inner` elements.
  Launch withOnlyLastFold(const Launch &launch, const brcc::AxisFold &last) {
    const Shape &shape = launch.domain.shape,
                rest = shapeOfRows(last.inner, last.outer * last.length);
    const ir::Fusion *fusion = launch.kernel.code.fusion;
    const Region &input = launch.bindings[inputOf(launch)].region;
    const bool isOnlyFold = countOf(rest) == countOf(shape),
               isWhole = launch.blocks[slowestAxis(shape)] == 1;
    if (isOnlyFold && fusion && isWhole && !fusion->footprint.usesPosition) {
      Launch flat = into(launch, rowOf(last.inner), launch.bindings[resultOf(launch)].region);
      flat.domain = {rest, {}, rest};
      return flat;
    }
    Shape blocks = launch.blocks;
    for (unsigned axis = slowestAxis(shape) + 1; countOf(blocks) != countOf(rest);) {
      --axis;
      blocks[axis] = shape[axis];
    }
    const Region dense = isOnlyFold && !fusion && isContiguous(input.view)
                             ? input
                             : foldIntoTemporary(launch, blocks, slowestAxis(shape), 1);
    return into(over(launch, reshaped(dense, rest)), rowOf(last.inner),
                launch.bindings[resultOf(launch)].region);
  }

  /// A scan on the rank's own device. A stream that its operator does not use stands in as its
  /// input.
  Region scanLocally(const Launch &model, const Region &input, Bytes first, bool isEverywhere) {
    const Region result = context_.allocateLocal(input.view.extent, input.elementSize);
    Launch launch = over(model, input);
    for (Binding &binding : launch.bindings)
      if (binding.region.buffer)
        binding.region = input;
    launch.bindings[resultOf(launch)].region = result;
    launch.blocks = input.view.extent;
    launch.scan = Scan{std::move(first)};
    launcher_.runLocal(launch, isEverywhere);
    return result;
  }

  /// For each count of the elements from 0 to all, the scan of so many. There is none of 0 unless
  /// `first` gives it.
  Region scanOfEachCount(const Launch &model, const Region &input, const Bytes &first,
                         bool isEverywhere) {
    const int64_t count = countOf(input.view);
    Region longer = context_.allocateLocal(rowOf(count + 1), input.elementSize);
    if (first.empty()) {
      copyRegion(partOf(longer, {0, 1}), partOf(input, {0, 1}));
      copyRegion(partOf(longer, {1, count + 1}),
                 scanLocally(model, denseOn(context_.local, input), {}, isEverywhere));
      return longer;
    }
    // An exclusive scan makes no use of its last element.
    copyRegion(partOf(longer, {0, count}), input);
    copyRegion(partOf(longer, {count, count + 1}), partOf(input, {count - 1, count}));
    return scanLocally(model, longer, first, isEverywhere);
  }

  /// The scan of all that lies before each block, and before the end.
  Bytes carriesOf(const Launch &scan, int64_t block, const char *name) {
    const int64_t blocks = divideUp(countOf(scan.domain.shape), block);
    const Region totals = readRows(context_, foldIntoTemporary(scan, rowOf(blocks), 0, block),
                                   Spans(context_.team.size(), {0, blocks}), {"totals", name});
    return downloaded(scanOfEachCount(scan, totals, scan.scan->first, true));
  }

  Launcher &launcher_;
  const Context &context_;
};

// A piece that is no longer than the largest power of two in its start is an exclusive scan, whose
// first value is the scan of all before it.
void Folding::scan(const Launch &given) {
  const Shape &shape = given.domain.shape;
  const int64_t count = countOf(shape);
  const Bytes &first = given.scan->first;
  const Region whole = given.kernel.code.fusion
                           ? foldIntoTemporary(given, shape, slowestAxis(shape), 1)
                           : given.bindings[inputOf(given)].region;
  const Region input = reshaped(whole, rowOf(count)),
               output = reshaped(given.bindings[resultOf(given)].region, rowOf(count));
  const Launch launch = over(given, input);
  const Purpose purpose{"rows", given.kernel.name};
  const size_t size = input.elementSize;
  if (splitOf(output).isSmall()) {
    const Region result = scanLocally(
        launch, readRows(context_, input, rowsToWrite(context_, output), purpose), first, true);
    return writeRows(context_, output, given.kernel.name,
                     [&](const Region &place, Span) { copyRegion(place, result); });
  }

  const int64_t block = blockRowsFor(launch, 0, size);
  // The operator, which may assert, must not see the last element of an exclusive scan.
  const int64_t folded = first.empty() ? count : (count - 1) / block * block;
  const Bytes carries =
      folded == 0 ? first
                  : carriesOf(over(given, partOf(input, {0, folded})), block, given.kernel.name);
  const auto carryAt = [&](int64_t place) {
    return Bytes(&carries[place / block * size], &carries[place / block * size] + size);
  };

  const Spans rows = dealtOut(context_, launch, 0, block), bytes = bytesOfRows(output, 0, rows);
  Exchange arrivals(context_), departures(context_);
  const Holding from = arrivals.read(splitOf(input), bytesOfRows(input, 0, rows), purpose),
                to = arrivals.reserve(splitOf(output), bytes,
                                      output.bytes() == output.buffer->bytes);
  arrivals.run();
  const Span own = rows[context_.team.rank()];
  for (Span piece{own.start, own.start}; piece.end < own.end;) {
    const int64_t start = piece.end, longest = start == 0 ? own.end : start & -start;
    piece = {start, std::min(own.end, start + longest)};
    const Region elements = from.rows(input, 0, piece, Start::First).region;
    const Placed place = to.rows(output, 0, piece, Start::Anywhere);
    const int64_t length = piece.size();
    if (start == 0 || !first.empty()) {
      copyRegion(place.region,
                 scanLocally(launch, elements, start == 0 ? first : carryAt(start), false));
    } else if (piece.end % block != 0) {
      copyRegion(place.region,
                 partOf(scanOfEachCount(launch, elements, carryAt(start), false), {1, length + 1}));
    } else {
      copyRegion(partOf(place.region, {0, length - 1}),
                 partOf(scanLocally(launch, elements, carryAt(start), false), {1, length}));
      context_.local.upload(partOf(place.region, {length - 1, length}), carryAt(piece.end).data());
    }
    context_.team.noteWrite();
    place.store();
  }
  departures.writeBack(to, bytes, {"results", given.kernel.name});
  departures.run();
}

} // namespace

void runFold(Launcher &launcher, const Launch &launch) { Folding(launcher).fold(launch); }
void runScan(Launcher &launcher, const Launch &launch) { Folding(launcher).scan(launch); }

} // namespace brook::detail::ranks
