// How the rows of a launch, and with them its streams, are dealt out to the ranks.
#pragma once

#include "ranks/split_buffer.h"

namespace brook::detail::ranks {

/// An input, an output or a result, whose rows go with the launch's.
struct Operand {
  /// Those that some rows of the launch use.
  Span rowsFor(Span launchRows) const;

  unsigned parameter;
  Region whole;
  unsigned axis;
  /// It has `rows` rows for every `launchRows` of the launch.
  Word rows = 1, launchRows = 1;
  bool isWritten = false;
  /// Its contents are used, or partly stay.
  bool isRead = true;
  Start start = Start::PreferablyFirst;
  /// It is resized, and the cuts lie where a part could not do that by itself.
  bool isUneven = false;
};

struct Division {
  /// The rows that a rank runs for the sake of its own: those, and in fused tiles a rim. They may
  /// wrap round.
  Span coverOf(Span own) const;
  /// Only that rank has rows.
  Division turnOf(unsigned rank) const;

  unsigned axis;
  /// The launch's extent along the axis.
  Word extent;
  /// For each rank, the positions whose results it gives.
  Spans rows;
  /// Every rank runs them all.
  bool isEverywhere = false;
  /// A cut lies at a multiple of this, from the launch's first row.
  Word granule = 1;
  /// A reduction folds so many rows into each result; the last block may be short.
  Word blockRows = 1;
  int64_t rim = 0;
  bool wraps = false;
  std::vector<Operand> operands;
  /// What the profile calls the operands' rows that travel.
  const char *traffic = "rows";
};

/// Whether doing all of a launch costs a rank less than exchanging its parts would.
bool isSlight(const Launch &launch);

/// A map, or stages of fused calls. It may flatten the launch, and may throw fusion::Declined.
Division divideMap(const Context &context, Launch &launch);
/// A reduction whose blocks have so many rows along the axis. `launch.blocks` counts a short one.
Division divideFold(const Context &context, const Launch &launch, unsigned axis, Word blockRows,
                    bool isEverywhere);
/// The rows of each rank in such a division.
Spans dealtOut(const Context &context, const Launch &launch, unsigned axis, Word blockRows);

} // namespace brook::detail::ranks
