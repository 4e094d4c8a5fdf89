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
  Peer onGpu = Peer::Cuda;

  /// For when the CUDA function only calls a library.
  NativePeers from(Peer library) const { return {ispc, openMp, cuda, library}; }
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
  template <class T> T place(const T &value) { return value; }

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

/// The function is one run, or else prepares and returns one. It is null if it was not built.
template <class Returned, class... Parameters, class... Arguments>
void addNativePeer(Trial &trial, Peer peer, Returned (*function)(Parameters...),
                   const Memory *memory, const Arguments &...arguments) {
  if (!trial.method.withPeers)
    return;
  if (!function) {
    trial.result.missing[peer] = "the suite was built without it";
    return;
  }
  NativeArguments placed(*memory, trial.outputBytes());
  std::tuple values{static_cast<Parameters>(placed.place(arguments))...};
  std::function<void()> start;
  if constexpr (std::is_void_v<Returned>)
    start = [=] { std::apply(function, values); };
  else
    start = std::apply(function, values);
  trial.add({peer, {start, memory->finish}, [placed](void *to) { placed.fetch(to); }});
}

/// Declare the function [[gnu::weak]], so that it is null in a build without CUDA.
template <class Function, class... Arguments>
void addCudaPeer(Trial &trial, Peer peer, Function *function, const Arguments &...arguments) {
  if (trial.onGpu)
    addNativePeer(trial, peer, function, gpuMemory(), arguments...);
}

template <class Function, class... Arguments>
void addNativePeers(Trial &trial, const NativePeers<Function> &peers,
                    const Arguments &...arguments) {
  addCudaPeer(trial, peers.onGpu, peers.cuda, arguments...);
  if (!trial.onGpu) {
    addNativePeer(trial, Peer::Ispc, peers.ispc, &hostMemory, arguments...);
    addNativePeer(trial, Peer::OpenMp, peers.openMp, &hostMemory, arguments...);
  }
}

/// memcpy on all cores. A CPU's OpenCL driver may copy buffers on only one.
void addHostCopy(Trial &trial);

} // namespace bench
