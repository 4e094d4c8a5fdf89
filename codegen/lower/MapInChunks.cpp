#include "codegen/lower/LaneRunner.h"
#include "codegen/lower/Tasks.h"

namespace brcc::lowering {

using namespace ir;

void mapInChunks(Entry &entry) {
  const Schedule &schedule = entry.schedule;
  Elements elements(entry);
  Number columns =
      entry.argument("chunk_columns", [](const Step &step) { return step.chunkColumns; });
  Number rows = elements.height().is(1)
                    ? 1
                    : entry.argument("chunk_rows", [](const Step &step) { return step.chunkRows; });
  Number left = entry.let("left", entry.itemNumber(0) * columns);
  Number top = entry.let("top", elements.itemNumber(1) * rows);
  Number right = entry.let("right", elements.origin(0) + least(left + columns, elements.width()));
  Number bottom = rows.is(1) ? 1 : entry.let("bottom", least(top + rows, elements.height()));
  Position corner = elements.positionAt(left, 0, elements.itemNumber(2));
  auto inRow = [&](const Number &column, const Number &row) {
    return Position{column, corner[1] + row, corner[2], corner[3]};
  };

  entry.loop("row", top, bottom, schedule.rows, [&](const Number &row) {
    Number column = entry.variable("column", corner[0]);
    if (schedule.lanes > 1) {
      LaneRunner lanes(entry, elements, column);
      // At the bottom of a chunk, the last row is repeated.
      for (unsigned down = 0; down < schedule.rows; ++down)
        lanes.addRow(inRow(0, down == 0 ? row : entry.let("lower", least(row + down, bottom - 1))));
      entry.loopWhile(column + laneCount <= right, [&] {
        lanes.runVector(*entry.bodies.together);
        lanes.storeOutputs();
        entry.set(column, column + laneCount);
      });
    }
    entry.loop("down", schedule.rows == 1 ? 1 : least(schedule.rows, bottom - row),
               [&](const Number &down) {
                 entry.loop("x", column, right, 1,
                            [&](const Number &x) { elements.runAt(inRow(x, row + down)); });
               });
  });
  if (schedule.lanes > 1)
    entry.emit(statement(Stmt::Kind::FlushStores));
}

} // namespace brcc::lowering
