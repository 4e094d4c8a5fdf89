// Folds of blocks so small that their shape is part of the schedule. A block's tree is
// straight-line code, along all of its axes, so nothing goes through a temporary.
#include "codegen/lower/FoldInput.h"
#include "codegen/lower/LookAhead.h"
#include "codegen/lower/Tasks.h"
#include "codegen/schedule/FoldSizes.h"

#include <algorithm>
#include <bit>

namespace brcc::lowering {
namespace {

using namespace ir;

/// Where the blocks lie in the input. A line of them lies side by side, and so do their results.
class Blocks {
public:
  struct Line {
    /// The first element of the first block.
    Number start;
    /// The length of the blocks along the last axis.
    Number size;
  };

  explicit Blocks(Entry &entry)
      : entry(entry), schedule(entry.schedule), shape(schedule.block), op(entry), input(op),
        cut(entry), across(entry, "across", [](const Step &step) { return step.across; }),
        results(entry.argument("results", sizes::resultsOf)) {}

  /// The line of a result.
  Number lineOf(const Number &result) {
    return schedule.piece == 1 ? 0 : entry.let("line", across.quotientOf(result));
  }

  Line lineAt(const Number &line) {
    Number piece = line, inPiece = 0;
    if (shape.height > 1) {
      Divisor lines(entry, "lines", [](const Step &step) { return step.fold.inner / step.across; });
      piece = entry.let("piece", lines.quotientOf(line));
      inPiece = line - piece * lines.value();
    }
    Number start = piece * schedule.piece, size = schedule.piece;
    if (shape.ragged) {
      Divisor parts(entry, "parts", [](const Step &step) { return step.parts; });
      Number row = entry.let("row", parts.quotientOf(piece));
      Number first = entry.let("first", (piece - row * parts.value()) * schedule.piece);
      start = row * cut.length() + first;
      size = entry.let("size", least(schedule.piece, cut.length() - first));
    }
    return {entry.let("start", start * layerStride() + inPiece * shape.height * rowStride()), size};
  }

  /// The first element of a result's block.
  Number startOf(const Line &line, const Number &lineNumber, const Number &result) {
    return entry.let("block", line.start + (result - lineNumber * across.value()) * shape.width);
  }

  /// Between the rows of a block, and between its layers along the last axis.
  Number rowStride() { return across.value() * shape.width; }
  Number layerStride() { return cut.inner() * (shape.width * shape.height); }
  Number isPresent(const Line &line, unsigned layer) const {
    return shape.ragged ? layer < line.size : truth(true);
  }

  Entry &entry;
  const Schedule &schedule;
  const BlockShape &shape;
  Operator op;
  FoldInput input;
  Cut cut;
  Divisor across;
  Number results;
};

/// Each work-item takes a few runs of adjacent blocks, which lie a group apart.
class TileFolder : Blocks {
public:
  using Blocks::Blocks;

  void run() {
    using What = WorkItemQuery::What;
    unsigned turns = schedule.rows, columns = schedule.columns;
    Number step = entry.let("step", workItem(What::GroupSize, 0) * columns);
    Number first = entry.let("first", workItem(What::Group, 0) * step * turns +
                                          workItem(What::InGroup, 0) * columns);
    auto foldAll = [&] {
      std::vector<Loaded> loaded;
      loaded.reserve(turns);
      for (unsigned turn = 0; turn < turns; ++turn)
        loaded.push_back(load(first + step * turn));
      for (unsigned turn = 0; turn < turns; ++turn)
        op.storeRun(first + step * turn, fold(loaded[turn]));
    };
    auto foldSome = [&] {
      if (turns > 1)
        entry.loop("result", first, results, step,
                   [&](const Number &result) { op.storeRun(result, fold(load(result))); });
    };
    entry.when(first + step * (turns - 1) < results, foldAll, foldSome);
  }

private:
  struct Loaded {
    Line line;
    /// The elements of each row of each layer.
    std::vector<Value> rows;
  };

  // The last layer fills the rest of a short piece.
  Loaded load(const Number &result) {
    Number number = lineOf(result);
    Loaded loaded{lineAt(number)};
    Number start = startOf(loaded.line, number, result);
    for (unsigned layer = 0; layer < schedule.piece; ++layer)
      for (unsigned row = 0; row < shape.height; ++row) {
        Number inside = shape.ragged && layer > 0 ? least(layer, loaded.line.size - 1) : layer;
        Number first = entry.let("element", start + layerStride() * inside + rowStride() * row);
        Value &elements = loaded.rows.emplace_back();
        for (unsigned i = 0; i < schedule.columns * shape.width; i += schedule.vector)
          std::ranges::move(input.run(first + i, schedule.vector), std::back_inserter(elements));
      }
    return loaded;
  }

  Value fold(const Loaded &loaded) {
    std::vector<Value> layers;
    layers.reserve(schedule.piece);
    for (unsigned layer = 0; layer < schedule.piece; ++layer)
      layers.push_back(op.foldFixed(shape.height, [&](unsigned row) {
        const Value &elements = loaded.rows[layer * shape.height + row];
        return op.foldFixed(shape.width, [&](unsigned i) {
          Value ofEachBlock;
          for (unsigned block = 0; block < schedule.columns; ++block)
            ofEachBlock.push_back(elements[block * shape.width + i]);
          return ofEachBlock;
        });
      }));
    auto foldWhole = [&] {
      return op.foldFixed(schedule.piece, [&](unsigned layer) { return layers[layer]; });
    };
    if (!shape.ragged)
      return foldWhole();
    Value total = op.unset("total", layers[0]);
    entry.when(
        equal(loaded.line.size, schedule.piece), [&] { op.set(total, foldWhole()); },
        [&] {
          op.set(total, op.foldPadded(
                            layers, [&](unsigned layer) { return isPresent(loaded.line, layer); }));
        });
    return total;
  }
};

/// Each work-item loops over a chunk of results. In lanes, a vector may reach past the end of a
/// line: the lanes there fold other elements, and the next line overwrites their results.
class ChunkFolder : Blocks {
public:
  using Blocks::Blocks;

  void run() {
    Number chunk = entry.argument("chunk", [](const Step &step) { return step.chunkColumns; });
    Number result = entry.variable("result", entry.itemNumber(0) * chunk),
           end = entry.let("end", least(result + chunk, results));
    Number number = entry.variable("line", lineOf(result));
    Line first = lineAt(number),
         line{entry.variable("line_start", first.start), entry.variable("line_size", first.size)};
    // One loop serves all lines. For an inner one, drivers prepare a pointer for each row anew.
    auto foldEvery = [&](unsigned count, const std::function<void(const Number &)> &foldFrom) {
      entry.loopWhile(result + count <= end, [&] {
        turn = (result - number * across.value()) >> std::countr_zero(schedule.lanes);
        foldFrom(startOf(line, number, result));
        entry.set(result, result + count);
        entry.when(truth(schedule.piece > 1) && result >= (number + 1) * across.value(), [&] {
          entry.set(number, number + 1);
          entry.set(result, number * across.value());
          Line next = lineAt(number);
          entry.set(line.start, next.start);
          entry.set(line.size, next.size);
        });
      });
    };
    if (schedule.lanes > 1) {
      Number bypasses = mayBypassCache(result);
      foldEvery(laneCount, [&](const Number &start) {
        op.storeLanes(result, fold(line, start, &ChunkFolder::foldRowsInLanes), bypasses);
      });
    }
    foldEvery(1, [&](const Number &start) {
      op.set(op.element(op.result, result), fold(line, start, &ChunkFolder::foldRow));
    });
    if (schedule.lanes > 1)
      entry.emit(statement(Stmt::Kind::FlushStores));
  }

private:
  Number mayBypassCache(const Number &first) {
    return entry.let("streams",
                     entry.mayBypassCache(op.result, first * op.tuple) &&
                         (truth(schedule.piece == 1) || equal(across.value() % laneCount, 0)));
  }

  LookAhead lookAheadInLines() {
    return {entry, [size = op.tupleBytes](const Step &step) {
              const BlockShape &block = step.schedule.block;
              return LookAhead::Rows{
                  block.height > 1 ? block.height : std::min(step.piece, step.fold.length),
                  step.across * block.width * size, step.schedule.lanes * block.width * size};
            }};
  }

  Value fold(const Line &line, const Number &start, Value (ChunkFolder::*along)(const Number &)) {
    auto foldLayer = [&](unsigned layer) {
      return op.foldFixed(shape.height, [&](unsigned row) {
        // The loop of a wider or taller block has no time to spare for the order of memory.
        ahead = shape.width * shape.height == 1 ? lookAhead.bytesAt(layer, turn)
                                                : lookAhead.bytesAt(0, 0);
        return (this->*along)(entry.let("row", start + layerStride() * layer + rowStride() * row));
      });
    };
    return op.foldPresent(
        schedule.piece, [&](unsigned layer) { return isPresent(line, layer); }, foldLayer);
  }

  Value foldRow(const Number &first) {
    if (schedule.lanes == 1)
      input.prefetch(first, shape.width, ahead);
    return op.foldFixed(shape.width, [&](unsigned i) { return input.element(first + i); });
  }

  /// Folds 16 adjacent rows, one into each lane.
  Value foldRowsInLanes(const Number &first) { return foldParts(first, 0, laneCount); }

  /// Leaves 16 / `rows` lanes for each of so many rows from `row`, with the totals of equal parts.
  Value foldParts(const Number &first, unsigned row, unsigned rows) {
    unsigned room = laneCount / rows, padded = std::bit_ceil(shape.width);
    if (room == padded)
      return loadRows(first, row, room);
    Value a = foldParts(first, row, rows / 2);
    Value b = foldParts(first, row + rows / 2, rows / 2);
    Value total = op.neighbours(a, b);
    unsigned parts = geometry::divideUp(shape.width, padded / (2 * room));
    if (parts % 2 == 0)
      return total;
    return op.saved("total", shuffled(total, everyOther(a, b, 0), [&](unsigned lane) {
                      return lane % room == parts / 2 ? laneCount + lane : lane;
                    }));
  }

  /// Gives each row `room` lanes. The load stays within the 16 rows.
  Value loadRows(const Number &first, unsigned row, unsigned room) {
    unsigned width = shape.width, wanted = row * width,
             start = std::min(wanted, (width - 1) * laneCount);
    Value loaded = input.lanes(first + start, ahead);
    if (room == width)
      return loaded;
    return op.saved("spread", shuffled(loaded, loaded, [&](unsigned lane) {
                      return std::min(wanted - start + lane / room * width + lane % room,
                                      laneCount - 1);
                    }));
  }

  const LookAhead lookAhead = lookAheadInLines();
  /// Of the code that is being written: the turn along its line, and how far its row looks ahead.
  Number turn = 0, ahead = 0;
};

} // namespace

void foldBlocksInTiles(Entry &entry) { TileFolder(entry).run(); }

void foldBlocksInChunks(Entry &entry) { ChunkFolder(entry).run(); }

} // namespace brcc::lowering
