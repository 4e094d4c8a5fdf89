// What a load asks for in advance, where a work-item reads several rows side by side.
#pragma once

#include "codegen/lower/Entry.h"

namespace brcc::lowering {

/// In long rows, it looks along its own row. Short rows lie together, and a CPU fetches them faster
/// in the order of memory, so there the loads between them ask for the next rows in that order.
class LookAhead {
public:
  struct Rows {
    geometry::Word count, bytes;
    /// What one turn of the loop takes of each.
    geometry::Word turnBytes;
  };

  LookAhead(Entry &entry, const std::function<Rows(const Step &)> &rowsOf);

  /// How far past itself the load of a row looks, in a turn of the loop along the rows.
  Number bytesAt(const Number &row, const Number &turn) const {
    return first + turn * eachTurn + row * eachRow;
  }

private:
  Number first = 0, eachTurn = 0, eachRow = 0;
};

} // namespace brcc::lowering
