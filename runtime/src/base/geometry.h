// Views of streams, and shapes in messages.
#pragma once

#include "support/Geometry.h"

#include <brook/abi.h>

#include <string>

namespace brook::detail {

using namespace brcc::geometry;

/// The position of an input that a position of the launch reads.
Word resized(Word position, Word inputExtent, Word launchExtent);
/// The dimensions up to the last whose extent is not 1; at least one.
unsigned leastRank(const Shape &shape);

/// "<4, 6>", as a program declares it.
std::string formatShape(const Shape &shape, unsigned rank = 0);
/// "[2][5]", as C would index it.
std::string formatPosition(const Shape &position, const Shape &shape);

} // namespace brook::detail
