// The three functions behind ISPC's `launch`, on OpenMP's threads.
#include "array.h"

#include <vector>

namespace {

using Task = void(void *data, int thread, int threads, int task, int tasks, int x, int y, int z,
                  int countX, int countY, int countZ);
using Allocations = std::vector<std::shared_ptr<void>>;

} // namespace

extern "C" void *ISPCAlloc(void **handle, int64_t bytes, int32_t /*alignment*/) {
  if (!*handle)
    *handle = new Allocations;
  return static_cast<Allocations *>(*handle)->emplace_back(bench::allocateOnHost(bytes)).get();
}

extern "C" void ISPCLaunch(void ** /*handle*/, Task *task, void *data, int x, int y, int z) {
  const int count = x * y * z;
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < count; i++)
    task(data, i, count, i, count, i % x, i / x % y, i / x / y, x, y, z);
}

extern "C" void ISPCSync(void *handle) { delete static_cast<Allocations *>(handle); }
