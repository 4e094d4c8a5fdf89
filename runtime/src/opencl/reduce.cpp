// Plans a reduction as folds along one axis after another, x first, which keeps the elements'
// order. Each fold takes passes until one value is left. The plan depends only on device and sizes.
#include "base/parameters.h"
#include "opencl/dispatcher.h"
#include "opencl/tuning/groups.h"
#include "opencl/tuning/lanes.h"
#include "opencl/tuning/reductions.h"

namespace brook::detail {
namespace {

/// Folds a dense [outer][length][inner] into [outer][inner].
struct AxisFold {
  Word outer;
  Word length;
  Word inner;
};

std::vector<AxisFold> axisFolds(const Shape &shape, const Shape &blocks) {
  std::vector<AxisFold> folds;
  Word remaining = countOf(shape);
  Word inner = 1;
  for (unsigned axis = 0; axis < 4; ++axis) {
    const Word length = shape[axis] / blocks[axis];
    remaining /= length;
    // An axis that is folded whole joins the next one.
    if (!folds.empty() && folds.back().inner == inner)
      folds.back() = {remaining / inner, folds.back().length * length, inner};
    else if (length > 1)
      folds.push_back({remaining / inner, length, inner});
    inner *= blocks[axis];
  }
  return folds;
}

class Reduction {
public:
  explicit Reduction(Dispatcher &dispatcher)
      : dispatcher_(dispatcher), launch_(dispatcher.launch), bindings_(launch_.bindings),
        input_(*findParameter(launch_.kernel, Role::Input)),
        result_(*findParameter(launch_.kernel, Role::Reduce)) {}

  void run() {
    const View view = source().view;
    const Word results = countOf(launch_.blocks);
    if (countOf(view) == results) {
      Region destination = bindings_[result_].region;
      destination.view = denseView(shapeOf(view));
      return copyRegion(destination, source());
    }
    if (!startsDenseBuffer(view))
      return foldAxis(anyPass(view, launch_.blocks));
    for (const AxisFold &fold : axisFolds(shapeOf(view), launch_.blocks))
      foldAxis(fold);
  }

private:
  Region &source() { return bindings_[input_].region; }

  void foldAxis(AxisFold fold) {
    while (fold.length > 1) {
      const abi::Entry *entry = tunedEntry(fold);
      if (!entry)
        fold = anyPass(denseView({fold.inner, fold.length, fold.outer, 1}),
                       {fold.inner, 1, fold.outer, 1});
      else if (fold.inner == 1)
        fold.length = rowsPass(*entry, fold);
      else
        fold.length = columnsPass(*entry, fold);
    }
  }

  const abi::Entry *tunedEntry(const AxisFold &fold) const {
    if (!dispatcher_.mayUseTunedEntries())
      return nullptr;
    const bool rows = fold.inner == 1;
    const abi::Entry *entry = nullptr;
    if (tuning::prefersLanes(dispatcher_.device))
      entry = dispatcher_.findEntry(rows ? EntryKind::LaneRows : EntryKind::LaneColumns);
    if (!entry)
      entry = dispatcher_.findEntry(rows ? EntryKind::Rows : EntryKind::Columns);
    if (!entry || tuning::isTinyFold(*entry, fold.outer, fold.length, fold.inner))
      return nullptr;
    return entry->kind != EntryKind::Rows || dispatcher_.fits(*entry, positionsOf(fold)) ? entry
                                                                                         : nullptr;
  }

  /// Rounding each row up to whole teams at most doubles the positions.
  static Word positionsOf(const AxisFold &rows) { return 2 * rows.outer * rows.length; }

  static abi::Fold cut(Word runs, Word length, Word chunk) {
    const Word parts = divideUp(length, chunk);
    return {.count = runs * parts, .length = length, .chunk = chunk, .parts = parts, .team = 1};
  }

  /// Returns what is left to do.
  AxisFold anyPass(const View &view, const Shape &blocks) {
    const Word runs = countOf(blocks);
    const Word length = countOf(view) / runs;
    abi::Fold fold = cut(runs, length, std::min(length, tuning::anyChunk));
    fold.input = view;
    store(fold.blocks, blocks);
    for (unsigned axis = 0; axis < 4; ++axis)
      fold.block[axis] = view.extent[axis] / blocks[axis];
    const abi::Entry &entry = dispatcher_.generalEntry();
    Program &program = dispatcher_.program(entry, 0);
    send(entry, program, fold, freeRange(program, {fold.count, 1, 1}));
    return {runs, fold.parts, 1};
  }

  /// This and the next return the length that is left.
  Word rowsPass(const abi::Entry &entry, const AxisFold &axis) {
    Program &program = dispatcher_.program(entry, positionsOf(axis));
    if (entry.kind == EntryKind::LaneRows) {
      const abi::Fold fold = cut(axis.outer, axis.length, tuning::laneRowChunk(axis.length));
      send(entry, program, fold, {{fold.count, 1, 1}, {1, 1, 1}});
      return fold.parts;
    }
    const size_t group = tuning::rowsGroup(dispatcher_.device, program.groupLimit());
    const Word team = tuning::rowsTeam(entry, axis.length, group);
    abi::Fold fold = cut(axis.outer, axis.length, std::min(axis.length, team * entry.columns));
    fold.team = team;
    send(entry, program, fold, {{fold.count * team, 1, 1}, {group, 1, 1}});
    return fold.parts;
  }

  Word columnsPass(const abi::Entry &entry, const AxisFold &axis) {
    Program &program = dispatcher_.program(entry, 0);
    const Word across = divideUp(axis.inner, entry.columns);
    abi::Fold fold = cut(axis.outer * axis.inner, axis.length,
                         tuning::columnChunk(dispatcher_.device, axis.length, across * axis.outer));
    fold.inner = axis.inner;
    const Size3 items{across, fold.parts, axis.outer};
    send(entry, program, fold,
         entry.kind == EntryKind::LaneColumns ? Range{items, {1, 1, 1}}
                                              : freeRange(program, items));
    return fold.parts;
  }

  Range freeRange(const Program &program, const Size3 &items) const {
    return {items,
            tuning::groupFor(dispatcher_.device, launch_.kernel, items, program.groupLimit())};
  }

  /// Runs one pass, whose results become the source of the next.
  void send(const abi::Entry &entry, Program &program, const abi::Fold &fold, const Range &range) {
    Region &destination = bindings_[result_].region;
    destination =
        fold.count == countOf(launch_.blocks)
            ? launch_.bindings[result_].region
            : allocateRegion(dispatcher_.backend, rowOf(fold.count), source().elementSize);
    dispatcher_.dispatch(entry, program, launch_.domain, std::as_bytes(std::span(&fold, 1)),
                         bindings_, range);
    source() = destination;
  }

  Dispatcher &dispatcher_;
  const Launch &launch_;
  std::vector<Binding> bindings_;
  unsigned input_;
  unsigned result_;
};

} // namespace

void dispatchReduction(Dispatcher &dispatcher) { Reduction(dispatcher).run(); }

} // namespace brook::detail
