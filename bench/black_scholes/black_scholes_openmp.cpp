#include <cmath>

// glibc has vector forms of these, but announces them only under -ffast-math.
#if defined(__GLIBC__) && defined(__x86_64__) && !defined(__clang__)
extern "C" float expf(float) noexcept __attribute__((simd("notinbranch")));
extern "C" float logf(float) noexcept __attribute__((simd("notinbranch")));
#endif

using std::exp, std::fabs, std::log, std::sqrt;
#define FUNCTION [[gnu::always_inline]] static inline
#include "formula.h"

void blackScholesOpenMp(float rate, float volatility, const float *price, const float *strike,
                        const float *years, float *result, int count) {
#pragma omp parallel for
  for (int first = 0; first < count; first += 4096)
#pragma GCC ivdep
    for (int i = first; i < first + 4096; i++) {
      const Prices prices = value(rate, volatility, price[i], strike[i], years[i]);
      result[i] = prices.call;
      result[count + i] = prices.put;
    }
}
