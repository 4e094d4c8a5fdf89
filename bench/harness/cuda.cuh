// What the CUDA peers share. All work goes to the default stream.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <stdexcept>
#include <string>

constexpr int blockSize = 256;

inline void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, Arguments... arguments) {
  kernel<<<grid, block>>>(arguments...);
  check(cudaGetLastError());
}

/// One thread for each of `count` items. Workloads' sizes are multiples of the block's.
template <class Kernel, class... Arguments>
void launchEach(Kernel kernel, int count, Arguments... arguments) {
  launch(kernel, count / blockSize, blockSize, arguments...);
}

/// Device memory of at least this size, which lasts until a larger request.
void *temporary(size_t bytes);

/// Runs a CUB algorithm, given as a function of its temporary storage and that storage's size.
template <class Algorithm> void runCub(Algorithm algorithm) {
  size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  check(algorithm(temporary(bytes), bytes));
}

__device__ inline int threadX() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int threadY() { return blockIdx.y * blockDim.y + threadIdx.y; }
