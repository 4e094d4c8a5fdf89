#include <cstdint>

#define FUNCTION [[gnu::always_inline]] static inline
#include "digest.h"

void md5OpenMp(const uint32_t *messages, uint32_t *digests, int count) {
#pragma omp parallel for
  for (long first = 0; first < 4L * count; first += 4096)
#pragma GCC ivdep
    for (long i = first; i < first + 4096; i += 4) {
      const Words digest =
          digestOf({messages[i], messages[i + 1], messages[i + 2], messages[i + 3]});
      digests[i] = digest.a;
      digests[i + 1] = digest.b;
      digests[i + 2] = digest.c;
      digests[i + 3] = digest.d;
    }
}
