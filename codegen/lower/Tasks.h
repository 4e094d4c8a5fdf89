// The ways to write the body of an entry point. `lower` picks one by the schedule.
#pragma once

#include "codegen/lower/Entry.h"

namespace brcc::lowering {

/// Each work-item takes one element, or a small tile of them.
void mapInTiles(Entry &entry);
/// Each work-item loops over a chunk, in lanes where the schedule has them.
void mapInChunks(Entry &entry);

/// Each work-item folds a piece of one column, or of a few adjacent ones.
void foldAlone(Entry &entry);
/// Each work-item folds a piece of many adjacent columns.
void foldColumnsInLanes(Entry &entry);
/// Each work-item folds a piece of a row.
void foldRowsInLanes(Entry &entry);
/// A team of work-items folds a piece of a row.
void foldRowsInGroups(Entry &entry);

/// Each work-item scans a piece, in lanes where the schedule has them.
void scanAlone(Entry &entry);
/// Each group scans a piece.
void scanInGroups(Entry &entry);

} // namespace brcc::lowering
