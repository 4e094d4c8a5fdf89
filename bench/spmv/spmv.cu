#include "cuda.cuh"

#define FUNCTION static __device__
#define GLOBAL
#include "row_product.h"

static __global__ void spmv(const int *__restrict__ start, const int *__restrict__ column,
                            const float *__restrict__ value, const float *__restrict__ x,
                            float *__restrict__ r) {
  r[threadX()] = rowProduct(start, column, value, x, threadX());
}

void spmvCuda(const int *start, const int *column, const float *value, const float *x, float *r,
              int rows) {
  launch(spmv, rows / 512, 512, start, column, value, x, r);
}
