// Several calls as one kernel. Its parameters are the operands: what the calls take from outside,
// and what they leave behind. The values between the calls are in no stream.
#pragma once

#include "ir/IR.h"

#include <algorithm>
#include <bit>

namespace brcc::ir {

struct Fusion {
  static constexpr unsigned none = ~0U;

  enum class Kind : uint8_t {
    /// The kernel's function calls each map in turn, so it is a kernel like any other.
    Maps,
    /// The kernel is a reduction, whose input the calls compute wherever it is read.
    IntoFold,
    /// Each stage runs maps along a row, and folds some values for the stages after it.
    Rows,
    /// Each stage runs maps over a tile, and reads earlier values at neighbouring positions.
    Tiles,
  };

  /// In x and y.
  using Offset = std::array<int, 2>;

  /// An element of a stream, between two writes.
  struct Value {
    /// The parameter that first reads or writes it.
    const Variable *model;
    /// The stage from which it is there, and the last that needs it.
    unsigned stage = 0, lastStage = 0;
    /// There is one for each row, and not for each element.
    bool perRow = false;
    /// The operand that it comes from, and the one that it goes to.
    unsigned loaded = none, stored = none;
    /// It is stored where its element has just loaded, so that bypassing the cache would only cost.
    bool isStoredInPlace = false;

    auto operator<=>(const Value &) const = default;
  };

  /// What a call passes for one parameter. With none of these, that is a position, or a zero that
  /// the call overwrites.
  struct Link {
    unsigned operand = none;
    /// The value that it reads, and the one that it makes.
    unsigned from = none, to = none;
    /// It reads the value of the element so far away.
    Offset offset{};

    auto operator<=>(const Link &) const = default;
  };

  struct Call {
    const Function *function;
    /// One for each parameter.
    std::vector<Link> links;
    unsigned stage = 0;
    bool perRow = false;

    bool folds() const { return function->find(Role::Reduce) != nullptr; }
    /// The link of its first parameter with this role.
    const Link &linkOf(Role role) const { return links[function->numberOf(function->find(role))]; }
  };

  /// What schedules and lowering depend on. Bytes and operations are those of one element.
  struct Footprint {
    /// Rows: the most elements that fold together, a power of two. Longer rows are cut into pieces.
    unsigned piece = 0;
    /// Tiles: for each stage, how far beyond the tile the later stages need its values.
    std::vector<Offset> rims;
    /// Tiles: beyond an edge lies the other side, and not the edge again.
    std::array<bool, 2> wraps{};
    /// The most that lasts from one stage into another, and that elements hand to each other.
    unsigned heldBytes = 0, sharedBytes = 0;
    /// Tiles: the same for a column of those rows.
    unsigned columnBytes = 0;
    /// Of the operands, and of the widest among them.
    unsigned movedBytes = 0, widestBytes = 0;
    /// Of all stages: the size of the code, its work, and its reads of neighbours.
    unsigned size = 0, operations = 0, samples = 0;
    /// Tiles: those reads lie in so many columns, and reach over so many further rows.
    unsigned sampledColumns = 0, sampledRows = 0;
    bool usesPosition = false;

    /// Tiles: the rows of a value that must be at hand, if each stage runs a row as soon as it can.
    /// It is a power of two.
    unsigned rowsOf(const Value &value) const {
      int back = 0;
      for (unsigned stage = value.stage + 1; stage <= value.lastStage; ++stage)
        back = std::max(back, rims[value.stage][1] + rims[stage - 1][1] - 2 * rims[stage][1]);
      return std::bit_ceil(static_cast<unsigned>(back) + 1);
    }

    auto operator<=>(const Footprint &) const = default;
  };

  unsigned stages() const { return calls.back().stage + 1; }

  Kind kind;
  /// In the order of their stages. In IntoFold, the last is the reduction.
  std::vector<Call> calls;
  std::vector<Value> values;
  Footprint footprint;
};

} // namespace brcc::ir
