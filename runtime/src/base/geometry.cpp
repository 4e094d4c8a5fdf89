#include "base/geometry.h"

#include "base/error.h"

#include <algorithm>

namespace brook::detail {

bool overlap(const View &a, const View &b, const Shape &shape) {
  if (countOf(a) == 0 || countOf(b) == 0)
    return false;
  const Shape startA = positionOf(a.offset, shape);
  const Shape startB = positionOf(b.offset, shape);
  for (unsigned axis = 0; axis < 4; ++axis)
    if (startA[axis] >= startB[axis] + b.extent[axis] ||
        startB[axis] >= startA[axis] + a.extent[axis])
      return false;
  return true;
}

Word resized(Word position, Word inputExtent, Word launchExtent) {
  if (inputExtent == launchExtent)
    return position;
  return static_cast<Word>(static_cast<unsigned __int128>(position) * inputExtent / launchExtent);
}

unsigned leastRank(const Shape &shape) {
  unsigned rank = 4;
  while (rank > 1 && shape[rank - 1] == 1)
    --rank;
  return rank;
}

std::string formatShape(const Shape &shape, unsigned rank) {
  std::string result = "<";
  for (unsigned axis = std::max(rank, leastRank(shape)); axis-- > 0;)
    result += text(shape[axis], axis == 0 ? ">" : ", ");
  return result;
}

std::string formatPosition(const Shape &position, const Shape &shape) {
  std::string result;
  for (unsigned axis = leastRank(shape); axis-- > 0;)
    result += text('[', position[axis], ']');
  return result;
}

} // namespace brook::detail
