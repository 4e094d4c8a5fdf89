#include "tasks.isph"

// The partners of a vector of keys are another whole vector, or a shuffle of the same one.
static task void slice(uniform int size, uniform int distance, const uniform int keys[],
                       uniform int r[], uniform int count) {
  for (uniform int first = SLICE_BEGIN(count); first < SLICE_END(count); first += programCount) {
    int i = first + programIndex;
    int mine = keys[i], other;
    if (distance >= programCount)
      other = keys[(first ^ distance) + programIndex];
    else if (distance == 8)
      other = shuffle(mine, programIndex ^ 8);
    else if (distance == 4)
      other = shuffle(mine, programIndex ^ 4);
    else if (distance == 2)
      other = shuffle(mine, programIndex ^ 2);
    else
      other = shuffle(mine, programIndex ^ 1);
    r[i] = select(((i & size) == 0) == ((i & distance) == 0), min(mine, other), max(mine, other));
  }
}

export void bitonicPassIspc(uniform int size, uniform int distance, const uniform int keys[],
                            uniform int r[], uniform int count) {
  launch[TASKS] slice(size, distance, keys, r, count);
}
