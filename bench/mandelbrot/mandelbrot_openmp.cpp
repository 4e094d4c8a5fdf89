#include <experimental/simd>

namespace simd = std::experimental;
using Floats = simd::fixed_size_simd<float, 16>;

// Compilers do not vectorise a loop that each point leaves in its own time, so the lanes are
// spelled out. A point that has escaped goes on, but never comes back.
void mandelbrotOpenMp(float step, int limit, int *turns, int side) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < side; row++)
    for (int column = 0; column < side; column += Floats::size()) {
      const Floats cx([=](int lane) { return (column + lane) * step - 2; }),
          cy = row * step - 1.25f;
      Floats x = 0, y = 0, count = 0;
      for (int i = 0; i < limit; i++) {
        const auto inside = x * x + y * y <= 4;
        if (none_of(inside))
          break;
        where(inside, count) += 1;
        const Floats next = x * x + (cx - y * y);
        y = 2 * x * y + cy;
        x = next;
      }
      count.copy_to(turns + row * side + column, simd::element_aligned);
    }
}
