#include "native.h"

#include <cstring>

namespace bench {

const Memory hostMemory{
    allocateOnHost, [](void *to, const void *from, size_t bytes) { std::memcpy(to, from, bytes); },
    [] {}};

const Memory *gpuMemory() { return BENCH_IF_CUDA(&cudaMemory); }

} // namespace bench
