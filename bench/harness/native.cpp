#include "native.h"

#include <cstring>
#include <thread>

namespace bench {

const Memory hostMemory{
    allocateOnHost, [](void *to, const void *from, size_t bytes) { std::memcpy(to, from, bytes); },
    [] {}};

const Memory *gpuMemory() { return BENCH_IF_CUDA(&cudaMemory); }

void addHostCopy(Trial &trial) {
  const size_t bytes = static_cast<size_t>(trial.trafficBytes() / 2);
  const auto from = randomIntegers<char>(bytes, 1), to = randomIntegers<char>(bytes, 2);
  auto start = [=, parts = size_t{std::thread::hardware_concurrency()}] {
#pragma omp parallel for
    for (size_t part = 0; part < parts; part++) {
      const size_t begin = bytes * part / parts, end = bytes * (part + 1) / parts;
      std::memcpy(&to[begin], &from[begin], end - begin);
    }
  };
  auto check = [=] { return std::memcmp(to.data(), from.data(), bytes) == 0 ? "" : "it differs"; };
  trial.add({Peer::Copy, {start, [] {}}, nullptr, check});
}

} // namespace bench
