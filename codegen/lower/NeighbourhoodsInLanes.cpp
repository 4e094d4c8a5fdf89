// One work-item runs all the blocks of the tile, each of whose elements is a vector. A patch has an
// array for each scalar of its gather, so that every sample is one load of adjacent values.
#include "codegen/lower/LaneRunner.h"
#include "codegen/lower/Neighbourhoods.h"
#include "codegen/passes/Passes.h"
#include "codegen/passes/lanes/Lanes.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc::lowering {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

Expr loadLanes(const Variable &from, Type type, const Number &element, uint64_t offset = 0) {
  Expr load = node(Op::LoadLanes, std::move(type), {element, Number(offset)});
  load.variable = &from;
  return load;
}

/// One scalar of the elements of a patch.
struct Member {
  unsigned patch;
  ScalarAt where;
  /// In the entry point, and as a parameter of the body.
  Expr array;
  Variable *passed;
};

class BlockRunner {
public:
  explicit BlockRunner(NeighbourhoodTile &tile) : tile(tile), entry(tile.entry), way(tile.way) {}

  void run() {
    entry.requireGroup({1, 1, 1});
    const Function &body = blockInLanes();
    geometry::Size3 size = way.tile(laneCount), step = way.block;
    step[0] *= laneCount;
    for (unsigned axis = 0; axis < 3; ++axis)
      used[axis] = way.blocks[axis] == 1
                       ? size[axis]
                       : entry.let("used", least((tile.room[axis] + (step[axis] - 1)) / step[axis] *
                                                     step[axis],
                                                 size[axis]));
    for (unsigned patch = 0; patch < tile.patches.size(); ++patch)
      stage(patch);
    entry.loop("plane", 0, used[2], step[2], [&](const Number &plane) {
      entry.loop("row", 0, used[1], step[1], [&](const Number &row) {
        std::vector<Stmt> hints = hintsForNextTile(row, plane);
        entry.loop("column", 0, used[0], step[0], [&](const Number &column) {
          for (Stmt hint : hints) {
            hint.operands[1] = (column + size[0]) * hint.operands[0].type.size() + hint.operands[1];
            entry.emit(std::move(hint));
          }
          runBlock(body, {column, row, plane});
        });
      });
    });
    entry.emit(statement(Kind::FlushStores));
  }

private:
  Member &memberFor(unsigned patch, ScalarAt where) {
    for (Member &member : members)
      if (member.patch == patch && member.where == where)
        return member;
    const Patch &whole = tile.patches[patch];
    std::string name = whole.gather->name + "_patch";
    Expr array = entry.unset(name, where.scalar, tile.layouts[patch].count(), Space::Group);
    // While the body is widened, a constant is the same in all lanes, and any other array differs.
    return members.emplace_back(
        patch, where, array,
        &entry.arena.add(Variable{.name = name,
                                  .type = array.type,
                                  .role = whole.follows[0] ? Role::Array : Role::Constant,
                                  .space = Space::Group,
                                  .writable = false}));
  }

  /// Each patch stands in as a gather, which flattening splits into the scalars that are read.
  Function flatBlock() {
    std::vector<const Variable *> standIns;
    standIns.reserve(tile.patches.size());
    for (const Patch &patch : tile.patches)
      standIns.push_back(&entry.arena.add(Variable{
          .type = patch.gather->type, .role = Role::Gather, .writable = false, .rank = 1}));
    Function jammed = tile.blockFunction(
        [&](unsigned patch, const Number &slot) { return access(*standIns[patch], {slot}); });
    jammed.parameters.insert(jammed.parameters.end(), standIns.begin(), standIns.end());
    std::optional<Function> flat = lanes::flatten(entry.arena, tile.finish(std::move(jammed)));
    if (!flat)
      throw LoweringFailure("a block is too large for lanes");
    flat->parameters.resize(flat->parameters.size() - standIns.size());
    forEachExpr(flat->body, [&](Expr &expr) {
      auto standIn = std::ranges::find(standIns, expr.variable);
      if (standIn == standIns.end())
        return;
      ScalarAt where{expr.type.scalar, static_cast<uint64_t>(expr.operands[1].integer)};
      expr = element(read(*memberFor(standIn - standIns.begin(), where).passed), expr.operands[0]);
    });
    for (const Member &member : members)
      flat->parameters.push_back(member.passed);
    return std::move(*flat);
  }

  const Function &blockInLanes() {
    Function flat = flatBlock();
    Function wide = lanes::widen(entry.arena, flat, Variances(flat, Across::Lanes));
    std::unordered_map<const Variable *, const Variable *> unwidened;
    for (size_t i = 0; i < members.size(); ++i) {
      const Variable *&parameter = wide.parameters[wide.parameters.size() - members.size() + i];
      if (parameter != members[i].passed)
        unwidened[parameter] = members[i].passed;
      members[i].passed->role = Role::Array;
      parameter = members[i].passed;
    }
    forEachExpr(wide.body, [&](Expr &expr) {
      if (expr.op == Op::Element && unwidened.contains(expr.operands[0].variable))
        expr = loadLanes(*unwidened.at(expr.operands[0].variable), expr.type, expr.operands[1]);
    });
    wide.outlinesGathers = tile.straight.otherReads * static_cast<double>(tile.block.size()) > 16;
    return tile.finish(std::move(wide));
  }

  static Number offsetOf(const Variable &window, const std::vector<Expr> &indices,
                         const Number &column) {
    Number offset = 0;
    for (unsigned axis = 1; axis < window.rank; ++axis) {
      Expr stride = extent(window, axis);
      stride.op = Op::Stride;
      offset = offset + Number(indices[window.rank - 1 - axis]) * stride;
    }
    return offset + column;
  }

  /// Copies one value, or a vector of adjacent ones.
  void copy(unsigned patch, const Number &offset, const Triple &within, unsigned width) {
    Number from = entry.let("from", offset);
    for (const Member &member : members) {
      if (member.patch != patch)
        continue;
      Expr place = element(member.array, NeighbourhoodTile::slotAt(tile.layouts[patch], within));
      Expr value = loadLanes(tile.windowOf(tile.patches[patch]), Type(member.where.scalar, width),
                             from, member.where.offset);
      width == 1 ? entry.set(place, value)
                 : entry.emit(statement(Kind::StoreLanes, {place, value}));
    }
  }

  /// How the lanes of a vector lie in a patch's gather.
  enum class Course : uint8_t {
    Adjacent,      ///< unless they are clamped
    SameInAllRows, ///< in one row, at columns that follow from x alone
    Any,
  };

  Course courseOf(const Patch &patch) const {
    const auto &position = tile.straight.formulas.position;
    const Expr &column = patch.indices.back();
    if (std::any_of(patch.indices.begin(), patch.indices.end() - 1,
                    [&](const Expr &index) { return mentions(index, position[0]); }))
      return Course::Any;
    if (column.op == Op::Clamp && isScalarWord(column.operands[0].type)) {
      Sum rest(column.operands[0]);
      rest.add(Sum(read(*position[0])), -1);
      if (!mentions(rest.toInt(), position[0]))
        return Course::Adjacent;
    }
    return mentions(column, position[1]) || mentions(column, position[2]) ? Course::Any
                                                                          : Course::SameInAllRows;
  }

  /// For each column of the patch, that of the gather; and for each vector, whether those are
  /// adjacent.
  std::pair<Expr, Expr> findColumns(unsigned patch, const Number &width) {
    uint64_t count = tile.layouts[patch].rowStride;
    Expr columns = entry.unset("columns", Scalar::Index, count);
    Expr adjacent = entry.unset("adjacent", Scalar::Bool, count / laneCount);
    entry.loop("left", 0, width, laneCount, [&](const Number &left) {
      Expr flag = element(adjacent, left / laneCount);
      entry.set(flag, truth(true));
      entry.loop("lane", laneCount, [&](const Number &lane) {
        Expr own = element(columns, left + lane);
        entry.set(own, tile.indicesAt(tile.patches[patch], {left + lane, 0, 0}).back());
        entry.set(flag, Number(flag) && equal(Number(own) - lane, element(columns, left)));
      });
    });
    return {columns, adjacent};
  }

  void stage(unsigned number) {
    const Patch &patch = tile.patches[number];
    const Variable &window = tile.windowOf(patch);
    Triple count{0, 0, 0};
    for (unsigned axis = 0; axis < 3; ++axis)
      count[axis] = (patch.follows[axis] ? used[axis] : 1) + patch.spanAlong(axis);
    Course course = patch.follows[0] ? courseOf(patch) : Course::Any;
    Expr columns, adjacent;
    if (course == Course::SameInAllRows)
      std::tie(columns, adjacent) = findColumns(number, count[0]);

    auto stageRow = [&](const Number &row, const Number &plane) {
      auto indicesAt = [&](const Number &x) { return tile.indicesAt(patch, {x, row, plane}); };
      if (course == Course::Any)
        return entry.loop("x", count[0], [&](const Number &x) {
          std::vector<Expr> indices = indicesAt(x);
          copy(number, offsetOf(window, indices, indices.back()), {x, row, plane}, 1);
        });
      Number start = entry.let("row_start", offsetOf(window, indicesAt(0), 0));
      auto columnAt = [&](const Number &x) {
        return course == Course::Adjacent ? indicesAt(x).back() : element(columns, x);
      };
      entry.loop("left", 0, count[0], laneCount, [&](const Number &left) {
        Number column = entry.let("column", columnAt(left));
        entry.when(
            course == Course::Adjacent
                ? equal(Number(columnAt(left + (laneCount - 1))) - column, laneCount - 1)
                : Number(element(adjacent, left / laneCount)),
            [&] { copy(number, start + column, {left, row, plane}, laneCount); },
            [&] {
              entry.loop("x", left, least(left + laneCount, count[0]), 1, [&](const Number &x) {
                copy(number, start + columnAt(x), {x, row, plane}, 1);
              });
            });
      });
    };
    entry.loop("plane", count[2], [&](const Number &plane) {
      entry.loop("row", count[1], [&](const Number &row) { stageRow(row, plane); });
    });
  }

  /// A thread usually takes the tile to the right next, which can arrive while this one runs. These
  /// are for the first block of a row of this tile.
  std::vector<Stmt> hintsForNextTile(const Number &row, const Number &plane) {
    std::vector<Stmt> hints;
    for (const Patch &patch : tile.patches) {
      if (!patch.follows[0] || courseOf(patch) == Course::Any)
        continue;
      for (auto [x, y, z] : tile.block) {
        std::vector<Expr> indices =
            tile.indicesAt(patch, {x + patch.spanAlong(0), row + y + patch.spanAlong(1),
                                   plane + z + patch.spanAlong(2)});
        for (Expr &index : indices)
          index = entry.let("ahead", index);
        for (uint64_t byte = 0; byte < laneCount * patch.gather->type.size();
             byte += cacheLineBytes)
          hints.push_back(
              statement(Kind::Prefetch, {access(tile.windowOf(patch), indices), Number(byte)}));
      }
    }
    return hints;
  }

  /// Moves one vector between a stream and its arrays, lane by lane if it is cut short or resized.
  void moveVector(unsigned stream, const Triple &at, const std::vector<Expr> &arrays,
                  const Number &slot, bool loads) {
    auto placeOf = [&](const Number &lane) {
      return tile.elements.locate(tile.positionAt({at[0] + lane, at[1], at[2]})).places[stream];
    };
    auto moveWhole = [&] {
      Number offset = entry.let("start", placeOf(0).operands[0]);
      if (loads)
        return putLanes(arrays, slot, entry.lanesAt(stream, offset));
      // Stores that bypass the cache are slow if they alternate between rows.
      bool mayBypass = entry.parameters[stream]->overwritten && way.block[1] * way.block[2] == 1;
      entry.storeLanes(stream, offset, takeLanes(arrays, slot),
                       mayBypass ? entry.mayBypassCache(stream, offset - at[0]) : truth(false));
    };
    auto moveSingly = [&] {
      entry.loop("lane", least(tile.room[0] - at[0], laneCount), [&](const Number &lane) {
        std::vector<Expr> scalars = scalarsIn(placeOf(lane));
        for (size_t i = 0; i < arrays.size(); ++i)
          loads ? entry.set(element(arrays[i], slot + lane), scalars[i])
                : entry.set(scalars[i], element(arrays[i], slot + lane));
      });
    };
    entry.when(at[0] + laneCount <= tile.room[0] && tile.keepsWidth(stream), moveWhole, moveSingly);
  }

  void moveBlock(unsigned stream, const Triple &first, const std::vector<Expr> &arrays,
                 bool loads) {
    auto [across, down, deep] = way.block;
    entry.loop("vector", tile.block.size(), [&](const Number &i) {
      Triple at{first[0] + i % across * laneCount, first[1] + i / across % down,
                first[2] + (deep == 1 ? 0 : i / (across * down))};
      entry.when(tile.holds(at), [&] { moveVector(stream, at, arrays, i * laneCount, loads); });
    });
  }

  void putLanes(const std::vector<Expr> &arrays, const Number &slot,
                const std::vector<Expr> &values) {
    for (size_t i = 0; i < arrays.size(); ++i)
      entry.emit(statement(Kind::StoreLanes, {element(arrays[i], slot), values[i]}));
  }

  std::vector<Expr> takeLanes(const std::vector<Expr> &arrays, const Number &slot) {
    std::vector<Expr> values;
    values.reserve(arrays.size());
    for (const Expr &array : arrays)
      values.push_back(entry.variable(
          "lanes", loadLanes(*array.variable, Type(array.type.scalar, laneCount), slot)));
    return values;
  }

  // Results go to arrays first. If each had only a store behind a test, a driver would move all its
  // work there, away from the loads that it shares.
  void runBlock(const Function &body, const Triple &first) {
    std::vector<Expr> arguments;
    std::vector<std::function<void()>> keeps, stores;
    for (const Variable *each : tile.straight.parameters) {
      unsigned number = entry.kernel.function->numberOf(each);
      if (isSameForAllElements(*each)) {
        arguments.push_back(entry.uniformArgument(number));
        continue;
      }
      std::vector<Expr> arrays, zeros;
      for (ScalarAt member : scalarsOf(each->type)) {
        arrays.push_back(
            entry.unset(each->name + "_block", member.scalar, tile.block.size() * laneCount));
        zeros.push_back(zero(Type(member.scalar, laneCount)));
      }
      for (size_t i = 0; i < tile.block.size(); ++i)
        putLanes(arrays, i * laneCount, zeros);
      if (!each->overwritten)
        moveBlock(number, first, arrays, true);
      for (size_t i = 0; i < tile.block.size(); ++i) {
        std::vector<Expr> values = takeLanes(arrays, i * laneCount);
        std::ranges::copy(values, std::back_inserter(arguments));
        if (each->isOutput())
          keeps.emplace_back([=, this] { putLanes(arrays, i * laneCount, values); });
      }
      if (each->isOutput())
        stores.emplace_back([=, this] { moveBlock(number, first, arrays, false); });
    }
    std::vector<Expr> starts = tile.startsOf(first);
    starts[0] = countingLanes(starts[0]);
    std::ranges::copy(starts, std::back_inserter(arguments));
    for (const Member &member : members)
      arguments.push_back(member.array);
    entry.call(body, std::move(arguments));
    for (const auto *steps : {&keeps, &stores})
      for (const auto &step : *steps)
        step();
  }

  NeighbourhoodTile &tile;
  Entry &entry;
  const Neighbourhood &way;
  std::deque<Member> members;
  /// The elements of the tile's blocks that reach into the launch.
  Triple used{0, 0, 0};
};

} // namespace

void runNeighbourhoodsInLanes(NeighbourhoodTile &tile) { BlockRunner(tile).run(); }

} // namespace brcc::lowering
