#include "codegen/choose/PanelShapes.h"
#include "codegen/passes/PanelLayout.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace brcc {
namespace {

using geometry::Word;

constexpr unsigned warp = 32;
/// What a worker may keep in registers of its elements' state, and of the next panels.
constexpr double mostHeldBytes = 512, mostFetchedBytes = 132;

struct Shape {
  /// Workers, and the elements of each.
  unsigned across, down, columns, rows;
  unsigned group, depth;
};

unsigned within(Word extent, unsigned most) { return std::min<Word>(std::bit_ceil(extent), most); }

Schedule scheduleOf(const PanelProblem &problem, unsigned axis, const Shape &shape, unsigned run,
                    bool alternates) {
  Schedule schedule = problem.base;
  schedule.group = shape.group;
  schedule.columns = shape.columns;
  schedule.rows = shape.rows;
  schedule.vector = std::min(run, shape.columns);
  Panels panels{.axis = axis,
                .columns = shape.across * shape.columns,
                .rows = shape.down * shape.rows,
                .depth = shape.depth,
                .strip = shape.across,
                .wideLoads = problem.alignedOperands(),
                .alternates = alternates};
  // Wide operands make shallower panels.
  const double room = static_cast<double>(problem.target.localBytes) * 0.85 / (alternates ? 2 : 1);
  const double bytes = problem.operandBytes(axis, panels.columns, panels.rows);
  while (panels.depth > 1 && bytes * panels.depth > std::min(room, mostFetchedBytes * shape.group))
    panels.depth /= 2;
  schedule.sharing = panels;
  return schedule;
}

unsigned largestGroupOf(const PanelProblem &problem) {
  return std::bit_floor(
      std::min({size_t{256}, problem.target.largestGroup, problem.target.groupLimits[0]}));
}

/// The instructions that one compute unit issues, for each of its lanes.
double productTime(const PanelProblem &problem, const Schedule &schedule) {
  const auto &panels = std::get<Panels>(schedule.sharing);
  const double held = schedule.columns * schedule.rows;
  const double reads = problem.operandBytes(panels.axis, schedule.columns, schedule.rows) / 16;
  const double fetches =
      problem.operandBytes(panels.axis, panels.columns, panels.rows) / 4 / schedule.group;
  const double turn = std::max(held * problem.operations + 3 * reads, 9 * reads) + 3 * fetches +
                      16.0 / panels.depth;
  const double tiles = std::ceil(problem.tileCount(panels.axis, panels.columns, panels.rows) /
                                 problem.target.computeUnits);
  // A compute unit with few members takes as long as if it had one for each of its lanes.
  constexpr double lanes = 128;
  const double members = std::max(tiles * schedule.group, lanes) + lanes / 8;
  return members * (turn * (problem.turns + panels.depth) + 8 * held);
}

std::vector<Candidate> products(const PanelProblem &problem, unsigned axis) {
  const geometry::Shape &extent = problem.situation.extent;
  std::vector<Candidate> found;
  for (Shape shape : {Shape{8, 16, 16, 8},
                      {16, 16, 8, 8},
                      {16, 8, 8, 8},
                      {8, 16, 8, 8},
                      {8, 8, 8, 8},
                      {16, 16, 8, 4},
                      {16, 8, 4, 8},
                      {16, 16, 4, 4},
                      {8, 16, 4, 4},
                      {8, 8, 4, 4},
                      {16, 16, 2, 2},
                      {8, 8, 2, 2},
                      {4, 32, 2, 4},
                      {32, 4, 4, 2},
                      {8, 4, 4, 4},
                      {16, 16, 1, 1},
                      {8, 8, 1, 1}}) {
    shape.group = shape.across * shape.down;
    // Single loads need more registers for their addresses.
    shape.depth = std::popcount(problem.alignedOperands()) == std::ssize(problem.operands) ? 16 : 8;
    const unsigned held = shape.columns * shape.rows;
    // Little work to a turn hides little of a fetch's wait.
    if (held <= 8 && problem.turns >= 256)
      shape.depth *= 4;
    if (shape.group > largestGroupOf(problem) ||
        (held > 1 && static_cast<double>(held * problem.stateBytes) > mostHeldBytes) ||
        (held > 1 && held * problem.operations > (held > 64 ? 192 : 512)) ||
        Word{shape.across} * shape.columns >= 4 * extent[0] ||
        Word{shape.down} * shape.rows >= 4 * extent[axis])
      continue;
    Schedule schedule = scheduleOf(problem, axis, shape, problem.widestState > 4 ? 2 : 4, true);
    // A warp that is eight workers wide reads the least of both panels.
    std::get<Panels>(schedule.sharing).strip = std::min(shape.across, 8U);
    found.push_back({schedule, productTime(problem, schedule)});
  }
  // Without panels, each turn's loads of global memory go through the cache.
  const double elements =
      static_cast<double>(geometry::countOf(extent)) / problem.target.computeUnits;
  const double unshared =
      (elements + 512) * problem.turns *
      (problem.operations + std::max(problem.operandBytes(axis, 1, 1) / 2, 4.0));
  for (Candidate &each : found)
    each.time /= unshared;
  std::ranges::stable_sort(found, {}, &Candidate::time);
  return found;
}

std::vector<Candidate> crossings(const PanelProblem &problem, unsigned axis) {
  const geometry::Shape &extent = problem.situation.extent;
  const unsigned group = largestGroupOf(problem);
  std::vector<Candidate> found;
  for (unsigned held : {16U, 8U, 4U, 1U}) {
    if (held > 1 && static_cast<double>(held) * (problem.operandBytes(axis, 1, 1) +
                                                 static_cast<double>(problem.stateBytes)) >
                        mostFetchedBytes)
      continue;
    // The tile is about square, unless the launch is narrow in one direction. Rows that start at
    // odd places are written in longer pieces, since part of a cache line costs as much as all of
    // it.
    const unsigned elements = held * group, side = (extent[0] % 8 == 0 ? 1U : 2U)
                                                   << (std::countr_zero(elements) + 1) / 2;
    const unsigned rows =
        elements /
        within(extent[0], elements / within(extent[axis], std::max(elements / side, 1U)));
    const unsigned columns = elements / rows,
                   run = extent[0] % 4 == 0 ? std::min({4U, held, columns}) : 1;
    const unsigned across =
        std::min(columns / run, std::max(run == 1 ? warp : group, group / rows));
    const unsigned down = std::max(group / across, 1U);
    if (down <= rows)
      found.push_back({scheduleOf(problem, axis,
                                  {across, down, columns / across, rows / down, group,
                                   problem.turns > 1 ? 8U : 1},
                                  run, false),
                       (std::min(extent[0], extent[axis]) < 8 ? 0.9 : 0.4) +
                           0.05 * static_cast<double>(found.size())});
  }
  return found;
}

/// All members fetch for a few workers, each of which has one element.
std::vector<Candidate> lines(const PanelProblem &problem, double time, unsigned fewestWorkers,
                             unsigned valuesOfEach) {
  const geometry::Shape &extent = problem.situation.extent;
  const unsigned group = largestGroupOf(problem), values = valuesOfEach * group;
  const unsigned deepest = within(static_cast<Word>(problem.turns), values);
  // The launch should make a few groups for each compute unit, and short loops leave room for more
  // workers.
  const Word filling = std::bit_floor(
      std::max<Word>(geometry::countOf(extent) / (Word{3} * problem.target.computeUnits), 1));
  const unsigned likely =
      std::min(group, std::max({within(filling, 64), fewestWorkers, values / deepest}));
  std::vector<Candidate> found;
  for (unsigned workers : {likely, likely * 2, likely / 2}) {
    if (workers == 0 || workers > group)
      continue;
    const unsigned across =
        extent[1] > 1 && !problem.isRagged ? within(extent[0], workers) : workers;
    const Shape shape{across, workers / across, 1, 1, group, std::min(values / workers, deepest)};
    found.push_back({scheduleOf(problem, 1, shape, 1, false),
                     time * (1 + 0.1 * static_cast<double>(found.size()))});
  }
  return found;
}

/// The panels run on from one element's turns to the next one's, so fetching is even. In a smaller
/// group, fewer members wait for a long row.
std::vector<Candidate> ragged(const PanelProblem &problem) {
  std::vector<Candidate> found;
  for (auto [wanted, valuesOfEach] : {std::pair(128U, 8U), {256U, 8U}}) {
    const unsigned group = std::min(wanted, largestGroupOf(problem));
    const unsigned workers = within(static_cast<Word>(32.0 * group / problem.turns) + 1, group);
    found.push_back(
        {scheduleOf(problem, 1, {workers, 1, 1, 1, group, valuesOfEach * group}, 1, false),
         (problem.turns < 3 ? 1.1 : 0.7) + 0.05 * static_cast<double>(found.size())});
  }
  return found;
}

} // namespace

std::vector<Candidate> groupPanelShapes(const PanelProblem &problem) {
  if (std::optional<unsigned> axis = problem.sharedAxis(); axis && !problem.isRagged)
    return products(problem, *axis);
  if (std::optional<unsigned> axis = problem.crossingAxis(); axis && !problem.isRagged)
    return crossings(problem, *axis);
  if (!problem.sweeps.each[0].turn)
    return {};
  if (problem.hasOwnOperandAlong(turnSymbol))
    return lines(problem, problem.turns < 16 || problem.isRagged ? 0.9 : 0.4, 4, 16);
  const bool isOwn = std::ranges::any_of(problem.operands,
                                         [](const SweepOperand *each) { return each->follows(0); });
  if (problem.isRagged && !isOwn)
    return ragged(problem);
  // These loads are adjacent already. Panels only put more of them under way, where elements are
  // few.
  const bool areFew =
      geometry::countOf(problem.situation.extent) < Word{512} * problem.target.computeUnits;
  return isOwn && areFew && problem.turns >= 64 ? lines(problem, 0.3, 32, 32)
                                                : std::vector<Candidate>();
}

} // namespace brcc
