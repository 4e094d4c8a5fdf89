#include <cmath>

// Sixteen bodies at a time, one in each lane.
void nbodyOpenMp(float softening, const float *bodies, float *pull, int count) {
  constexpr int lanes = 16;
#pragma omp parallel for
  for (int first = 0; first < count; first += lanes) {
    float position[3][lanes], total[3][lanes] = {};
    for (int i = 0; i < 3 * lanes; i++)
      position[i % 3][i / 3] = bodies[4 * (first + i / 3) + i % 3];
    for (const float *other = bodies; other < bodies + 4 * count; other += 4)
#pragma omp simd
      for (int lane = 0; lane < lanes; lane++) {
        const float x = other[0] - position[0][lane], y = other[1] - position[1][lane],
                    z = other[2] - position[2][lane];
        const float squared = x * x + y * y + z * z + softening;
        const float strength = other[3] / (squared * std::sqrt(squared));
        total[0][lane] += x * strength;
        total[1][lane] += y * strength;
        total[2][lane] += z * strength;
      }
    for (int i = 0; i < 3 * lanes; i++)
      pull[3 * first + i] = total[i % 3][i / 3];
  }
}
