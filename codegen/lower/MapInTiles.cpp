#include "codegen/lower/Elements.h"
#include "codegen/lower/Tasks.h"

namespace brcc::lowering {
namespace {

using namespace ir;
using What = WorkItemQuery::What;

/// The kernel's own groups divide the launch, so no work-item lies outside it.
void mapInDeclaredGroups(Entry &entry) {
  Elements elements(entry);
  entry.requireGroup(entry.kernel.groupSize);
  elements.startGroup();
  Number item = entry.let("item", entry.itemNumber(0));
  if (!entry.kernel.hasLinearGroups())
    return elements.runAt(elements.positionAt(item, entry.itemNumber(1), entry.itemNumber(2)));
  Number line = entry.let("line", item / elements.width());
  elements.runAt(elements.positionAt(item - line * elements.width(), line % elements.height(),
                                     entry.let("plane", line / elements.height())));
}

class Tile {
public:
  explicit Tile(Entry &entry)
      : entry(entry), schedule(entry.schedule), elements(entry),
        step(schedule.columns == 1 ? 0 : workItem(What::GroupSize, 0) * schedule.vector),
        left(entry.let("column", firstVector() * schedule.vector)),
        top(entry.let("row", elements.itemNumber(1) * schedule.rows)),
        plane(entry.let("plane", elements.itemNumber(2))) {}

  void run() {
    entry.when(left >= elements.width() || top >= elements.height() || plane >= elements.planes(),
               [&] { entry.leaveFunction(); });
    if (schedule.vector * schedule.columns * schedule.rows == 1)
      return runOne(left, top);
    Number right = left + step * (schedule.columns - 1) + schedule.vector;
    entry.when(
        right <= elements.width() && top + schedule.rows <= elements.height(), [&] { runWhole(); },
        [&] { runAtEdge(); });
  }

private:
  Number firstVector() const {
    if (schedule.columns == 1)
      return entry.itemNumber(0);
    return workItem(What::Group, 0) * workItem(What::GroupSize, 0) * schedule.columns +
           workItem(What::InGroup, 0);
  }

  Element locate(const Number &column, const Number &row) {
    return elements.locate(elements.positionAt(column, row, plane));
  }

  void runOne(const Number &column, const Number &row) {
    elements.runAt(elements.positionAt(column, row, plane));
  }

  void runJammed(const Number &column) {
    std::vector<Element> rows;
    rows.reserve(schedule.rows);
    for (unsigned row = 0; row < schedule.rows; ++row)
      rows.push_back(locate(column, top + row));
    elements.run(*entry.bodies.together, rows);
  }

  void runWhole() {
    entry.unrolled("across", schedule.columns, [&](const Number &across) {
      Number column = left + across * step;
      if (schedule.jammed)
        return runJammed(column);
      entry.unrolled("down", schedule.rows, [&](const Number &down) {
        schedule.vector > 1 ? elements.runAdjacent(*entry.bodies.element,
                                                   locate(column, top + down), schedule.vector)
                            : runOne(column, top + down);
      });
    });
  }

  void runAtEdge() {
    unsigned vector = schedule.vector;
    entry.loop("down", schedule.rows, [&](const Number &down) {
      entry.loop("across", schedule.columns * vector, [&](const Number &across) {
        Number column = left + across / vector * step + across % vector;
        entry.when(column < elements.width() && top + down < elements.height(),
                   [&] { runOne(column, top + down); });
      });
    });
  }

  Entry &entry;
  const Schedule &schedule;
  Elements elements;
  /// From one of the work-item's vectors to the next.
  Number step;
  Number left, top, plane;
};

} // namespace

void mapInTiles(Entry &entry) {
  if (entry.kernel.hasGroups())
    mapInDeclaredGroups(entry);
  else
    Tile(entry).run();
  entry.watchForCutLoops();
}

} // namespace brcc::lowering
