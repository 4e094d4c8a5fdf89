#include "cublas.cuh"

void dotCuda(const float *a, const float *b, float *total, int count) {
  check(cublasSdot(cublas(CUBLAS_POINTER_MODE_DEVICE), count, a, 1, b, 1, total));
}
