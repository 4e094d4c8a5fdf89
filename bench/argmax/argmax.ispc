#include "entry.h"
#include "tasks.isph"

// Finds each block's largest value, which the even lanes hold, and its place only if it is a record.
static uniform Entry search(const uniform Entry x[], uniform int count) {
  uniform Entry best = x[0];
  for (uniform int first = 0; first < count; first += 64) {
    const uniform float *uniform words = (const uniform float *uniform)(x + first);
    float largest = best.value;
    for (uniform int i = 0; i < 2 * 64; i += programCount)
      largest = max(words[i + programIndex], largest);
    if (any((programIndex % 2 == 0) & (largest > best.value)))
      for (uniform int i = first; i < first + 64; i++)
        if (x[i].value > best.value)
          best = x[i];
  }
  return best;
}

static task void slice(const uniform Entry x[], uniform Entry partial[], uniform int count) {
  partial[taskIndex] = search(x + SLICE_BEGIN(count), count / TASKS);
}

export void argmaxIspc(const uniform Entry x[], uniform Entry best[], uniform int count) {
  uniform Entry partial[TASKS];
  launch[TASKS] slice(x, partial, count);
  sync;
  best[0] = search(partial, TASKS);
}
