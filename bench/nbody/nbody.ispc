#include "tasks.isph"

static task void slice(uniform float softening, const uniform float bodies[], uniform float pull[],
                       uniform int count) {
  foreach (i = SLICE_BEGIN(count) ... SLICE_END(count)) {
    float<3> position = {bodies[4 * i], bodies[4 * i + 1], bodies[4 * i + 2]}, total = 0;
    for (uniform int j = 0; j < 4 * count; j += 4) {
      float<3> d = {bodies[j] - position.x, bodies[j + 1] - position.y, bodies[j + 2] - position.z};
      float squared = d.x * d.x + d.y * d.y + d.z * d.z + softening;
      total += d * (bodies[j + 3] / (squared * sqrt(squared)));
    }
    for (uniform int axis = 0; axis < 3; axis++)
      pull[3 * i + axis] = total[axis];
  }
}

export void nbodyIspc(uniform float softening, const uniform float bodies[], uniform float pull[],
                      uniform int count) {
  launch[TASKS] slice(softening, bodies, pull, count);
}
