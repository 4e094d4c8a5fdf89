// The dispatches of reduceByKey and inclusiveScanByKey.
//
// An element whose key differs from the one before is a head, and a fold starts afresh at each.
// Items are cut into blocks of 16, whatever their keys. A block's total is folded from the left,
// and is a head if the block holds one. The totals are the items of the level above, up to a level
// of one block. Then, from the top down, what lies before an item is what lies before its block,
// with the block's earlier items folded in from the left.
//
// A scan gives each element folded into what lies before it. A run's total is what lies before the
// next head, or the scan of the last element. So the grouping depends on the keys alone.
#pragma once

#include "codegen/lower/Lower.h"

namespace brcc::keyed {

constexpr unsigned blockSize = 16;
/// A group takes three levels at once, with a block for each member.
constexpr unsigned groupSize = blockSize * blockSize;

/// The buffers of a dispatch. Each work-item or group takes a piece of the items.
enum Operand : unsigned {
  Keys,     ///< of the elements
  Items,    ///< elements, or totals of the level below
  Heads,    ///< 16 bits for each block of elements, or a 32-bit count for each total
  Carries,  ///< what lies before each piece
  Earlier,  ///< the heads before each piece, and then their number
  Results,  ///< the values that the stage gives
  Counts,   ///< the numbers of heads that go with those
  NewHeads, ///< the bits that Heads takes later
  NewKeys,  ///< the first key of each run
  OperandCount
};

enum class Stage : uint8_t {
  FindHeads,  ///< from elements to NewHeads, and the totals of pieces
  FoldTotals, ///< from totals to the totals of pieces
  ScanTotals, ///< from totals to the Carries and Earlier of the level below
  ScanElements,
  FoldRuns, ///< from elements to NewKeys, and the totals of runs
};

struct Variant {
  Stage stage;
  /// An unsigned integer or a vector of them, with the bits of a key.
  ir::Scalar keyScalar = ir::Scalar::UInt;
  unsigned keyWidth = 1;
  /// They are those of floating-point numbers.
  bool keysAreReal = false;
  /// Otherwise each work-item takes one block, and shares nothing.
  bool inGroups = false;
  // As in Schedule.
  bool optimised = false, checked = false, wide = false;

  unsigned piece() const { return inGroups ? groupSize * blockSize : blockSize; }
  auto operator<=>(const Variant &) const = default;
};

/// Whether a block of keys and values fits in registers, and the operation may be repeated in
/// straight-line code and given elements whose result is not used.
bool suitsGroups(const ir::Kernel &operation, unsigned keyBytes);

/// The sizes of a dispatch over `count` items, each of which stands for `span` elements. Totals
/// that fit in one piece need no Carries and no Earlier.
Step stepFor(geometry::Word count, geometry::Word span);

/// Throws LoweringFailure.
Lowered lower(ir::Module &arena, const ir::Kernel &operation, const Variant &variant,
              const Target &target);

} // namespace brcc::keyed
