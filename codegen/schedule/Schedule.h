// How one dispatch does its work. No choice here changes a bit of the result, and none holds a
// stream's shape, so that launches of many shapes share one build.
#pragma once

#include "codegen/schedule/Neighbourhood.h"
#include "codegen/schedule/Panels.h"
#include "codegen/schedule/Staged.h"
#include "codegen/schedule/Tally.h"

#include <cstdint>
#include <optional>
#include <variant>

namespace brcc {

enum class Task : uint8_t {
  Map,
  /// Folds pieces of the middle axis of [outer][length][inner].
  Fold,
  /// The same where `inner` is 1: lanes or a group take adjacent elements of one piece.
  FoldRows,
  /// Folds small blocks in straight-line code, along up to three axes at once.
  FoldBlocks,
  /// Scans pieces of a row, each from its carry.
  Scan,
};

/// A block of Task::FoldBlocks is folded whole along x, then whole along one more axis, and then in
/// pieces along a last one. A length of 1 leaves that axis out.
struct BlockShape {
  unsigned width = 1, height = 1;
  /// The last piece may be short.
  bool ragged = false;

  auto operator<=>(const BlockShape &) const = default;
};

/// How the elements of a map share their work, if they do.
using Sharing = std::variant<std::monostate, Panels, Neighbourhood, Tally, StagedRows, StagedTiles>;

/// Calls `visit` with the way of sharing, and says whether there is one.
template <class Visit> bool withSharing(const Sharing &sharing, Visit &&visit) {
  std::visit(
      [&]<class Way>(const Way &way) {
        if constexpr (!std::is_same_v<Way, std::monostate>)
          visit(way);
      },
      sharing);
  return sharing.index() != 0;
}

/// The defaults are the plain form of a map.
struct Schedule {
  Task task = Task::Map;
  /// The kernel has been through the optimising passes.
  bool optimised = false;
  /// The kernel has the reports of BRT_CHECK.
  bool checked = false;
  /// An Index has 64 bits, and not 32.
  bool wide = false;
  /// Every stream starts its buffer and has no gaps. In a map, all have the launch's shape.
  bool dense = false;
  /// An element costs about as much as its loads and stores. This sizes groups and chunks.
  bool light = true;
  /// In a map or FoldBlocks, each work-item is alone in its group, and loops over a chunk.
  bool chunked = false;
  /// In a map, the rows of a tile share their loops.
  bool jammed = false;
  /// The elements that run in the lanes of one vector: 1 or ir::laneCount.
  unsigned lanes = 1;
  /// The adjacent elements that one load or store moves.
  unsigned vector = 1;
  /// What a work-item takes in straight-line code.
  ///   Map         `rows` rows, and `columns` vectors of each that lie a group apart
  ///   Fold        `rows` rows; in lanes, of `columns` vectors; in a group, `rows` runs of
  ///   `columns` FoldRows    in a group, `rows` runs of `columns` vectors; in lanes, `columns`
  ///   vectors of one
  ///               row, or one vector of each of 16 `rows`
  ///   FoldBlocks  `rows` runs of `columns` blocks, which lie a group apart
  ///   Scan        in a group, `rows` vectors; in lanes, `columns` vectors
  unsigned columns = 1, rows = 1;
  /// The work-items that share a piece through local memory; 0 if each works alone.
  unsigned group = 0;
  /// The most elements in a piece of a fold or scan: a power of two, unless it is a whole axis.
  unsigned piece = 0;
  /// In the lanes of a fold or scan, each load asks for the input this many bytes further on.
  unsigned lookAhead = 0;
  BlockShape block;
  /// In a dense fold with exactly so many columns, a row of them is loaded and folded as one.
  unsigned tuple = 1;
  /// Other than 0, a scan in groups takes one pass. A group looks so often for another's total.
  unsigned polls = 0;
  /// The groups of a scan start from its end.
  bool backwards = false;
  /// If a fold is not dense, its input has at most so many levels of gaps. Without this it may be
  /// any view, and elements are found more slowly.
  std::optional<unsigned> gaps;
  /// The input of a fold or scan is in no buffer: a fused kernel's calls compute it.
  bool computesInput = false;
  /// With one, it says what the other fields mean for the shape of the work.
  Sharing sharing;

  auto operator<=>(const Schedule &) const = default;
};

/// A word or two that ends the name of its entry point, such as "plain" or "lanes".
std::string labelOf(const Schedule &schedule);
/// A line for each field.
std::string print(const Schedule &schedule);

} // namespace brcc
