// A group first copies each patch around its tile into local memory, with every clamp applied. Its
// blocks then read their samples at fixed distances. Elements past the launch's edge run too, but
// touch no stream.
#include "codegen/lower/Neighbourhoods.h"
#include "codegen/lower/Tasks.h"
#include "codegen/passes/Passes.h"
#include "ir/Walk.h"

namespace brcc::lowering {
namespace {

using namespace ir;
using What = WorkItemQuery::What;

Straight straightened(Entry &entry, const Neighbourhood &way) {
  try {
    return straighten(entry.arena, *entry.kernel.function, way.bounds, way.unrolled);
  } catch (const Crooked &crooked) {
    throw LoweringFailure(crooked.reason);
  }
}

} // namespace

NeighbourhoodTile::NeighbourhoodTile(Entry &entry, const Neighbourhood &way)
    : entry(entry), way(way), elements(entry), straight(straightened(entry, way)),
      patches(straight.patches.all), block(elementsOf(way.block, entry.schedule.lanes)) {
  geometry::Size3 size = way.tile(entry.schedule.lanes);
  for (const Patch &patch : patches)
    layouts.emplace_back(patch, size, way.block[0], entry.schedule.lanes);

  // A range is split by offsets in y and z, which the numbers of groups do not include.
  auto tileNumber = [&](unsigned axis) {
    return entry.itemNumber(axis) / (entry.schedule.lanes > 1 ? 1 : way.blocks[axis]);
  };
  Number depth = entry.argument("extent_z", [](const Step &step) { return step.domain.extent[2]; });
  Number layers = entry.let("layers", (depth + (size[2] - 1)) / size[2]);
  Number layer = entry.let("layer", tileNumber(2));
  Number volume = entry.let("volume", choose(layer < layers, 0, layer / layers));
  Position first{workItem(What::Group, 0) * size[0], tileNumber(1) * size[1],
                 (layer - volume * layers) * size[2], volume};
  Triple extent{elements.width(), elements.height(), depth};
  for (unsigned axis = 0; axis < 4; ++axis)
    corner[axis] = entry.let("corner", elements.origin(axis) + first[axis]);
  for (unsigned axis = 0; axis < 3; ++axis)
    room[axis] = entry.let("room", extent[axis] - first[axis]);

  for (unsigned i = 0; i < entry.parameters.size(); ++i) {
    const Variable *each = entry.parameters[i];
    if (each->isIndexed())
      uniforms[each] = entry.uniformArgument(i);
    else if (each->role == Role::Constant)
      uniforms[each] = entry.variable(each->name, entry.uniformArgument(i));
  }
  uniforms[straight.formulas.position[3]] = corner[3].as(Scalar::Int);
}

Position NeighbourhoodTile::positionAt(const Triple &within) const {
  return {corner[0] + within[0], corner[1] + within[1], corner[2] + within[2], corner[3]};
}

Number NeighbourhoodTile::holds(const Triple &within) const {
  return within[0] < room[0] && within[1] < room[1] && within[2] < room[2];
}

Number NeighbourhoodTile::keepsWidth(unsigned stream) {
  return entry.schedule.dense || entry.parameters[stream]->isOutput()
             ? truth(true)
             : equal(entry.extentOf(stream, 0), elements.shape(0));
}

std::vector<Expr> NeighbourhoodTile::indicesAt(const Patch &patch, const Triple &within) {
  Substitution values = uniforms;
  for (unsigned axis = 0; axis < 3; ++axis)
    values[straight.formulas.position[axis]] =
        ((patch.follows[axis] ? corner[axis] : 0) + within[axis] + patch.low[axis]).as(Scalar::Int);
  std::vector<Expr> indices;
  indices.reserve(patch.indices.size());
  for (const Expr &index : patch.indices)
    indices.push_back(substituted(index, values));
  return indices;
}

const Variable &NeighbourhoodTile::windowOf(const Patch &patch) {
  return *uniforms.at(patch.gather).variable;
}

Number NeighbourhoodTile::slotAt(const PatchLayout &layout, const Triple &within) {
  return within[2] * layout.planeStride + within[1] * layout.rowStride +
         within[0] % layout.parts * layout.partStride + within[0] / layout.parts;
}

Expr NeighbourhoodTile::stageSingly(unsigned number, const Number &member, unsigned members) {
  const Patch &patch = patches[number];
  const PatchLayout &layout = layouts[number];
  auto [width, height, depth] = layout.extent;
  Expr array =
      entry.unset(patch.gather->name + "_patch", patch.gather->type, layout.count(), Space::Group);
  entry.loop("i", member, width * height * depth, members, [&](const Number &i) {
    Triple within{i % width, i / width % height, i / (width * height)};
    entry.set(element(array, slotAt(layout, within)),
              access(windowOf(patch), indicesAt(patch, within)));
  });
  return array;
}

Number NeighbourhoodTile::slotOf(const Sample &sample) const {
  const PatchLayout &layout = layouts[sample.patch];
  Triple within{0, 0, 0};
  Number inWholeParts = 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    within[axis] = sample.offsets[axis].constant - patches[sample.patch].low[axis];
    for (const auto &[counter, factor] : sample.offsets[axis].terms) {
      Number count = Number(counter).as(Scalar::Index);
      // Such a term does not change the part.
      if (auto parts = static_cast<int32_t>(layout.parts); axis == 0 && factor % parts == 0)
        inWholeParts = inWholeParts + count * (factor / parts);
      else
        within[axis] = within[axis] + count * factor;
    }
  }
  return inWholeParts + slotAt(layout, within);
}

Function
NeighbourhoodTile::blockFunction(const std::function<Expr(unsigned, const Number &)> &read) {
  std::vector<const Variable *> starts;
  starts.reserve(patches.size());
  for (const Patch &patch : patches)
    starts.push_back(&entry.arena.add(Variable{.name = patch.gather->name + "_start",
                                               .type = Scalar::Index,
                                               .role = Role::Constant,
                                               .writable = false}));
  Function function = jamBlock(entry.arena, straight, block, [&](const Sample &sample) {
    bool isTable = patches[sample.patch].isTable();
    return read(sample.patch,
                (isTable ? 0 : Number(ir::read(*starts[sample.patch]))) + slotOf(sample));
  });
  function.name = entry.kernel.function->name + "_block";
  function.range = entry.kernel.function->range;
  function.parameters.insert(function.parameters.end(), starts.begin(), starts.end());
  removeIdleGuards(function);
  return function;
}

std::vector<Expr> NeighbourhoodTile::startsOf(const Triple &within) const {
  std::vector<Expr> starts;
  for (const Number &coordinate : positionAt(within))
    starts.push_back(coordinate.as(Scalar::Int));
  for (size_t i = 0; i < patches.size(); ++i) {
    auto along = [&](unsigned axis) { return patches[i].follows[axis] ? within[axis] : 0; };
    starts.push_back(along(0) / layouts[i].parts + slotAt(layouts[i], {0, along(1), along(2)}));
  }
  return starts;
}

const Function &NeighbourhoodTile::finish(Function function) {
  const Function &added = entry.arena.add(std::move(function));
  requireSound("jam a block", {&added});
  return added;
}

void mapWith(Entry &entry, const Neighbourhood &neighbourhood) {
  NeighbourhoodTile tile(entry, neighbourhood);
  entry.schedule.lanes > 1 ? runNeighbourhoodsInLanes(tile) : runNeighbourhoodsInGroup(tile);
}

} // namespace brcc::lowering
