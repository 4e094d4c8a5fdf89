// Peers that are plain functions of pointers: ISPC and OpenMP on the CPU, CUDA on the GPU.
#pragma once

#include "trial.h"

#include <tuple>

namespace bench {

/// Where a peer keeps its data.
struct Memory {
  std::shared_ptr<void> (*allocate)(size_t bytes);
  void (*copy)(void *to, const void *from, size_t bytes);
  void (*finish)();
};
extern const Memory hostMemory;
extern const Memory cudaMemory;

template <class Function> struct NativePeers {
  Function *ispc;
  Function *openMp;
  Function *cuda;
};

#ifdef BENCH_HAS_ISPC
#define BENCH_IF_ISPC(function) function
#else
#define BENCH_IF_ISPC(function) nullptr
#endif
#ifdef _OPENMP
#define BENCH_IF_OPENMP(function) function
#else
#define BENCH_IF_OPENMP(function) nullptr
#endif
#ifdef BENCH_HAS_CUDA
#define BENCH_IF_CUDA(function) function
#else
#define BENCH_IF_CUDA(function) nullptr
#endif

/// Declares nameIspc, nameOpenMp and nameCuda, and namePeers, which holds those that were built.
#define BENCH_NATIVE_PEERS(name, ...)                                                              \
  extern "C" void name##Ispc(__VA_ARGS__);                                                         \
  void name##OpenMp(__VA_ARGS__);                                                                  \
  void name##Cuda(__VA_ARGS__);                                                                    \
  constexpr bench::NativePeers<void(__VA_ARGS__)> name##Peers {                                    \
    BENCH_IF_ISPC(name##Ispc), BENCH_IF_OPENMP(name##OpenMp), BENCH_IF_CUDA(name##Cuda)            \
  }

/// The same for a workload whose only such peer is nameCuda.
#define BENCH_CUDA_PEER(name, ...)                                                                 \
  void name##Cuda(__VA_ARGS__);                                                                    \
  constexpr bench::NativePeers<void(__VA_ARGS__)> name##Peers {                                    \
    nullptr, nullptr, BENCH_IF_CUDA(name##Cuda)                                                    \
  }

/// Gives one peer its own copy of each argument.
class NativeArguments {
public:
  NativeArguments(const Memory &memory, size_t outputBytes)
      : memory(memory), outputBytes(outputBytes), output(allocate(outputBytes)) {}

  template <class T> void *place(const Array<T> &array) {
    void *copy = allocate(array.bytes());
    memory.copy(copy, array.data(), array.bytes());
    return copy;
  }
  void *place(Output) { return output; }
  void *place(Scratch scratch) { return allocate(scratch.bytes); }
  int place(int value) { return value; }
  float place(float value) { return value; }

  void fetch(void *to) const { memory.copy(to, output, outputBytes); }

private:
  void *allocate(size_t bytes) { return owned.emplace_back(memory.allocate(bytes)).get(); }

  const Memory &memory;
  std::vector<std::shared_ptr<void>> owned;
  size_t outputBytes;
  void *output;
};

/// Null if the suite was built without CUDA.
const Memory *gpuMemory();

template <class... Parameters, class... Arguments>
void addNativePeers(Trial &trial, const NativePeers<void(Parameters...)> &peers,
                    const Arguments &...arguments) {
  auto add = [&](Peer peer, void (*function)(Parameters...), const Memory *memory) {
    if (!function)
      return;
    NativeArguments placed(*memory, trial.outputBytes());
    std::tuple values{static_cast<Parameters>(placed.place(arguments))...};
    trial.add({peer, [=] { std::apply(function, values); }, memory->finish,
               [placed](void *to) { placed.fetch(to); }});
  };
  if (trial.onGpu) {
    add(Peer::Cuda, peers.cuda, gpuMemory());
  } else {
    add(Peer::Ispc, peers.ispc, &hostMemory);
    add(Peer::OpenMp, peers.openMp, &hostMemory);
  }
}

} // namespace bench
