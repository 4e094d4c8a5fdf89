#include "cuda.cuh"
#include "native.h"

namespace {

std::shared_ptr<void> allocate(size_t bytes) {
  void *memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  std::shared_ptr<void> owner(memory, cudaFree);
  check(cudaMemset(memory, 0, bytes));
  return owner;
}

void copy(void *to, const void *from, size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

void finish() { check(cudaDeviceSynchronize()); }

} // namespace

const bench::Memory bench::cudaMemory{allocate, copy, finish};

void *temporary(size_t bytes) {
  static std::shared_ptr<void> memory;
  static size_t capacity = 0;
  if (!memory || bytes > capacity) {
    capacity = bytes + 1;
    memory = allocate(capacity);
  }
  return memory.get();
}
