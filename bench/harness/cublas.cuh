// The one cuBLAS handle.
#pragma once

#include "cuda.cuh"

#include <cublas_v2.h>

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

/// In the default math mode, products of floats do not use tensor cores.
inline cublasHandle_t cublas(cublasPointerMode_t scalars = CUBLAS_POINTER_MODE_HOST) {
  static cublasHandle_t handle = nullptr;
  if (!handle)
    check(cublasCreate(&handle));
  check(cublasSetPointerMode(handle, scalars));
  return handle;
}
