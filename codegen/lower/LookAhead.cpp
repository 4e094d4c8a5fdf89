#include "codegen/lower/LookAhead.h"

#include <algorithm>

namespace brcc::lowering {
namespace {

using geometry::Word;

/// The last two may be negative, and then wrap.
struct Distances {
  Word first, eachTurn, eachRow;
};

Distances distancesOf(Word ahead, const LookAhead::Rows &rows) {
  constexpr Word leastInRow = 512;
  if (rows.bytes > ahead)
    return {std::max(ahead / rows.count, leastInRow), 0, 0};
  Word step = rows.bytes / geometry::divideUp(rows.bytes, rows.turnBytes);
  return {geometry::roundUp(ahead, rows.bytes * rows.count), rows.count * step - rows.turnBytes,
          step - rows.bytes};
}

} // namespace

LookAhead::LookAhead(Entry &entry, const std::function<Rows(const Step &)> &rowsOf) {
  if (entry.schedule.lookAhead == 0)
    return;
  auto argument = [&](const char *name, Word Distances::*distance) {
    return entry.argument(name, [=](const Step &step) {
      return distancesOf(step.schedule.lookAhead, rowsOf(step)).*distance;
    });
  };
  first = argument("ahead", &Distances::first);
  eachTurn = argument("ahead_each_turn", &Distances::eachTurn);
  eachRow = argument("ahead_each_row", &Distances::eachRow);
}

} // namespace brcc::lowering
