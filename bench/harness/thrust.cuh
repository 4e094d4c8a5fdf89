// What the Thrust peers share.
#pragma once

#include "cuda.cuh"

#include <thrust/execution_policy.h>

/// Spares Thrust a cudaMalloc in each call. The algorithms here ask for one block at a time.
struct TemporaryAllocator {
  using value_type = char;

  char *allocate(std::ptrdiff_t bytes) { return static_cast<char *>(temporary(bytes)); }
  void deallocate(char *, size_t) {}
};

/// Thrust waits for the device only where it returns a value.
inline auto thrustPolicy() {
  static TemporaryAllocator allocator;
  return thrust::cuda::par_nosync(allocator);
}

template <class T> T fetched(const T *onDevice) {
  T value;
  check(cudaMemcpy(&value, onDevice, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}
