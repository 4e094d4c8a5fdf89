#include "codegen/schedule/Trees.h"

namespace brcc {

using namespace geometry;

std::vector<AxisFold> axisFolds(const Shape &shape, const Shape &blocks) {
  std::vector<AxisFold> folds;
  Word remaining = countOf(shape), inner = 1;
  for (unsigned axis = 0; axis < 4; ++axis) {
    Word length = shape[axis] / blocks[axis];
    remaining /= length;
    if (!folds.empty() && folds.back().inner == inner)
      folds.back() = {remaining / inner, folds.back().length * length, inner};
    else if (length > 1)
      folds.push_back({remaining / inner, length, inner});
    inner *= blocks[axis];
  }
  if (folds.empty())
    folds.push_back({remaining, 1, 1});
  return folds;
}

} // namespace brcc
