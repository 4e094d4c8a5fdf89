#include "codegen/schedule/Sizes.h"

#include <algorithm>
#include <bit>

namespace brcc::sizes {

using namespace geometry;

Range freeRange(const Target &target, const Schedule &schedule, const Size3 &items) {
  // PoCL compiles a kernel again for each size of group, and wakes a thread for each group.
  if (target.isCpu) {
    bool isLightRow = schedule.task == Task::Map && schedule.light && items[1] * items[2] == 1;
    size_t wanted = isLightRow && !schedule.optimised ? 256 : 64;
    return {items,
            {std::bit_floor(std::min({wanted, target.largestGroup, target.groupLimits[0]})), 1, 1}};
  }

  // Small groups spread a small but heavy launch over all compute units.
  size_t total = items[0] * items[1] * items[2];
  size_t room = !schedule.light && total < size_t{1024} * target.computeUnits ? 64 : 256;
  room = std::bit_floor(std::min(room, target.largestGroup));

  // Several rows to a group let neighbouring gathers share the cache.
  size_t widest = items[1] >= 4 ? 64 : room;
  Size3 group{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    group[axis] = std::min({std::bit_ceil(items[axis]), room, axis == 0 ? widest : room,
                            std::bit_floor(target.groupLimits[axis])});
    room /= group[axis];
  }
  return {items, group};
}

std::pair<Word, Word> chunkOf(const Target &target, const Schedule &schedule, const Shape &extent) {
  // In a narrow, tall chunk, what the rows share stays in the cache.
  if (schedule.rows > 1) {
    constexpr Word columns = 64;
    Word across = divideUp(extent[0], columns) * extent[2] * extent[3];
    Word down = divideUp(Word{64} * target.computeUnits, across);
    return {columns, roundUp(divideUp(extent[1], down), schedule.rows)};
  }
  // A light kernel wants long runs. A heavy one wants many, because their costs vary and PoCL hands
  // work-groups to its threads hundreds at a time.
  Word perUnit = schedule.light ? 16 : 2048, least = schedule.light ? 4096 : schedule.lanes;
  constexpr Word most = 16384;
  Word elements = std::clamp(countOf(extent) / (perUnit * target.computeUnits), least, most);
  Word pieces = divideUp(extent[0], elements);
  Word columns = roundUp(divideUp(extent[0], pieces), schedule.lanes);
  return {columns, std::clamp<Word>(elements / columns, 1, extent[1])};
}

} // namespace brcc::sizes
