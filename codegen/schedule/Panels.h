// A tile of elements takes the turns of its loops together. What they gather for some turns is
// first copied into panels, in the order of memory, and then read by all that need it.
#pragma once

#include <compare>
#include <string>

namespace brcc {

struct Step;
struct Target;

/// With a `group` in the schedule, that group fetches the panels into local memory. Each of its
/// first members then holds `rows` rows of `columns` elements, in runs of `vector`.
/// With lanes, one work-item packs the panels, and takes `rows` rows of `columns` vectors at a
/// time.
struct Panels {
  /// The tile's columns lie along x, and its rows along this axis.
  unsigned axis = 1;
  unsigned columns = 1, rows = 1;
  /// The turns in a panel.
  unsigned depth = 1;
  /// In a group, this many adjacent members lie side by side; the next lie below them.
  unsigned strip = 1;
  /// In a group, a bit for each operand of each loop that is fetched in wide loads.
  unsigned wideLoads = 0;
  /// A group has two sets of panels, and so needs one barrier for each and not two.
  bool alternates = false;

  auto operator<=>(const Panels &) const = default;
};

const char *labelOf(const Panels &panels);
/// One line for people, which differs if any field does.
std::string describe(const Panels &panels);
void setRange(Step &step, const Panels &panels, const Target &target);

} // namespace brcc
