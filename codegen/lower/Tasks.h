// The ways to write the body of an entry point. `lower` picks one by the schedule.
#pragma once

#include "codegen/lower/Entry.h"

namespace brcc::lowering {

/// Each work-item takes one element, or a small tile of them.
void mapInTiles(Entry &entry);
/// Each work-item loops over a chunk, in lanes where the schedule has them.
void mapInChunks(Entry &entry);
void mapWith(Entry &entry, const Panels &panels);
void mapWith(Entry &entry, const Neighbourhood &neighbourhood);
void mapWith(Entry &entry, const Tally &tally);
void mapWith(Entry &entry, const StagedRows &rows);
void mapWith(Entry &entry, const StagedTiles &tiles);

/// Each work-item folds a piece of one column, or of a few adjacent ones.
void foldAlone(Entry &entry);
/// Each work-item folds a piece of many adjacent columns.
void foldColumnsInLanes(Entry &entry);
/// Each work-item folds a piece of a row.
void foldRowsInLanes(Entry &entry);
/// Each work-item loops over whole rows, 16 at a time.
void foldRowInEachLane(Entry &entry);
/// Each group folds some adjacent pieces, with all their columns.
void foldInGroups(Entry &entry);
/// Each work-item folds a few blocks.
void foldBlocksInTiles(Entry &entry);
/// Each work-item loops over a chunk of blocks, in lanes where the schedule has them.
void foldBlocksInChunks(Entry &entry);

/// Each work-item scans a piece, in lanes where the schedule has them.
void scanAlone(Entry &entry);
/// Each group scans a piece.
void scanInGroups(Entry &entry);

} // namespace brcc::lowering
