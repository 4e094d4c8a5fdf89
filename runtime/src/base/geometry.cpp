#include "base/geometry.h"

#include "base/error.h"

#include <algorithm>

namespace brook::detail {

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
