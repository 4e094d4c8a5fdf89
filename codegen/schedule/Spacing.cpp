#include "codegen/schedule/Spacing.h"

#include <algorithm>

namespace brcc {

using namespace geometry;

bool Spacing::keepsRunsOf(Word count) const {
  return offset % count == 0 && std::ranges::all_of(gaps, [=](const Gap &gap) {
           return gap.run % count == 0 && gap.skip % count == 0;
         });
}

Spacing spacingOf(const View &view) {
  Spacing spacing{view.offset};
  Word run = view.extent[0], reach = run;
  for (unsigned axis = 1; axis < 4; ++axis) {
    Word extent = view.extent[axis], stride = view.stride[axis - 1];
    if (extent == 1)
      continue;
    if (stride != reach)
      spacing.gaps.push_back({run, stride - reach});
    run *= extent;
    reach = stride * extent;
  }
  return spacing;
}

} // namespace brcc
