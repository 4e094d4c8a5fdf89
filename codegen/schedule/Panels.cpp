#include "codegen/schedule/Plan.h"
#include "support/Text.h"

#include <bit>

namespace brcc {

const char *labelOf(const Panels &) { return "panels"; }

std::string describe(const Panels &panels) {
  const auto &[axis, columns, rows, depth, strip, wideLoads, alternates] = panels;
  std::vector<std::string> wide;
  for (unsigned rest = wideLoads; rest != 0; rest &= rest - 1)
    wide.push_back(cat(std::countr_zero(rest) + 1));
  return cat("tiles of ", columns, " in x by ", rows, " in ", "xyzw"[axis], " share ",
             alternates ? "alternating " : "", "panels",
             depth > 1 ? cat(" of ", depth, " turns") : "",
             strip > 1 ? cat(", in strips of ", strip) : "",
             wide.empty() ? "" : cat(", with wide loads for gather ", join(wide, " and ")));
}

void setRange(Step &step, const Panels &panels, const Target &) {
  const geometry::Shape &extent = step.domain.extent;
  const size_t group = std::max(step.schedule.group, 1U);
  step.range = {{geometry::divideUp(extent[0], panels.columns) * group,
                 geometry::divideUp(extent[panels.axis], panels.rows),
                 extent[1] * extent[2] * extent[3] / extent[panels.axis]},
                {group, 1, 1}};
}

} // namespace brcc
