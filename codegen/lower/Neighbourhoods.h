// What the two ways of running a tile of neighbourhoods share.
#pragma once

#include "codegen/lower/Elements.h"
#include "codegen/passes/JamBlock.h"
#include "codegen/passes/Rewrite.h"

namespace brcc::lowering {

using Triple = std::array<Number, 3>;

/// The tile of a group, with the patches that lie around it.
class NeighbourhoodTile {
public:
  NeighbourhoodTile(Entry &entry, const Neighbourhood &way);

  /// The position of an element that lies this far into the tile.
  Position positionAt(const Triple &within) const;
  /// Whether it lies inside the launch.
  Number holds(const Triple &within) const;
  /// Whether adjacent elements have adjacent places in a stream.
  Number keepsWidth(unsigned stream);

  /// The indices, in the gather `windowOf`, of the value that lies this far into a patch.
  std::vector<ir::Expr> indicesAt(const Patch &patch, const Triple &within);
  const ir::Variable &windowOf(const Patch &patch);
  /// Where that value is kept.
  static Number slotAt(const PatchLayout &layout, const Triple &within);
  /// Declares an array of the gather's type, and fills it with the help of the whole group.
  ir::Expr stageSingly(unsigned patch, const Number &member, unsigned members);

  /// The kernel for one block. After the parameters of jamBlock it takes what `startsOf` gives.
  /// `read` is given a patch and a slot.
  ir::Function blockFunction(const std::function<ir::Expr(unsigned, const Number &)> &read);
  /// The coordinates and the slots of the block that starts this far into the tile.
  std::vector<ir::Expr> startsOf(const Triple &within) const;
  /// Adds a function that `blockFunction` began.
  const ir::Function &finish(ir::Function function);

  Entry &entry;
  const Neighbourhood &way;
  Elements elements;
  const Straight straight;
  const std::vector<Patch> &patches;
  std::vector<PatchLayout> layouts;
  const std::vector<geometry::Size3> block;
  /// How many elements the launch has from the tile's first on, in x, y and z.
  Triple room{0, 0, 0};

private:
  Number slotOf(const Sample &sample) const;

  Position corner{0, 0, 0, 0};
  Substitution uniforms;
};

void runNeighbourhoodsInGroup(NeighbourhoodTile &tile);
void runNeighbourhoodsInLanes(NeighbourhoodTile &tile);

} // namespace brcc::lowering
