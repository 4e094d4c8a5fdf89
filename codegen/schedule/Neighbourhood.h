// A group loads the part of a gather that lies around its elements once.
#pragma once

#include "support/Geometry.h"

#include <compare>
#include <cstdint>
#include <map>
#include <string>

namespace brcc {

struct Step;
struct Target;

/// A group takes a tile, which is made of blocks. Each work-item takes one block, unless the
/// schedule has lanes: then a single one takes them all.
struct Neighbourhood {
  /// In x, y and z, the elements that run together. In lanes, x counts vectors.
  geometry::Size3 block{1, 1, 1};
  /// The blocks of a tile.
  geometry::Size3 blocks{1, 1, 1};
  /// A loop is unrolled until it has about this many operations for one element.
  unsigned unrolled = 0;
  /// By parameter, the constants whose values are compiled in.
  std::map<unsigned, int64_t> bounds;

  /// The elements of a tile.
  geometry::Size3 tile(unsigned lanes) const {
    return {block[0] * blocks[0] * lanes, block[1] * blocks[1], block[2] * blocks[2]};
  }
  geometry::Size3 group(unsigned lanes) const {
    return lanes > 1 ? geometry::Size3{1, 1, 1} : blocks;
  }
  auto operator<=>(const Neighbourhood &) const = default;
};

const char *labelOf(const Neighbourhood &neighbourhood);
/// One line for people, which differs if any field does.
std::string describe(const Neighbourhood &neighbourhood);
void setRange(Step &step, const Neighbourhood &neighbourhood, const Target &target);

} // namespace brcc
