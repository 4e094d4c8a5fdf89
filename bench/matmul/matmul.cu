// cuBLAS is column-major, so it computes the transposed product, with the operands exchanged.
#include "cublas.cuh"
#include "product.h"

static cublasOperation_t operation(bool flip) { return flip ? CUBLAS_OP_T : CUBLAS_OP_N; }
static int pitchOfA(Product p) { return p.flipA ? p.rows : p.depth; }
static int pitchOfB(Product p) { return p.flipB ? p.depth : p.columns; }

void floatProductCuda(const float *a, const float *b, float *r, Product p) {
  const float one = 1, zero = 0;
  if (p.columns == 1)
    check(cublasSgemv(cublas(), operation(!p.flipA), pitchOfA(p), p.flipA ? p.depth : p.rows, &one,
                      a, pitchOfA(p), b, 1, &zero, r, 1));
  else if (p.batch == 1)
    check(cublasSgemm(cublas(), operation(p.flipB), operation(p.flipA), p.columns, p.rows, p.depth,
                      &one, b, pitchOfB(p), a, pitchOfA(p), &zero, r, p.columns));
  else
    check(cublasSgemmStridedBatched(cublas(), operation(p.flipB), operation(p.flipA), p.columns,
                                    p.rows, p.depth, &one, b, pitchOfB(p), p.depth * p.columns, a,
                                    pitchOfA(p), p.rows * p.depth, &zero, r, p.columns,
                                    p.rows * p.columns, p.batch));
}

void doubleProductCuda(const double *a, const double *b, double *r, Product p) {
  const double one = 1, zero = 0;
  check(cublasDgemm(cublas(), operation(p.flipB), operation(p.flipA), p.columns, p.rows, p.depth,
                    &one, b, pitchOfB(p), a, pitchOfA(p), &zero, r, p.columns));
}
