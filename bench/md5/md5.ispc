#include "tasks.isph"

#define FUNCTION static inline
#include "digest.h"

static task void slice(uniform int messages[], uniform int digests[], uniform int count) {
  for (uniform int i = SLICE_BEGIN(count); i < SLICE_END(count); i += programCount) {
    int a, b, c, d;
    aos_to_soa4(messages + 4 * i, &a, &b, &c, &d);
    Words message = {a, b, c, d};
    Words digest = digestOf(message);
    soa_to_aos4((int)digest.a, (int)digest.b, (int)digest.c, (int)digest.d, digests + 4 * i);
  }
}

export void md5Ispc(uniform int messages[], uniform int digests[], uniform int count) {
  launch[TASKS] slice(messages, digests, count);
}
