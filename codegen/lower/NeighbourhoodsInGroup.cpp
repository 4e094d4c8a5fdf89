// Each work-item runs one block of the tile.
#include "codegen/lower/Neighbourhoods.h"
#include "codegen/passes/Passes.h"

#include <algorithm>

namespace brcc::lowering {
namespace {

using namespace ir;
using geometry::divideUp;
using What = WorkItemQuery::What;

/// What a work-item loads before it stores any of it.
constexpr uint64_t mostLoadsUnderWay = 32, mostBytesUnderWay = 192;

class GroupRunner {
public:
  explicit GroupRunner(NeighbourhoodTile &tile)
      : tile(tile), entry(tile.entry), group(tile.way.blocks), columns(tile.way.block[0]),
        values(entry.parameters.size()) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      member[axis] = group[axis] == 1 ? 0 : entry.let("member", workItem(What::InGroup, axis));
      first[axis] = entry.let("first", member[axis] * tile.way.block[axis]);
    }
  }

  void run() {
    entry.requireGroup({static_cast<unsigned>(group[0]), static_cast<unsigned>(group[1]),
                        static_cast<unsigned>(group[2])});
    std::vector<Expr> arrays;
    arrays.reserve(tile.patches.size());
    for (unsigned i = 0; i < tile.patches.size(); ++i)
      arrays.push_back(
          tile.patches[i].follows[0]
              ? stageByRows(tile.patches[i], tile.layouts[i])
              : tile.stageSingly(i, line() * group[0] + member[0], group[0] * group[1] * group[2]));
    entry.localBarrier();
    entry.when(tile.holds(first), [&] { runBlock(arrays); });
  }

private:
  Number line() const { return member[2] * group[1] + member[1]; }

  Expr stageByRows(const Patch &patch, const PatchLayout &layout) {
    Expr array = entry.unset(patch.gather->name + "_patch", patch.gather->type, layout.count(),
                             Space::Group);
    uint64_t lines = layout.extent[1] * layout.extent[2], linesAtOnce = group[1] * group[2];
    uint64_t loads = std::min(mostLoadsUnderWay, mostBytesUnderWay / patch.gather->type.size());
    uint64_t steps = std::max<uint64_t>(loads / divideUp(layout.extent[0], group[0]), 1);
    uint64_t batch = steps * linesAtOnce, whole = lines / batch;
    if (whole > 0)
      entry.loop("batch", whole, [&](const Number &number) {
        stageLines(patch, layout, array, number * batch, batch);
      });
    stageLines(patch, layout, array, whole * batch, lines % batch);
    return array;
  }

  // No load is behind a branch, so all are under way together.
  void stageLines(const Patch &patch, const PatchLayout &layout, const Expr &array,
                  const Number &top, uint64_t lines) {
    struct Step {
      Number at, isInside;
    };
    auto stepsOver = [&](uint64_t count, uint64_t stride, const Number &own) {
      std::vector<Step> steps;
      for (uint64_t start = 0; start < count; start += stride)
        steps.push_back(start + stride <= count
                            ? Step{own + start, truth(true)}
                            : Step{least(own + start, count - 1), own < count - start});
      return steps;
    };
    Block stores;
    for (const Step &down : stepsOver(lines, group[1] * group[2], line())) {
      Number number = entry.let("line", top + down.at);
      Number plane = layout.extent[2] == 1 ? 0 : entry.let("plane", number / layout.extent[1]);
      for (const Step &across : stepsOver(layout.extent[0], group[0], member[0])) {
        Triple within{across.at, number - plane * layout.extent[1], plane};
        Expr loaded =
            entry.variable("loaded", access(tile.windowOf(patch), tile.indicesAt(patch, within)));
        Stmt store = assign(element(array, NeighbourhoodTile::slotAt(layout, within)), loaded);
        Number isInside = down.isInside && across.isInside;
        stores.push_back(isInside.is(1) ? store : branch(isInside, {store}));
      }
    }
    for (Stmt &store : stores)
      entry.emit(std::move(store));
  }

  Triple placeInTile(size_t number) const {
    const geometry::Size3 &own = tile.block[number];
    return {first[0] + own[0], first[1] + own[1], first[2] + own[2]};
  }

  Expr placeOf(unsigned stream, size_t number) {
    return tile.elements.locate(tile.positionAt(placeInTile(number))).places[stream];
  }

  void moveRun(unsigned stream, const Number &offset, const Expr *own, bool loads) {
    const Variable &each = *entry.parameters[stream];
    Expr run = loads ? entry.loadRun(stream, offset, columns)
                     : entry.unset(each.name + "_run", each.type, columns);
    for (size_t i = 0; i < columns; ++i)
      loads ? entry.set(own[i], element(run, Number(i)))
            : entry.set(element(run, Number(i)), own[i]);
    if (!loads)
      entry.storeRun(stream, offset, run);
  }

  // One test covers all rows. If each row had its own, a driver would move the row's work behind
  // it, away from the loads that it shares.
  void moveBlock(unsigned stream, bool loads) {
    const std::vector<Expr> &own = values[stream];
    auto moveSingly = [&] {
      for (size_t i = 0; i < own.size(); ++i)
        entry.when(tile.holds(placeInTile(i)), [&] {
          loads ? entry.set(own[i], placeOf(stream, i)) : entry.set(placeOf(stream, i), own[i]);
        });
    };
    Number isWhole =
        entry.variable("whole", tile.holds(placeInTile(own.size() - 1)) && tile.keepsWidth(stream));
    std::vector<Number> offsets;
    for (size_t i = 0; i < own.size(); i += columns)
      offsets.emplace_back(entry.variable("start", Number(0)));
    entry.when(isWhole, [&] {
      for (size_t row = 0; row < offsets.size(); ++row) {
        entry.set(offsets[row], placeOf(stream, row * columns).operands[0]);
        entry.set(isWhole, isWhole && equal(offsets[row] % columns, 0));
      }
    });
    auto moveRuns = [&] {
      for (size_t row = 0; row < offsets.size(); ++row)
        moveRun(stream, offsets[row], &own[row * columns], loads);
    };
    entry.when(isWhole, moveRuns, moveSingly);
  }

  void runBlock(const std::vector<Expr> &arrays) {
    std::vector<const Variable *> passed;
    passed.reserve(arrays.size());
    for (const Expr &array : arrays)
      passed.push_back(&entry.arena.add(Variable{.name = array.variable->name,
                                                 .type = array.type,
                                                 .role = Role::Array,
                                                 .space = Space::Group,
                                                 .writable = false}));
    Function body = tile.blockFunction(
        [&](unsigned patch, const Number &slot) { return element(read(*passed[patch]), slot); });
    body.parameters.insert(body.parameters.end(), passed.begin(), passed.end());

    std::vector<Expr> arguments;
    for (const Variable *each : tile.straight.parameters) {
      unsigned number = entry.kernel.function->numberOf(each);
      if (isSameForAllElements(*each)) {
        arguments.push_back(entry.uniformArgument(number));
        continue;
      }
      for (size_t i = 0; i < tile.block.size(); ++i)
        values[number].push_back(
            arguments.emplace_back(entry.variable(each->name + "_value", zero(each->type))));
      if (!each->overwritten)
        moveBlock(number, true);
    }
    std::ranges::copy(tile.startsOf(first), std::back_inserter(arguments));
    std::ranges::copy(arrays, std::back_inserter(arguments));
    entry.call(tile.finish(std::move(body)), std::move(arguments));
    for (unsigned stream : tile.elements.streams())
      if (entry.parameters[stream]->isOutput())
        moveBlock(stream, false);
  }

  NeighbourhoodTile &tile;
  Entry &entry;
  const geometry::Size3 &group;
  const size_t columns;
  /// The work-item's place in its group, and that of its block in the tile.
  Triple member{0, 0, 0}, first{0, 0, 0};
  /// By parameter, a variable for each element of the block.
  std::vector<std::vector<Expr>> values;
};

} // namespace

void runNeighbourhoodsInGroup(NeighbourhoodTile &tile) { GroupRunner(tile).run(); }

} // namespace brcc::lowering
