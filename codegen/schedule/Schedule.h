// How one dispatch does its work. No choice here changes a bit of the result, and none holds a
// shape, so that launches of many shapes share one build.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace brcc {

enum class Task : uint8_t {
  Map,
  /// Folds pieces of the middle axis of [outer][length][inner]. A work-item works alone.
  Fold,
  /// The same where `inner` is 1: lanes or a group take adjacent elements of one piece.
  FoldRows,
  /// Scans pieces of a row, each from its carry.
  Scan,
};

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
  /// In a map, each work-item is alone in its group, and loops over a chunk of the launch.
  bool chunked = false;
  /// In a map, the rows of a tile share their loops.
  bool jammed = false;
  /// The elements that run in the lanes of one vector: 1 or ir::laneCount.
  unsigned lanes = 1;
  /// The adjacent elements that one load or store moves.
  unsigned vector = 1;
  /// What a work-item takes in straight-line code.
  ///   Map       `rows` rows, and `columns` vectors of each that lie a group apart
  ///   Fold      `rows` rows; in lanes, of `columns` vectors
  ///   FoldRows  in a group, `rows` runs of `columns` vectors; in lanes, `columns` vectors
  ///   Scan      in a group, `rows` vectors; in lanes, `columns` vectors
  unsigned columns = 1, rows = 1;
  /// The work-items that share a piece through local memory; 0 if each works alone.
  unsigned group = 0;
  /// The most elements in a piece of a fold or scan: a power of two.
  unsigned piece = 0;
  /// In the lanes of a fold or scan, each load asks for the input this many bytes further on.
  unsigned lookAhead = 0;

  auto operator<=>(const Schedule &) const = default;
};

/// A word or two that ends the name of its entry point, such as "plain" or "lanes".
std::string labelOf(const Schedule &schedule);
/// A line for each field.
std::string print(const Schedule &schedule);

} // namespace brcc
