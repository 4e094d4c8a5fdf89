#include "codegen/passes/PanelLayout.h"

#include <algorithm>
#include <bit>

namespace brcc {

using ir::laneCount;

PanelLayout::PanelLayout(const Sweep &sweep, const SweepOperand &operand, unsigned number,
                         const Schedule &schedule) {
  const auto &panels = std::get<Panels>(schedule.sharing);
  const std::array<unsigned, 3> whole{panels.columns, panels.rows, panels.depth};
  innermost = panel::turns;
  for (unsigned dimension = 3; dimension-- > 0;) {
    extent[dimension] = operand.follows(symbolOf(dimension, panels)) ? whole[dimension] : 1;
    innermost = extent[dimension] > 1 ? dimension : innermost;
  }
  along = innermost;
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    if (symbolOf(dimension, panels) == operand.along && extent[dimension] > 1)
      along = dimension;
  if (schedule.group > 0)
    layOutForGroup(sweep, operand, (panels.wideLoads >> number & 1) != 0, schedule);
  else
    layOutForLanes(sweep, schedule);
}

void PanelLayout::layOutForGroup(const Sweep &sweep, const SweepOperand &operand, bool isWide,
                                 const Schedule &schedule) {
  constexpr uint64_t widestLoad = 16;
  const uint64_t size = operand.gather->type.size();
  if (isWide && std::has_single_bit(size) && size < widestLoad) {
    // Narrow values make long runs only while there are enough for all members.
    const unsigned share =
        sweep.turns ? std::max(extent[0] * extent[1] * extent[2] / schedule.group, 4U) : raggedRun;
    fetchRun = std::min<unsigned>({static_cast<unsigned>(widestLoad / size), std::bit_floor(share),
                                   extent[along] & -extent[along]});
  }
  if (operand.value.type.isScalar() && innermost != panel::turns)
    readRun = innermost == panel::columns ? schedule.vector : rowRunOf(schedule);
  skewed = !sweep.turns && innermost == panel::turns && extent[panel::turns] > 1;
  count = 1;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    stride[dimension] = count;
    count *= extent[dimension];
    // Members that store across the lines would otherwise meet in one bank.
    if (dimension == innermost && along != innermost && count % 2 == 0)
      count += readRun;
  }
  count += skewed ? count / memoryBanks * raggedRun : 0;
}

void PanelLayout::layOutForLanes(const Sweep &sweep, const Schedule &schedule) {
  isInPlace = sweep.turn && innermost == panel::columns && along == panel::columns &&
              extent[panel::rows] == std::get<Panels>(schedule.sharing).rows;
  if (isInPlace)
    return;
  // A gap of one vector keeps lines that lie a power of two apart in different sets of the cache.
  if (innermost == panel::columns) {
    along = extent[along] % laneCount == 0 ? along : panel::columns;
    stride[panel::turns] = laneCount * schedule.columns;
    stride[panel::columns] =
        stride[panel::turns] * extent[panel::turns] + (extent[panel::turns] > 1 ? laneCount : 0);
    stride[panel::rows] =
        stride[panel::columns] * (extent[panel::columns] / stride[panel::turns]) + laneCount;
    count = stride[panel::rows] * extent[panel::rows];
    return;
  }
  innermost = along;
  const unsigned outer = along == panel::rows ? panel::turns : panel::rows;
  stride[along] = 1;
  stride[outer] = ir::roundUp(extent[along], laneCount) + laneCount;
  count = stride[outer] * extent[outer];
}

uint64_t panelBytes(const Sweeps &sweeps, const Schedule &schedule) {
  constexpr uint64_t alignment = 32;
  const auto &panels = std::get<Panels>(schedule.sharing);
  const uint64_t tile = uint64_t{panels.columns} * panels.rows;
  uint64_t bytes = 0;
  unsigned number = 0;
  for (const Sweep &sweep : sweeps.each) {
    for (const SweepOperand &operand : sweep.operands)
      bytes += alignment + operand.value.type.sizeOnDevice() * (panels.alternates ? 2 : 1) *
                               PanelLayout(sweep, operand, number++, schedule).count;
    for (const SweepState &each : sweep.state)
      bytes += schedule.group > 0 ? 0 : tile * std::max<uint64_t>(each.parameter->type.size(), 4);
    // The members of a ragged sweep tell each other where they end.
    bytes += 2 * alignment + (sweep.turns ? 0 : (tile + 1) * sizeof(int64_t));
  }
  return bytes;
}

} // namespace brcc
