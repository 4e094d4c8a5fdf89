#define FUNCTION static
#define GLOBAL
#include "row_product.h"

void spmvOpenMp(const int *start, const int *column, const float *value, const float *x, float *r,
                int rows) {
#pragma omp parallel for
  for (int row = 0; row < rows; row++)
    r[row] = rowProduct(start, column, value, x, row);
}
