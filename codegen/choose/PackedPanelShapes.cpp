#include "codegen/choose/PanelShapes.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace brcc {
namespace {

using geometry::Word;
using ir::laneCount;

struct Shape {
  /// The vectors and rows in registers, and the tile.
  unsigned vectors, heldRows, columns, rows, depth;
};

Schedule scheduleOf(const PanelProblem &problem, unsigned axis, const Shape &shape) {
  Schedule schedule = problem.base;
  schedule.chunked = true;
  schedule.lanes = laneCount;
  schedule.columns = shape.vectors;
  schedule.rows = shape.heldRows;
  schedule.sharing =
      Panels{.axis = axis, .columns = shape.columns, .rows = shape.rows, .depth = shape.depth};
  return schedule;
}

/// A power of two times `step`.
unsigned within(double wanted, unsigned step) {
  return step * std::bit_floor(std::max(static_cast<unsigned>(wanted / step), 1U));
}

/// About `widest` or less, for tiles of one row that give each core the same work. It has few
/// significant bits, so that similar launches share a build.
unsigned evenWidth(const PanelProblem &problem, double widest, unsigned step) {
  const geometry::Shape &extent = problem.situation.extent;
  const double share = static_cast<double>(geometry::countOf(extent)) / problem.target.computeUnits;
  const double width = share / std::ceil(share / std::min(widest, static_cast<double>(extent[0])));
  return ir::roundUp(static_cast<uint64_t>(std::ceil(width)), within(width / 4, step));
}

/// The cycles of one core.
double productTime(const PanelProblem &problem, unsigned axis, const Shape &shape) {
  const geometry::Shape &extent = problem.situation.extent;
  const unsigned columns =
      std::min<Word>(shape.columns, ir::roundUp(extent[0], shape.vectors * laneCount));
  const unsigned rows = std::min<Word>(shape.rows, ir::roundUp(extent[axis], shape.heldRows));
  const double arithmetic =
      problem.operations * columns * rows * static_cast<double>(problem.stateBytes) / 64;
  const double packing = problem.operandBytes(axis, columns, rows) / 8;
  // A tile at the edge does only its part, but a core may be left with the last whole one.
  const double planes = problem.tileCount(axis, UINT32_MAX, UINT32_MAX);
  const double tiles = planes * std::max(1.0, static_cast<double>(extent[0]) / columns) *
                       std::max(1.0, static_cast<double>(extent[axis]) / rows);
  return (tiles / problem.target.computeUnits + 0.5) * (arithmetic + packing) * problem.turns;
}

std::vector<Candidate> products(const PanelProblem &problem, unsigned axis) {
  // There are 16 or 32 registers of 32 bytes. The state gets those that a turn's operands leave.
  const double registerBytes = (problem.target.nativeLanes >= 16 ? 31 : 15) * 32;
  const double left = registerBytes - laneCount * problem.operandBytes(axis, 1, 0);
  const auto held = static_cast<unsigned>(std::clamp(
      left / laneCount / std::max(static_cast<double>(problem.stateBytes), 4.0), 1.0, 12.0));
  const unsigned vectors = held >= 8 ? 2 : 1;
  const unsigned heldRows =
      std::min<Word>(std::max(held / vectors - (problem.operations > 1.5 ? 1 : 0), 1U),
                     problem.situation.extent[axis]);
  const double scale = 4 / std::max({problem.operandBytes(axis, 1, 1) / 2,
                                     static_cast<double>(problem.stateBytes), 4.0});
  std::vector<Candidate> found;
  for (auto [columns, rows] : {std::pair(512, 192), {256, 192}, {256, 96}, {128, 96}, {64, 48}}) {
    const Shape shape{vectors, heldRows, within(columns * scale, vectors * laneCount),
                      static_cast<unsigned>(ir::roundUp(rows, heldRows)),
                      within(256 * scale / vectors, laneCount)};
    found.push_back({scheduleOf(problem, axis, shape), productTime(problem, axis, shape)});
  }
  std::ranges::stable_sort(found, {}, &Candidate::time);
  const double best = found[0].time;
  for (Candidate &each : found)
    each.time *= (problem.turns < 16 ? 0.9 : 0.35) / best;
  return found;
}

} // namespace

std::vector<Candidate> packedPanelShapes(const PanelProblem &problem) {
  const geometry::Shape &extent = problem.situation.extent;
  if (extent[0] < laneCount / 2)
    return {};
  if (std::optional<unsigned> axis = problem.sharedAxis())
    return products(problem, *axis);
  const double scale = 4 / std::max(problem.operandBytes(1, laneCount, 1) / (laneCount + 1), 4.0);
  std::vector<Candidate> found;
  auto add = [&](unsigned axis, const Shape &shape, double time) {
    found.push_back(
        {scheduleOf(problem, axis, shape), time * (1 + 0.1 * static_cast<double>(found.size()))});
  };
  if (std::optional<unsigned> axis = problem.crossingAxis()) {
    const unsigned depth = problem.sweeps.each[0].turn ? 4 : 1;
    for (auto [columns, rows] : {std::pair(128, 256), {256, 128}, {64, 64}})
      add(*axis, {1, 1, within(columns * scale / depth, laneCount), within(rows, laneCount), depth},
          extent[*axis] < laneCount ? 1.1 : 0.5);
  } else if (problem.hasOwnOperandAlong(turnSymbol)) {
    for (unsigned depth : {16U, 64U})
      add(1, {1, 1, laneCount, 1, depth}, problem.turns < laneCount ? 1.1 : 0.5);
  } else if (problem.sweeps.each[0].turn && problem.hasOwnOperandAlong(0) && problem.turns >= 64) {
    // Long pieces of each line let the prefetcher work.
    for (double columns : {4096.0, 1024.0})
      add(1, {2, 1, evenWidth(problem, columns * scale, 2 * laneCount), 1, 8}, 0.6);
  }
  return found;
}

} // namespace brcc
