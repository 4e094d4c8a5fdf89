#include "cuda.cuh"
#include "entry.h"

#include <cub/device/device_reduce.cuh>

#include <climits>
#include <cmath>

namespace {

// Aligned, so that each is one load.
struct alignas(8) Pair : Entry {};

// CUB reorders the elements, so the index has to break ties.
struct Better {
  __host__ __device__ Pair operator()(const Pair &a, const Pair &b) const {
    return b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a;
  }
};

} // namespace

void argmaxCuda(const Entry *x, Entry *best, int count) {
  runCub([&](void *storage, size_t &bytes) {
    return cub::DeviceReduce::Reduce(storage, bytes, (const Pair *)x, (Pair *)best, count, Better{},
                                     Pair{{-INFINITY, INT_MAX}});
  });
}
