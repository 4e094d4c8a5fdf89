#include "cuda.cuh"

#include <cusparse.h>

#include <functional>
#include <memory>

static void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
}

// cuSPARSE analyses the matrix once, outside the timing.
std::function<void()> spmvCuda(int *start, int *column, float *value, float *x, float *r, int rows,
                               int entries) {
  static cusparseHandle_t handle = nullptr;
  if (!handle)
    check(cusparseCreate(&handle));
  cusparseSpMatDescr_t newMatrix = nullptr;
  check(cusparseCreateCsr(&newMatrix, rows, rows, entries, start, column, value, CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  const std::shared_ptr<cusparseSpMatDescr> matrix(newMatrix, cusparseDestroySpMat);
  auto vectorOf = [rows](float *data) {
    cusparseDnVecDescr_t vector = nullptr;
    check(cusparseCreateDnVec(&vector, rows, data, CUDA_R_32F));
    return std::shared_ptr<cusparseDnVecDescr>(vector, cusparseDestroyDnVec);
  };
  auto call = [matrix, input = vectorOf(x), output = vectorOf(r)](auto function, auto *last) {
    const float one = 1, zero = 0;
    check(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), input.get(), &zero,
                   output.get(), CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  void *buffer = temporary(bytes);
  call(cusparseSpMV_preprocess, buffer);
  return [=] { call(cusparseSpMV, buffer); };
}
