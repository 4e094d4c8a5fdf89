// How a fused kernel's stages share out their rows or tiles. With lanes, a work-item is alone in
// its group, and keeps values in arrays. Without, each member of a group keeps its own in
// registers.
#pragma once

#include <compare>
#include <string>

namespace brcc {

struct Step;
struct Target;

/// A team takes a row, or a piece of one. Its members take turns at runs of adjacent elements.
struct StagedRows {
  unsigned team = 1, turns = 1, run = 1;
  /// The elements of a run that one load or store moves.
  unsigned vector = 1;
  /// Every team has a whole piece, so nothing tests whether an element is there.
  bool isFull = false;

  auto operator<=>(const StagedRows &) const = default;
};

/// A group takes a tile, with a frame around it for what the stages read of their neighbours.
struct StagedTiles {
  unsigned width = 1, height = 1;
  /// The members of a group.
  unsigned across = 1, down = 1;
  /// Each takes so many adjacent rows of the frame, and so many columns that lie `across` apart.
  unsigned columns = 1, rows = 1;
  /// Adjacent stages use different local memory, which spares every other barrier.
  bool alternates = false;

  auto operator<=>(const StagedTiles &) const = default;
};

const char *labelOf(const StagedRows &rows);
const char *labelOf(const StagedTiles &tiles);
// One line for people, which differs if any field does.
std::string describe(const StagedRows &rows);
std::string describe(const StagedTiles &tiles);
void setRange(Step &step, const StagedRows &rows, const Target &target);
void setRange(Step &step, const StagedTiles &tiles, const Target &target);

} // namespace brcc
