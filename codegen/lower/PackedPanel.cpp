#include "codegen/lower/PackedPanel.h"
#include "codegen/lower/LaneRunner.h"
#include "codegen/passes/lanes/Lanes.h"
#include "ir/Walk.h"

#include <algorithm>
#include <bit>

namespace brcc::lowering {
namespace {

using namespace ir;

/// How far ahead packing asks for memory, along a line and across lines.
constexpr unsigned bytesAhead = 128, linesAhead = 4;
/// Of one vector. The CPU itself notices longer runs.
constexpr uint64_t mostPrefetched = 256;
/// The most values of one line that are read on end before they are transposed.
constexpr unsigned longestPiece = 4 * laneCount;

/// The lines that are shuffled at a time. AVX2's registers hold them with room to spare.
constexpr unsigned quartet = 4;

/// A vector for each scalar of a type.
using Line = std::vector<Expr>;

/// Takes `size` lanes from each vector in turn, from the lower or upper half of each `span` lanes.
Expr interleaved(const Expr &a, const Expr &b, unsigned size, unsigned span, bool upper) {
  Components picked{};
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    const unsigned within = lane % span, piece = within / size;
    picked[lane] = lane - within + (upper ? span / 2 : 0) + piece / 2 * size + within % size +
                   piece % 2 * laneCount;
  }
  Expr result = node(Op::Shuffle, a.type, {a, b});
  result.payload = picked;
  return result;
}

/// Interleaves the lines that lie `distance` apart.
void interleave(Entry &entry, std::vector<Line> &lines, unsigned distance, unsigned size,
                unsigned span) {
  for (unsigned line = 0; line < quartet; ++line)
    for (size_t scalar = 0; (line & distance) == 0 && scalar < lines[line].size(); ++scalar) {
      Expr &a = lines[line][scalar], &b = lines[line + distance][scalar];
      Expr lower = entry.variable("lower", interleaved(a, b, size, span, false));
      b = entry.variable("upper", interleaved(a, b, size, span, true));
      a = std::move(lower);
    }
}

// A square of 16 lines is transposed in two halves, which suit x86's shuffles. The first stays
// within each four lanes, and the second moves only such fours.
std::vector<Line> transposedWithinFours(Entry &entry, std::vector<Line> lines) {
  interleave(entry, lines, 1, 1, 4);
  interleave(entry, lines, 2, 2, 4);
  std::swap(lines[1], lines[2]);
  return lines;
}

std::vector<Line> foursTransposed(Entry &entry, std::vector<Line> lines) {
  interleave(entry, lines, 1, 4, 8);
  interleave(entry, lines, 2, 8, 16);
  return lines;
}

/// Four lines of an array, `stride` lines apart.
std::vector<Line> quartetAt(const SplitArray &block, const Number &first, unsigned stride) {
  std::vector<Line> lines(quartet);
  for (unsigned line = 0; line < quartet; ++line)
    lines[line] = block.lanesAt((first + line * stride) * laneCount);
  return lines;
}

void storeQuartet(const SplitArray &array, const Number &first, unsigned stride,
                  const std::vector<Line> &lines) {
  for (unsigned line = 0; line < quartet; ++line)
    array.storeLanes(first + line * stride, lines[line]);
}

} // namespace

PackedPanel::PackedPanel(PanelTile &tile, const SweepOperand &operand, const PanelLayout &layout)
    : layout(layout), tile(tile), entry(tile.entry), operand(operand),
      fetcher(inLanes(entry, fetcherOf(entry.arena, *entry.kernel.function, tile.sweeps.symbols,
                                       operand, symbolOf(layout.along, tile.panels)))),
      values(entry, operand.gather->name + "_panel", operand.value.type,
             std::max(layout.count, 1U)) {}

Number PackedPanel::indexOf(const Number &strip, const PanelPlace &place) const {
  Number index = 0;
  for (unsigned dimension : {panel::rows, panel::turns})
    if (layout.extent[dimension] > 1)
      index = index + place[dimension] * layout.stride[dimension];
  return operand.follows(0) ? index + strip * layout.stride[panel::columns] + place[panel::columns]
                            : index;
}

Number PackedPanel::indexOf(PanelPlace place) const {
  const unsigned stripWidth = laneCount * tile.schedule.columns;
  Number strip = place[panel::columns] / stripWidth;
  place[panel::columns] = place[panel::columns] % stripWidth;
  return indexOf(strip, place);
}

std::vector<Expr> PackedPanel::argumentsAt(const Number &start, const Number &strip,
                                           PanelPlace place) const {
  if (layout.isInPlace) {
    place[panel::columns] = strip * (laneCount * tile.schedule.columns) + place[panel::columns];
    return fetch(start, place);
  }
  Number index = indexOf(strip, place);
  return operand.follows(0) ? values.lanesAt(index) : std::vector{values.valueAt(index)};
}

std::vector<Expr> PackedPanel::argumentsAt(const PanelPlace &place) const {
  return values.lanesAt(indexOf(place));
}

Expr PackedPanel::valueAt(const PanelPlace &place) const { return values.valueAt(indexOf(place)); }

void PackedPanel::prefetch(const Number &start, const PanelPlace &place,
                           const Number &bytes) const {
  std::vector<Number> symbols = symbolsAt(start, place);
  entry.emit(statement(Stmt::Kind::Prefetch, {tile.valueOf(operand.access, symbols), bytes}));
}

std::vector<Expr> PackedPanel::fetch(const Number &start, const PanelPlace &place) const {
  std::vector<Expr> arguments = tile.constantsAndGathers();
  std::vector<Number> symbols = symbolsAt(start, place);
  for (unsigned i = 0; i < symbols.size(); ++i) {
    Number value = symbols[i].as(Scalar::Int);
    if (i == symbolOf(layout.along, tile.panels))
      arguments.insert(arguments.end(), {countingLanes(value), zero(Scalar::Int), zero(Scalar::Int),
                                         zero(Scalar::Int)});
    else
      arguments.push_back(value);
  }
  std::vector<Expr> fetched = zeroLanes(entry, operand.gather->name, operand.value.type);
  arguments.insert(arguments.end(), fetched.begin(), fetched.end());
  entry.call(fetcher, std::move(arguments));
  return fetched;
}

// Lines that lie a power of two apart compete for one set of the cache. So each is read for a whole
// piece on end, while what follows is on its way. The block holds a square for each vector of the
// piece, after the first half of its transposition.
void PackedPanel::packTransposed(const Number &start, const PanelPlace &corner, const Number &end) {
  const unsigned piece = transposedPiece(), stride = layout.stride[layout.along];
  SplitArray block(entry, "block", operand.value.type, laneCount * piece);
  Number length = entry.let("length", least(end - corner[layout.along], piece));
  const DirectLoads direct(tile, symbolOf(layout.along, tile.panels), 0);
  auto fetchBlock = [&] {
    entry.loop("line", laneCount, [&](const Number &line) {
      entry.loop("along", 0, length, laneCount, [&](const Number &along) {
        PanelPlace place = corner;
        place[panel::columns] = place[panel::columns] + line;
        place[layout.along] = place[layout.along] + along;
        block.storeLanes((along + line) * laneCount, fetch(start, place));
      });
    });
    entry.loop("line", 0, (length + (laneCount - 1)) / laneCount * laneCount, quartet,
               [&](const Number &line) {
                 storeQuartet(block, line * laneCount, laneCount,
                              transposedWithinFours(entry, quartetAt(block, line, 1)));
               });
  };
  entry.when(
      equal(length, piece) &&
          direct.canLoad(operand, symbolsAt(start, corner), piece - 1, laneCount - 1),
      [&] { loadBlock(block, direct, start, corner); }, fetchBlock);
  entry.loop("along", 0, length, laneCount, [&](const Number &along) {
    Number first = entry.let("first", indexOf(corner) + along * stride);
    for (unsigned line = 0; line < quartet; ++line)
      storeQuartet(values, first + line * stride, quartet * stride,
                   foursTransposed(entry, quartetAt(block, along + line, quartet)));
  });
}

void PackedPanel::loadBlock(const SplitArray &block, const DirectLoads &direct, const Number &start,
                            const PanelPlace &corner) {
  const unsigned gather = entry.kernel.function->numberOf(operand.gather),
                 piece = transposedPiece();
  const uint64_t size = operand.gather->type.size();
  auto load = [&](const Number &line, const Number &vector) {
    PanelPlace place = corner;
    place[panel::columns] = place[panel::columns] + line;
    Number first = entry.let("first", direct.offsetOf(operand.access, symbolsAt(start, place)) +
                                          vector * laneCount);
    place[panel::columns] = place[panel::columns] + laneCount;
    const uint64_t bytes = laneCount * size, ahead = std::max<uint64_t>(piece * size, bytesAhead);
    for (uint64_t byte = 0; byte < std::min(bytes, mostPrefetched); byte += cacheLineBytes)
      if (hasMoreLines())
        prefetch(start, place, vector * bytes + byte);
      else
        entry.emit(
            statement(Stmt::Kind::Prefetch, {entry.element(gather, first), Number(ahead + byte)}));
    Line loaded = entry.lanesAt(gather, first);
    for (Expr &scalar : loaded)
      scalar = entry.variable("line", scalar);
    return loaded;
  };
  entry.loop("line", 0, laneCount, quartet, [&](const Number &line) {
    entry.unrolled("vector", piece / laneCount, [&](const Number &vector) {
      std::vector<Line> lines(quartet);
      for (unsigned further = 0; further < quartet; ++further)
        lines[further] = load(line + further, vector);
      storeQuartet(block, (vector * laneCount + line) * laneCount, laneCount,
                   transposedWithinFours(entry, std::move(lines)));
    });
  });
}

std::vector<Number> PackedPanel::symbolsAt(const Number &start, const PanelPlace &place) const {
  return tile.symbolsAt(place[panel::columns], place[panel::rows],
                        start + place[panel::turns].as(Scalar::UInt));
}

// With only one square of lines, short pieces spread the loads evenly over the other work.
unsigned PackedPanel::transposedPiece() const {
  const unsigned inCacheLine = std::bit_floor(cacheLineBytes / operand.gather->type.size());
  return std::min(layout.extent[layout.along],
                  hasMoreLines() ? longestPiece : std::max(inCacheLine, laneCount));
}

// The lines of a panel are too short for a CPU to notice that they will be needed.
void PackedPanel::packVector(const Number &start, const PanelPlace &place) {
  for (unsigned outer : {panel::turns, panel::rows})
    if (outer != layout.along && layout.extent[outer] > 1) {
      PanelPlace ahead = place;
      ahead[outer] = ahead[outer] + linesAhead;
      prefetch(start, ahead, 0);
      break;
    }
  values.storeLanes(indexOf(place), fetch(start, place));
}

void PackedPanel::pack(const Number &start, const PanelPlace &size) {
  if (layout.isInPlace)
    return;
  const bool transposes = layout.along != layout.innermost;
  PanelPlace place{0, 0, 0};
  // The dimension that lies along memory is the innermost loop.
  std::vector<unsigned> order{panel::rows, panel::turns, panel::columns};
  std::erase(order, layout.along);
  order.push_back(layout.along);
  std::function<void(size_t)> nest = [&](size_t level) {
    if (level == order.size())
      return transposes ? packTransposed(start, place, size[layout.along])
                        : packVector(start, place);
    const unsigned dimension = order[level];
    const unsigned step = transposes && dimension == layout.along ? transposedPiece()
                          : dimension == layout.along || dimension == layout.innermost ? laneCount
                                                                                       : 1;
    entry.loop("at", 0, layout.extent[dimension] > 1 ? size[dimension] : 1, step,
               [&](const Number &at) {
                 place[dimension] = at;
                 nest(level + 1);
               });
  };
  nest(0);
}

} // namespace brcc::lowering
