// How the panel of one operand lies in memory. The chooser counts its bytes, and lowering fills it.
#pragma once

#include "codegen/passes/Sweeps.h"
#include "codegen/schedule/Schedule.h"

namespace brcc {

/// The dimensions of a panel.
namespace panel {
constexpr unsigned columns = 0, rows = 1, turns = 2;
} // namespace panel

struct PanelLayout {
  /// `number` counts the operands of all sweeps.
  PanelLayout(const Sweep &sweep, const SweepOperand &operand, unsigned number,
              const Schedule &schedule);

  /// 1 in each dimension that the operand does not follow.
  std::array<unsigned, 3> extent{};
  /// In lanes, the stride of the columns is that of the strips that are taken at a time.
  std::array<unsigned, 3> stride{};
  unsigned innermost = 0;
  /// The dimension along which neighbours are fetched together.
  unsigned along = 0;
  /// In a group, how many adjacent values one member fetches at once, and how many it reads at
  /// once.
  unsigned fetchRun = 1, readRun = 1;
  /// The panel of a ragged sweep that follows only the turn. A gap of one run follows each 32
  /// values, so that members whose turns lie evenly apart use other banks.
  bool skewed = false;
  /// In lanes, no two elements share a value and it is in order already, so it needs no panel.
  bool isInPlace = false;
  /// The values that it has room for.
  unsigned count = 0;

private:
  void layOutForGroup(const Sweep &sweep, const SweepOperand &operand, bool isWide,
                      const Schedule &schedule);
  void layOutForLanes(const Sweep &sweep, const Schedule &schedule);
};

constexpr unsigned memoryBanks = 32;
/// How many turns a member of a ragged sweep reads at once.
constexpr unsigned raggedRun = 4;

/// The symbol that a dimension stands for.
inline unsigned symbolOf(unsigned dimension, const Panels &panels) {
  return dimension == panel::columns ? 0 : dimension == panel::rows ? panels.axis : turnSymbol;
}

/// How many of a member's rows are adjacent.
inline unsigned rowRunOf(const Schedule &schedule) {
  return schedule.rows % schedule.vector == 0 ? schedule.vector : 1;
}

/// The local memory of a group, or the arrays of a work-item in lanes.
uint64_t panelBytes(const Sweeps &sweeps, const Schedule &schedule);

} // namespace brcc
