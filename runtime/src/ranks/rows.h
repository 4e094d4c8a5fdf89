// Moves a distributed region's elements to and from the host and the ranks' own devices.
#pragma once

#include "ranks/exchange.h"

namespace brook::detail::ranks {

/// The rows along its slowest axis that each rank writes: its own, or of a small buffer all.
Spans rowsToWrite(const Context &context, const Region &region);

/// Gives `write` the rank's place for those rows, if it has any.
using RowWriter = std::function<void(const Region &place, Span rows)>;
void writeRows(const Context &context, const Region &to, const char *operation,
               const RowWriter &write);

/// Each rank's rows of a region, along its slowest axis. Without any, it has no buffer.
Region readRows(const Context &context, const Region &from, const Spans &rows,
                const Purpose &purpose, Start where = Start::First);

/// One row, which holds the ranks' dense regions one after the other. With `areAlike`, each rank
/// has the whole.
Region joinRegions(const Context &context, const Region &own, unsigned elementSize, bool areAlike,
                   const char *operation);

void uploadRows(const Context &context, const Region &to, const void *source);
/// Every rank gets all elements.
void downloadRows(const Context &context, const Region &from, void *destination);
void copyRows(const Context &context, const Region &to, const Region &from);

/// Some elements of a row.
inline Region partOf(const Region &row, Span elements) {
  return {row.buffer, subView(row.view, {Word(elements.start)}, rowOf(elements.size())),
          row.elementSize};
}

} // namespace brook::detail::ranks
